package dev.ratelab.product.nginx;

import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Moves the addresses and names that every rule exempts out of the rules' exceptions and into the allowlist. */
final class SharedExemptions {
    private SharedExemptions() {}

    /** Each rule comes with the cases that say where it applies. */
    static Policy moveToAllowlist(Settings policy, Map<Settings, List<MatchCase>> rules) {
        Set<Settings> everywhere = new LinkedHashSet<>();
        rules.values().forEach(cases -> cases.forEach(step -> everywhere.add(step.match())));
        everywhere.removeIf(
                who -> !namesCallers(who) || !rules.values().stream().allMatch(list -> exempts(list, who)));
        List<AllowlistEntry> allowed = new ArrayList<>();
        for (Settings who : everywhere) {
            who.find(Match.CLIENT).ifPresent(name -> allowed.add(new AllowlistEntry(name.text(), Optional.empty())));
            who.find(Match.IP)
                    .orElse(List.of())
                    .forEach(ip -> allowed.add(new AllowlistEntry(ip.toString(), Optional.of(ip))));
        }
        Predicate<MatchCase> needed =
                step -> everywhere.stream().noneMatch(who -> MatchOverlap.covers(who, step.match()));
        List<Rule> scoped = new ArrayList<>();
        rules.forEach((rule, cases) -> scoped.add(
                new Rule(MatchCase.scope(rule, cases.stream().filter(needed).toList()))));
        return new Policy(allowed.isEmpty() ? policy : policy.with(Policy.ALLOW, allowed)).withRules(scoped);
    }

    private static boolean namesCallers(Settings match) {
        return match.given().size() == 1 && (match.has(Match.IP) || MatchOverlap.acceptsOneValue(match, Match.CLIENT));
    }

    /** Whether each case that applies the rule to these callers has one before it that exempts them. */
    private static boolean exempts(List<MatchCase> cases, Settings who) {
        List<Settings> exempted = new ArrayList<>();
        Predicate<Settings> isExempt = match -> exempted.stream().anyMatch(wide -> MatchOverlap.covers(wide, match));
        for (MatchCase step : cases) {
            if (step.exempts()) {
                exempted.add(step.match());
            } else if (MatchOverlap.intersect(step.match(), who)
                    .filter(both -> both.matches().stream().allMatch(isExempt))
                    .isEmpty()) {
                return false;
            }
        }
        return true;
    }
}
