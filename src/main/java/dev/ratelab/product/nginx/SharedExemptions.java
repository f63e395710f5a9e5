package dev.ratelab.product.nginx;

import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Moves the addresses and names that every rule exempts out of the rules' exceptions and into the policy's allowlist. */
final class SharedExemptions {
    private SharedExemptions() {}

    /** Each rule comes with the list that says where it applies: wherever the value is not empty. */
    static Policy moveToAllowlist(Settings policy, Map<Settings, List<MatchCase>> rules) {
        List<Settings> everywhere = rules.values().stream()
                .flatMap(List::stream)
                .map(MatchCase::match)
                .filter(match -> match.given().size() == 1
                        && (match.has(Match.IP) || MatchOverlap.acceptsOneValue(match, Match.CLIENT)))
                .distinct()
                .filter(who -> rules.values().stream().allMatch(list -> exempts(list, who)))
                .toList();
        List<AllowlistEntry> allowed = everywhere.stream()
                .flatMap(who -> who.has(Match.IP)
                        ? who.get(Match.IP).stream()
                                .map(range -> new AllowlistEntry(range.toString(), Optional.of(range)))
                        : Stream.of(new AllowlistEntry(who.get(Match.CLIENT).text(), Optional.empty())))
                .toList();
        Predicate<MatchCase> stillNeeded =
                step -> everywhere.stream().noneMatch(who -> MatchOverlap.covers(who, step.match()));
        return new Policy(allowed.isEmpty() ? policy : policy.with(Policy.ALLOW, allowed))
                .withRules(rules.entrySet().stream()
                        .map(rule -> new Rule(MatchCase.scope(
                                rule.getKey(),
                                rule.getValue().stream().filter(stillNeeded).toList())))
                        .toList());
    }

    /** Whether each step that applies the rule to these clients has one before it that exempts them. */
    private static boolean exempts(List<MatchCase> list, Settings who) {
        return IntStream.range(0, list.size())
                .filter(i -> !list.get(i).value().isEmpty()
                        && !MatchOverlap.disjoint(list.get(i).match(), who))
                .allMatch(i -> MatchOverlap.intersect(list.get(i).match(), who)
                        .filter(both -> both.matches().stream()
                                .allMatch(match -> list.subList(0, i).stream()
                                        .anyMatch(step ->
                                                step.value().isEmpty() && MatchOverlap.covers(step.match(), match))))
                        .isPresent());
    }
}
