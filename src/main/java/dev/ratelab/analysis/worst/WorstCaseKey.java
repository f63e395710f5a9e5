package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.RunSetup;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the worst case means by one key: a client, at one address, path or method if every limit tells those apart. Global
 * limits have no say in this.
 */
final class WorstCaseKey {
    static final long NONE = KeyIndex.OUTSIDE;

    private final KeyIndex scope;

    /** Of the rules that limit a rate. If there are none, every request counts. */
    private final KeyIndex[] limits;

    WorstCaseKey(RunSetup setup) {
        Policy policy = setup.policy();
        List<Rule> rules = policy.activeRules();
        limits = IntStream.range(0, rules.size())
                .filter(i -> limitsRate(rules.get(i)))
                .mapToObj(setup.bound().scopes()::get)
                .toArray(KeyIndex[]::new);
        Rule model = keyed(policy).findFirst().orElseGet(() -> Rule.of(Spec.starter(new TokenBucket())));
        Rule keying = new Rule(model.settings()
                .without(Rule.EXCEPT)
                .with(
                        Rule.MATCH,
                        Settings.NONE.with(Match.LOOSE_PATH, model.match().get(Match.LOOSE_PATH)))
                .with(
                        Rule.KEY,
                        Stream.concat(Stream.of(Rule.Key.CLIENT), sharedParts(policy).stream())
                                .toList()));
        scope = BoundPolicy.of(Policy.of("", List.of(keying)), setup.traffic(), 0, 0)
                .scopes()
                .get(0);
    }

    private static boolean limitsRate(Rule rule) {
        return !rule.dryRun() && !rule.lendsPermits();
    }

    private static Stream<Rule> keyed(Policy policy) {
        return policy.activeRules().stream().filter(rule -> limitsRate(rule) && !rule.global());
    }

    private static Stream<Rule.Key> parts(Rule rule) {
        return Stream.of(Rule.Key.IP, Rule.Key.PATH, Rule.Key.METHOD).filter(rule::keyedBy);
    }

    private static List<Rule.Key> sharedParts(Policy policy) {
        return keyed(policy)
                .flatMap(WorstCaseKey::parts)
                .distinct()
                .filter(part -> keyed(policy).allMatch(rule -> rule.keyedBy(part)))
                .toList();
    }

    /** Whether one key of the policy can be several keys of this rule. */
    static boolean splits(Policy policy, Rule rule) {
        return !sharedParts(policy).containsAll(parts(rule).toList());
    }

    /** "path", "method", "path or method", or nothing: what a client can change at will to get a new key of some limit. */
    static Optional<String> variable(Policy policy) {
        return variableParts(policy)
                .map(part -> part.name().toLowerCase(Locale.ROOT))
                .reduce((a, b) -> a + " or " + b);
    }

    /** Whether one key can get a new key of some limit by changing what it asks for. */
    static boolean escapesSomeLimit(Policy policy) {
        return !sharedParts(policy).containsAll(variableParts(policy).toList());
    }

    private static Stream<Rule.Key> variableParts(Policy policy) {
        return keyed(policy)
                .flatMap(WorstCaseKey::parts)
                .filter(part -> part != Rule.Key.IP)
                .distinct()
                .sorted();
    }

    /** The attempt's key, or {@link #NONE} if it meets no limit on its rate, as an allowed client's does not. */
    long of(Attempt attempt) {
        boolean limited = limits.length == 0;
        for (int i = 0; i < limits.length && !limited; i++) {
            limited = limits[i].key(attempt) != KeyIndex.OUTSIDE;
        }
        return limited ? scope.key(attempt) : NONE;
    }

    /** Keys are below this. */
    long count() {
        return scope.keys();
    }
}
