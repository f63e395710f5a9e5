package dev.ratelab.analysis.worst;

import dev.ratelab.model.Operation;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Address;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.RuleKeys;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Makes up the requests that the search repeats. Each meets as few of the policy's rules as it can, but still meets a
 * limit on its rate.
 */
final class CandidateRequests {
    private static final int FAILED_STATUS = 500;

    /** The values that a request has where no pattern asks for others, and the text that fills a pattern's star. */
    private record Defaults(String method, String path, String star, Address address, boolean lastOfRange) {}

    /** The second set avoids patterns that the first happens to fit, such as a rule for GET. */
    private static final List<Defaults> DEFAULTS = List.of(
            new Defaults("GET", "/", "x", RepeatedRequest.DEFAULT_ADDRESS, false),
            new Defaults("PATCH", "/other", "other", new Address(0x2001_0db8_ffff_ffffL, 1), true));

    private final String name;
    private final long seed;
    private final Predicate<String> isSecret;
    private final UnaryOperator<String> pseudonyms;

    private CandidateRequests(Policy policy, long seed, Predicate<String> isSecret) {
        name = Words.unique(
                RepeatedRequest.NAME,
                policy.settings().find(Policy.ALLOW).orElse(List.of()).stream()
                        .map(AllowlistEntry::text)
                        .toList());
        this.seed = seed;
        this.isSecret = isSecret;
        pseudonyms = Policy.pseudonyms(List.of(policy));
    }

    /**
     * One request for each smallest set of the policy's last rules that some candidate meets. A secret name that a rule
     * matches is sent as its pseudonym, which matches too.
     */
    static List<RepeatedRequest> against(Policy given, long seed, Predicate<String> isSecret) {
        Policy policy = given.last();
        CandidateRequests maker = new CandidateRequests(policy, seed, isSecret);
        List<Rule> rules = policy.activeRules();
        List<RuleKeys> keys = RuleKeys.of(policy);
        Map<Set<Rule>, RepeatedRequest> byRules = new LinkedHashMap<>();
        maker.candidates(rules)
                .forEach(request -> byRules.putIfAbsent(Set.copyOf(request.meets(rules, keys)), request));
        byRules.remove(Set.<Rule>of());
        Predicate<Set<Rule>> holdsNoRate = met -> met.stream().allMatch(Rule::lendsPermits);
        if (!byRules.keySet().stream().allMatch(holdsNoRate)) {
            byRules.keySet().removeIf(holdsNoRate);
        }
        boolean refundsFailures = rules.stream().anyMatch(rule -> rule.refund() == Rule.Refund.FAILED);
        List<RepeatedRequest> requests = byRules.entrySet().stream()
                .filter(own -> byRules.keySet().stream()
                        .noneMatch(met ->
                                met.size() < own.getKey().size() && own.getKey().containsAll(met)))
                .map(Map.Entry::getValue)
                .flatMap(request ->
                        refundsFailures ? Stream.of(request, request.answered(FAILED_STATUS)) : Stream.of(request))
                .toList();
        return requests.isEmpty() ? List.of(maker.fitting(Settings.NONE, Settings.NONE, DEFAULTS.get(0))) : requests;
    }

    /**
     * Tries each rule's match alone, and combined with each exception. An exception may keep a request under one rule,
     * or free it from another.
     */
    private Stream<RepeatedRequest> candidates(List<Rule> rules) {
        List<Settings> matches = rules.stream().map(Rule::match).distinct().toList();
        List<Settings> hints = Stream.concat(
                        Stream.of(Settings.NONE), rules.stream().flatMap(rule -> rule.exceptions().stream()))
                .distinct()
                .toList();
        return DEFAULTS.stream()
                .flatMap(defaults ->
                        hints.stream().flatMap(hint -> matches.stream().map(match -> fitting(match, hint, defaults))))
                .distinct();
    }

    /** A request that fits the match, and fits the hint as far as it can. */
    private RepeatedRequest fitting(Settings match, Settings hint, Defaults defaults) {
        String method = example(match, hint, Match.METHOD, defaults.method, defaults.star.toUpperCase(Locale.ROOT));
        String path = example(match, hint, Match.PATH, defaults.path, defaults.star);
        String client = example(match, hint, Match.CLIENT, name, name);
        return new RepeatedRequest(
                !client.contains(name) && isSecret.test(client) ? pseudonyms.apply(client) : client,
                address(match, hint, defaults),
                example(match, hint, Match.TIER, "", defaults.star),
                new Operation(method, path.startsWith("/") ? path : "/" + path, Operation.DEFAULT.status()),
                seed);
    }

    private static String example(Settings match, Settings hint, Param<Glob> field, String byDefault, String star) {
        Glob needed = match.find(field).orElse(new Glob("*"));
        Glob wanted = hint.find(field).orElse(new Glob("*"));
        String ofWanted = wanted.text().replace("*", star);
        return Stream.of(
                        byDefault,
                        needed.text().replace("*", star),
                        ofWanted,
                        needed.text().replace("*", ofWanted))
                .filter(needed::matches)
                .min(Comparator.comparing(value -> !wanted.matches(value)))
                .orElseThrow();
    }

    private static Address address(Settings match, Settings hint, Defaults defaults) {
        Stream<Address> inRanges = Stream.of(match, hint)
                .flatMap(patterns -> patterns.find(Match.IP).orElse(List.of()).stream())
                .map(range -> defaults.lastOfRange ? range.last() : range.first());
        return Stream.concat(Stream.of(defaults.address), inRanges)
                .filter(address -> holds(match, address))
                .min(Comparator.comparing(address -> !holds(hint, address)))
                .orElseThrow();
    }

    private static boolean holds(Settings patterns, Address address) {
        return patterns.find(Match.IP)
                .map(ranges -> ranges.stream().anyMatch(range -> range.contains(address)))
                .orElse(true);
    }
}
