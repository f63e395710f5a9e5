package dev.ratelab.export;

import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.HeaderName;
import dev.ratelab.policy.Identify;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogRows;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A scenario's traffic with each caller as an exported config would see it. */
final class DeployedTraffic {
    /** What AspNetCoreRateLimit calls every request without a client header. */
    private static final String ANONYMOUS = "anon";

    private static final Pattern OTHER_ADDRESS_HEADER = Pattern.compile("(?i)real[-_]ip|connecting[-_]ip");

    private final Export export;
    private final CallerIdentity identity;

    /** Whether all requests without the client's header have one count. */
    private final boolean namelessShare;

    private DeployedTraffic(Export export) {
        this.export = export;
        identity = Identify.of(export.policy());
        namelessShare = export.departures().stream()
                .anyMatch(departure -> departure.when() == Departure.When.WITHOUT_CLIENT_HEADER);
    }

    /** Why the traffic does not show what the config reads, if it does not. */
    static Optional<String> whyUnknown(Export export, Traffic traffic) {
        DeployedTraffic deployed = new DeployedTraffic(export);
        return traffic.logs().entrySet().stream()
                .flatMap(entry -> deployed
                        .whyUnknown(entry.getKey(), entry.getValue().rows().callers())
                        .stream())
                .findFirst();
    }

    private Optional<String> whyUnknown(Source source, List<LogRows.Caller> callers) {
        LogKey key = LogKey.of(source.settings());
        String log = source.name();
        boolean readsClient = Deployment.readsClient(export.policy());
        if (readsClient && identity.clientHeader().isPresent()) {
            HeaderName header = identity.clientHeader().get();
            boolean ownNames = key.column().equalsIgnoreCase("client")
                    && callers.stream().anyMatch(caller -> !Address.looksLikeOne(caller.client()));
            if (!ownNames && !key.holds(header)) {
                return Optional.of("the config tells callers apart by " + header.name() + ", and " + log
                        + " is not keyed by that header");
            }
        } else if (readsClient
                && callers.size() > 1
                && callers.stream()
                        .anyMatch(caller -> !Address.looksLikeOne(caller.address())
                                && !caller.address().equals(LogRows.NOBODY))) {
            return Optional.of("the config tells callers apart by their address, which " + log
                    + " does not give; if a header holds the client, name it with --client header:NAME");
        }
        boolean readsAddress = Deployment.readsAddress(export.model());
        return callers.stream()
                .filter(caller ->
                        readsAddress || (readsClient && caller.client().equals(caller.address())))
                .flatMap(caller -> whyAddressIsUnknown(caller, key, log).stream())
                .findFirst();
    }

    private Optional<String> whyAddressIsUnknown(LogRows.Caller caller, LogKey key, String log) {
        LogRows.Hops hops = caller.hops();
        if (hops != null) {
            return OTHER_ADDRESS_HEADER.matcher(hops.column()).find()
                    ? Optional.of("the config reads " + ForwardedFor.HEADER + ", and " + log + " is keyed by "
                            + hops.column() + "; check that your proxies set both")
                    : Optional.empty();
        }
        return key.kind() != LogKey.Kind.FORWARDED && isTrusted(caller.address())
                ? Optional.of(
                        log
                                + " came through a trusted proxy, and was simulated on the proxy's own address; --key forwarded uses the addresses that the config sees")
                : Optional.empty();
    }

    private boolean isTrusted(String address) {
        return !identity.trustedProxies().isEmpty()
                && Address.parse(address)
                        .filter(known -> AddressRange.anyHolds(identity.trustedProxies(), known))
                        .isPresent();
    }

    static Traffic of(Export export, Traffic traffic) {
        DeployedTraffic deployed = new DeployedTraffic(export);
        return traffic.with(deployed::withTier, (source, log) -> log.withCallers(deployed::seen));
    }

    /** Whether the config takes some forwarded request to be from another address than the simulation did. */
    static boolean movesAnAddress(Export export, Traffic traffic) {
        DeployedTraffic deployed = new DeployedTraffic(export);
        return traffic.logs().values().stream()
                .flatMap(log -> log.rows().callers().stream())
                .anyMatch(caller -> caller.hops() != null
                        && !Address.parse(deployed.address(caller)).equals(Address.parse(caller.address())));
    }

    private Source withTier(Source source) {
        return source.settings().has(Source.TIER) || identity.defaultTier().isEmpty()
                ? source
                : new Source(source.settings().with(Source.TIER, identity.defaultTier()));
    }

    private LogRows.Caller seen(LogRows.Caller caller) {
        String address = address(caller);
        boolean nameless = caller.client().equals(caller.address()) && Address.looksLikeOne(caller.client());

        return new LogRows.Caller(
                !nameless ? caller.client() : namelessShare ? ANONYMOUS : address,
                address,
                caller.tier().isEmpty() ? identity.defaultTier() : caller.tier());
    }

    private String address(LogRows.Caller caller) {
        LogRows.Hops hops = caller.hops();
        if (hops == null || identity.trustedProxies().isEmpty()) {
            return caller.address();
        }
        // A log that has only the header does not say who sent it, and that is taken to be a trusted proxy.
        Address peer = Address.parse(hops.peer())
                .orElse(identity.trustedProxies().get(0).first());
        return ForwardedFor.sender(peer, hops.forwardedFor(), identity.trustedProxies())
                .toString();
    }
}
