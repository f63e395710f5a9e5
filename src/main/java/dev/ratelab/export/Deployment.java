package dev.ratelab.export;

import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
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

/** Settles how a policy will tell real callers apart, before it leaves the scenario that it was simulated in. */
public final class Deployment {
    private Deployment() {}

    /** The policy with what the scenario's logs say about its {@code identify}, or the reason that it cannot be deployed. */
    public static Policy identified(Policy policy, Scenario scenario) {
        Settings given = policy.settings().group(Policy.IDENTIFY);
        checkProxies(policy, logKeys(scenario).anyMatch(key -> key.kind() == LogKey.Kind.FORWARDED));
        List<HeaderName> headers = logHeaders(scenario);
        if (given.has(Identify.CLIENT) || headers.isEmpty()) {
            return policy;
        }
        if (!headers.stream().allMatch(headers.get(0)::sameAs)) {
            throw new InputException(
                    "the logs are keyed by different headers; choose one as identify.client, or as in --client "
                            + headers.get(0));
        }
        return Identify.with(policy, Identify.CLIENT, new Identify.Client(Optional.of(headers.get(0))));
    }

    /** Only its content tells that a log has forwarded addresses, if a balancer wrote it or a server logged them as its peers. */
    public static void checkProxies(Policy policy, Traffic traffic) {
        boolean readsAddress = readsAddress(policy);
        checkProxies(
                policy,
                traffic.logs().values().stream()
                        .flatMap(log -> log.rows().callers().stream())
                        .anyMatch(caller -> caller.hops() != null
                                && (readsAddress || caller.client().equals(caller.address()))));
    }

    private static void checkProxies(Policy policy, boolean simulatedOnForwarded) {
        if (simulatedOnForwarded
                && Identify.of(policy).trustedProxies().isEmpty()
                && (readsClient(policy) || readsAddress(policy))) {
            throw new InputException(Words.quote(policy.name())
                    + " was simulated on forwarded addresses. Without knowing your proxies, a server would count all callers as one."
                    + " Give their addresses as identify.trustedProxies, or as in --trust-proxy 10.0.0.0/8");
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

    /** Whether no product can be given the policy until its {@code identify} says more. */
    public static boolean lacksIdentity(Policy policy, Scenario scenario, Optional<Traffic> traffic) {
        try {
            traffic.ifPresent(read -> checkProxies(policy, read));
            check(identified(policy, scenario));
            return false;
        } catch (InputException missing) {
            return true;
        }
    }

    /** Refuses a policy that needs to know more about a caller than its {@code identify} gives. */
    public static void check(Policy policy) {
        String name = Words.quote(policy.name());
        CallerIdentity identity = Identify.of(policy);
        if (identity.tierHeader().isEmpty()
                && policy.patterns(Match.TIER).findAny().isPresent()) {
            throw new InputException(name + " matches tiers, but does not say where a request's tier comes from."
                    + " Name a header that a layer you trust sets, as identify.tier or as in --tier header:X-Tier");
        }
        Optional<String> named = policy.patterns(Match.CLIENT)
                .map(Glob::text)
                .filter(text -> Address.parse(text).isEmpty())
                .findFirst();
        if (identity.clientHeader().isEmpty() && named.isPresent()) {
            throw new InputException(name + " matches clients by name, but a caller is known only by its address."
                    + " Name the header that holds the client, as identify.client or as in --client header:X-API-Key");
        }
        Stream.concat(policy.patterns(Match.CLIENT).map(Glob::text), allowedNames(policy).stream())
                .filter(Pseudonyms::isOne)
                .findFirst()
                .ifPresent(pseudonym -> {
                    throw new InputException(name + " names the pseudonym " + pseudonym
                            + ", and a real request carries the key itself; write the key");
                });
    }

    static List<String> allowedNames(Policy policy) {
        return allowed(policy)
                .filter(entry -> entry.range().isEmpty())
                .map(AllowlistEntry::text)
                .toList();
    }

    static List<AddressRange> allowedRanges(Policy policy) {
        return allowed(policy)
                .flatMap(entry -> entry.range().stream())
                .distinct()
                .toList();
    }

    private static Stream<AllowlistEntry> allowed(Policy policy) {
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
                                || rule.exceptions().stream().anyMatch(entry -> entry.has(Match.IP)));
    }

    /** The policy as it decides where each client is an address: no name is recognised, and a key is a whole address. */
    static Policy withAddressesAsClients(Policy policy) {
        List<AllowlistEntry> ranges =
                allowed(policy).filter(entry -> entry.range().isPresent()).toList();
        Settings settings = ranges.isEmpty()
                ? policy.settings().without(Policy.ALLOW)
                : policy.settings().with(Policy.ALLOW, ranges);
        return new Policy(settings)
                .withRules(policy.rules().stream()
                        .map(Deployment::withAddressAsClient)
                        .toList());
    }

    private static Rule withAddressAsClient(Rule rule) {
        Settings next = rule.settings();
        if (rule.keyedBy(Rule.Key.CLIENT)) {
            next = next.with(
                            Rule.KEY,
                            next.get(Rule.KEY).stream()
                                    .map(key -> key == Rule.Key.CLIENT ? Rule.Key.IP : key)
                                    .distinct()
                                    .toList())
                    .with(Rule.IPV6_PREFIX, 128L);
        }
        if (next.has(Rule.MATCH)) {
            next = next.with(Rule.MATCH, withAddressAsClient(rule.match()));
        }
        if (next.has(Rule.EXCEPT)) {
            next = next.with(
                    Rule.EXCEPT,
                    rule.exceptions().stream()
                            .map(Deployment::withAddressAsClient)
                            .toList());
        }
        return new Rule(next);
    }

    private static Settings withAddressAsClient(Settings match) {
        return match.find(Match.CLIENT)
                .map(client -> match.without(Match.CLIENT).with(Match.IP, List.of(AddressRange.parse(client.text()))))
                .orElse(match);
    }
}
