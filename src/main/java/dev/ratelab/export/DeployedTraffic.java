package dev.ratelab.export;

import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.CallerIdentity;
import dev.ratelab.model.net.ForwardedFor;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.policy.Identify;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Shows a scenario's callers as an exported config would see them on a real server. */
final class DeployedTraffic {
    /** The one client of all requests without the client header, in a product that counts those together. */
    private static final String ANONYMOUS = "anon";

    private static final Pattern OTHER_ADDRESS_HEADER = Pattern.compile("(?i)real[-_]ip|connecting[-_]ip");

    private final Export export;
    private final CallerIdentity identity;
    private final boolean anonymousShareOneCount;

    DeployedTraffic(Export export) {
        this.export = export;
        identity = Identify.of(export.policy());
        anonymousShareOneCount = export.differs(Difference.When.WITHOUT_CLIENT_HEADER);
    }

    static Stream<LogRows.Caller> loggedCallers(Traffic traffic) {
        return traffic.logs().values().stream().flatMap(log -> log.rows().callers().stream());
    }

    /** Empty if the traffic shows everything that the config reads about a caller. Otherwise, what is missing. */
    Optional<Message> whatIsMissing(Traffic traffic) {
        List<Message> missing = new ArrayList<>();
        traffic.logs()
                .forEach((source, log) -> whatIsMissing(source, log.rows()).ifPresent(missing::add));
        return missing.stream().findFirst();
    }

    private Optional<Message> whatIsMissing(Source source, LogRows rows) {
        List<LogRows.Caller> callers = rows.callers();
        LogKey key = LogKey.of(source.settings());
        boolean readsClient = ExportIdentity.readsClient(export.policy());
        if (readsClient && identity.clientHeader().isPresent()) {
            HeaderName header = identity.clientHeader().get();
            boolean logHasNames = key.column().equalsIgnoreCase("client")
                    && callers.stream().anyMatch(caller -> !Address.looksLikeAddress(caller.client()));
            if (!logHasNames && !key.holds(header)) {
                return Optional.of(Message.of("export.measurement.logLacksHeader", header.name(), source.name()));
            }
        } else if (readsClient && callers.size() > 1 && callers.stream().anyMatch(DeployedTraffic::hasNameForAddress)) {
            return Optional.of(Message.of("export.measurement.logLacksAddress", source.name()));
        }
        boolean readsAddress = ExportIdentity.readsAddress(export.model());
        return callers.stream()
                .filter(caller ->
                        readsAddress || (readsClient && caller.client().equals(caller.address())))
                .flatMap(caller -> whyAddressIsUnknown(caller, key, source.name()).stream())
                .findFirst();
    }

    private static boolean hasNameForAddress(LogRows.Caller caller) {
        return !Address.looksLikeAddress(caller.address()) && !caller.address().equals(LogRows.NOBODY);
    }

    private Optional<Message> whyAddressIsUnknown(LogRows.Caller caller, LogKey key, String log) {
        LogRows.Hops hops = caller.hops();
        if (hops != null) {
            Message other =
                    Message.of("export.measurement.otherAddressHeader", ForwardedFor.HEADER, log, hops.column());
            return OTHER_ADDRESS_HEADER.matcher(hops.column()).find() ? Optional.of(other) : Optional.empty();
        }
        return Address.parse(caller.address())
                .filter(peer -> key.kind() != LogKey.Kind.FORWARDED
                        && AddressRange.anyContains(identity.trustedProxies(), peer))
                .map(proxy -> Message.of("export.measurement.simulatedOnProxy", log));
    }

    /** The same requests, with the clients, addresses and tiers that the config would find in them. */
    Traffic asSeen(Traffic traffic) {
        return traffic.with(this::withDefaultTier, (source, log) -> log.withCallers(this::asSeen));
    }

    private LogRows.Caller asSeen(LogRows.Caller caller) {
        String address = address(caller);
        boolean anonymous = caller.client().equals(caller.address()) && Address.looksLikeAddress(caller.client());
        String client = !anonymous ? caller.client() : anonymousShareOneCount ? ANONYMOUS : address;
        return new LogRows.Caller(client, address, caller.tier().isEmpty() ? identity.defaultTier() : caller.tier());
    }

    /** Whether the config finds another address in some forwarded request than the simulation did. */
    boolean changesAnAddress(Traffic traffic) {
        return loggedCallers(traffic)
                .anyMatch(caller -> caller.hops() != null
                        && !Address.parse(address(caller)).equals(Address.parse(caller.address())));
    }

    private Source withDefaultTier(Source source) {
        boolean needsTier =
                !source.settings().has(Source.TIER) && !identity.defaultTier().isEmpty();
        return needsTier ? new Source(source.settings().with(Source.TIER, identity.defaultTier())) : source;
    }

    private String address(LogRows.Caller caller) {
        LogRows.Hops hops = caller.hops();
        if (hops == null || identity.trustedProxies().isEmpty()) {
            return caller.address();
        }
        // If a log has only the header and not the peer that sent it, that peer is assumed to be a trusted proxy.
        Address peer = Address.parse(hops.peer())
                .orElse(identity.trustedProxies().get(0).first());
        return ForwardedFor.sender(peer, hops.forwardedFor(), identity.trustedProxies())
                .toString();
    }
}
