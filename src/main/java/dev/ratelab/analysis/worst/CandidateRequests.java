package dev.ratelab.analysis.worst;

import dev.ratelab.model.Address;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Keying;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Makes up the requests that meet as few of a policy's rules as they can, while still meeting a limit on their rate. */
final class CandidateRequests {
    private static final int FAILED_STATUS = 500;

    /** What a request has where no pattern asks for more, and what stands in for a pattern's star. */
    private record Taste(String method, String path, String star, Address address, boolean lastOfRange) {}

    /** The second is for getting past patterns that the first happens to fit, such as a rule for GET. */
    private static final List<Taste> TASTES = List.of(
            new Taste("GET", "/", "x", RepeatedRequest.USUAL_ADDRESS, false),
            new Taste("PATCH", "/other", "other", new Address(0x2001_0db8_ffff_ffffL, 1), true));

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

    /** A request for each smallest set of rules that some request was found to meet. */
    static List<RepeatedRequest> against(Policy policy, long seed, Predicate<String> isSecret) {
        CandidateRequests maker = new CandidateRequests(policy, seed, isSecret);
        List<Rule> rules = policy.activeRules();
        List<Keying> keyings = Keying.of(policy);
        Map<Set<Rule>, RepeatedRequest> byRules = new LinkedHashMap<>();
        maker.candidates(rules)
                .forEach(request -> byRules.putIfAbsent(Set.copyOf(request.meets(rules, keyings)), request));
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
        return requests.isEmpty() ? List.of(maker.fitting(Settings.NONE, Settings.NONE, TASTES.get(0))) : requests;
    }

    /** Each rule's match alone, and with each exception: one may keep a request under this rule, or free it of another. */
    private Stream<RepeatedRequest> candidates(List<Rule> rules) {
        List<Settings> matches = rules.stream().map(Rule::match).distinct().toList();
        List<Settings> hints = Stream.concat(
                        Stream.of(Settings.NONE), rules.stream().flatMap(rule -> rule.exceptions().stream()))
                .distinct()
                .toList();
        return TASTES.stream()
                .flatMap(taste ->
                        hints.stream().flatMap(hint -> matches.stream().map(match -> fitting(match, hint, taste))))
                .distinct();
    }

    /** A request that fits the match, and the hint as far as it can. */
    private RepeatedRequest fitting(Settings match, Settings hint, Taste taste) {
        String method = example(match, hint, Match.METHOD, taste.method, taste.star.toUpperCase(Locale.ROOT));
        String path = example(match, hint, Match.PATH, taste.path, taste.star);
        String client = example(match, hint, Match.CLIENT, name, name);
        return new RepeatedRequest(
                !client.contains(name) && isSecret.test(client) ? pseudonyms.apply(client) : client,
                address(match, hint, taste),
                example(match, hint, Match.TIER, "", taste.star),
                new Operation(method, path.startsWith("/") ? path : "/" + path, Operation.DEFAULT.status()),
                seed);
    }

    private static String example(Settings match, Settings hint, Param<Glob> field, String usual, String star) {
        Glob needed = match.find(field).orElse(new Glob("*"));
        Glob wanted = hint.find(field).orElse(new Glob("*"));
        String ofWanted = wanted.text().replace("*", star);
        return Stream.of(
                        usual,
                        needed.text().replace("*", star),
                        ofWanted,
                        needed.text().replace("*", ofWanted))
                .filter(needed::matches)
                .min(Comparator.comparing(value -> !wanted.matches(value)))
                .orElseThrow();
    }

    private static Address address(Settings match, Settings hint, Taste taste) {
        Stream<Address> inRanges = Stream.of(match, hint)
                .flatMap(patterns -> patterns.find(Match.IP).orElse(List.of()).stream())
                .map(range -> taste.lastOfRange ? range.last() : range.first());
        return Stream.concat(Stream.of(taste.address), inRanges)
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
