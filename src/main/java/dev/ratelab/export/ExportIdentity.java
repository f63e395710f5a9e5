package dev.ratelab.export;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Words;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.CallerIdentity;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.LogKey;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Checks that a policy says enough in its {@code identify} for a config to tell real callers apart in the way that the
 * simulation did.
 */
public final class ExportIdentity {
    /** A client header whose value matches this gets a prefix, so that it cannot use up the count of that address. */
    public static final String LIKE_AN_ADDRESS = "^[0-9a-fA-F]*[.:][0-9a-fA-F.:]*$";

    private ExportIdentity() {}

    /**
     * If the policy does not say what names a client, it gets the header that the scenario's logs are keyed by.
     *
     * @param traffic the scenario's, if it has been read. Only a log's content shows that a load balancer wrote it.
     */
    public static Policy complete(Policy policy, Scenario scenario, Optional<Traffic> traffic) {
        checkProxies(policy.last(), scenario, traffic);
        List<HeaderName> headers = logHeaders(scenario);
        if (policy.settings().group(Policy.IDENTIFY).has(Identify.CLIENT) || headers.isEmpty()) {
            return policy;
        }
        if (!headers.stream().allMatch(headers.get(0)::sameAs)) {
            throw InputException.of(
                    "export.refusal.differentHeaders", headers.get(0).toString());
        }
        return Identify.with(policy, Identify.CLIENT, new Identify.Client(Optional.of(headers.get(0))));
    }

    private static void checkProxies(Policy policy, Scenario scenario, Optional<Traffic> traffic) {
        boolean readsAddress = readsAddress(policy);
        boolean simulatedOnForwarded = logKeys(scenario).anyMatch(key -> key.kind() == LogKey.Kind.FORWARDED)
                || traffic.stream()
                        .flatMap(DeployedTraffic::loggedCallers)
                        .anyMatch(caller -> caller.hops() != null
                                && (readsAddress || caller.client().equals(caller.address())));
        if (simulatedOnForwarded
                && Identify.of(policy).trustedProxies().isEmpty()
                && (readsClient(policy) || readsAddress)) {
            throw InputException.of("export.refusal.needsProxies", Words.quote(policy.name()));
        }
    }

    private static Stream<LogKey> logKeys(Scenario scenario) {
        return scenario.sources().stream()
                .filter(source -> !source.hidden() && !source.logs().isEmpty())
                .map(source -> LogKey.of(source.settings()));
    }

    /** The headers that the scenario's logs are keyed by. */
    public static List<HeaderName> logHeaders(Scenario scenario) {
        return logKeys(scenario).flatMap(key -> key.header().stream()).toList();
    }

    /** Refuses a policy that needs to know more about a caller than its {@code identify} gives. */
    public static void check(Policy given) {
        Policy policy = given.last();
        String name = Words.quote(policy.name());
        CallerIdentity identity = Identify.of(policy);
        if (identity.tierHeader().isEmpty()
                && policy.patterns(Match.TIER).findAny().isPresent()) {
            throw InputException.of("export.refusal.needsTierHeader", name);
        }
        List<String> clients = policy.patterns(Match.CLIENT).map(Glob::text).toList();
        if (identity.clientHeader().isEmpty()
                && clients.stream().anyMatch(client -> Address.parse(client).isEmpty())) {
            throw InputException.of("export.refusal.needsClientHeader", name);
        }
        Optional<String> pseudonym = Stream.concat(clients.stream(), allowedNames(policy).stream())
                .filter(Pseudonyms::isPseudonym)
                .findFirst();
        if (pseudonym.isPresent()) {
            throw InputException.of("export.refusal.pseudonym", name, pseudonym.get());
        }
    }

    /** Tells the user how the config knows a caller, and where that differs from the simulation. */
    static void report(Policy policy, ExportContext context) {
        CallerIdentity identity = context.identity();
        if (readsClient(policy) || readsAddress(policy) || identity.tierHeader().isPresent()) {
            context.note(identity.description());
        }
        if (identity.clientHeader().isEmpty() && readsClient(policy)) {
            context.differs(Difference.When.WITH_CLIENTS_UNLIKE_ADDRESSES, "export.difference.clientsByAddress");
        }
        if (identity.clientHeader().isEmpty() && !allowedNames(policy).isEmpty()) {
            context.differs("export.difference.allowedNamesUnknown");
        }
        if (!identity.defaultTier().isEmpty()) {
            context.differs(
                    Difference.When.WITHOUT_TIER, "export.difference.defaultTier", Words.quote(identity.defaultTier()));
        }
    }

    static List<String> allowedNames(Policy policy) {
        return allowlist(policy)
                .filter(entry -> entry.range().isEmpty())
                .map(AllowlistEntry::text)
                .toList();
    }

    static List<AddressRange> allowedRanges(Policy policy) {
        return allowlist(policy)
                .flatMap(entry -> entry.range().stream())
                .distinct()
                .toList();
    }

    static Stream<AllowlistEntry> allowlist(Policy policy) {
        return policy.settings().find(Policy.ALLOW).orElse(List.of()).stream();
    }

    static boolean readsClient(Policy policy) {
        return !allowedNames(policy).isEmpty()
                || policy.patterns(Match.CLIENT).findAny().isPresent()
                || policy.rules().stream().anyMatch(rule -> rule.keyedBy(Rule.Key.CLIENT));
    }

    static boolean readsAddress(Policy policy) {
        return !allowedRanges(policy).isEmpty()
                || policy.rules().stream()
                        .anyMatch(rule -> rule.keyedBy(Rule.Key.IP)
                                || rule.match().has(Match.IP)
                                || rule.exceptions().stream().anyMatch(exception -> exception.has(Match.IP)));
    }
}
