package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.importing.MatchOverlap.Intersection;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One case of a value that depends on the request, as a {@code map} or a set of locations gives it. In a list of cases,
 * the first one whose match fits a request gives the value. The last one fits every request.
 */
record MatchCase(Settings match, String value) {
    private static final int MOST = 4000;

    static List<MatchCase> always(String value) {
        return List.of(new MatchCase(Settings.NONE, value));
    }

    /** The list that follows {@code then} for requests that fit the match, and {@code otherwise} for the rest. */
    static List<MatchCase> choose(Settings match, List<MatchCase> then, List<MatchCase> otherwise, ConfigLine line) {
        int extra = then.size() - otherwise.size();
        boolean endsAlike = extra >= 0 && then.subList(extra, then.size()).equals(otherwise);
        List<MatchCase> list = new ArrayList<>(otherwise);
        for (int i = (endsAlike ? extra : then.size()) - 1; i >= 0; i--) {
            MatchCase inner = then.get(i);
            for (Settings both : narrowed(match, inner.match, line)) {
                MatchCase branch = new MatchCase(both, inner.value);
                if (branch.changes(list)) {
                    list.removeIf(later -> MatchOverlap.covers(branch.match, later.match));
                    list.add(0, branch);
                }
            }
        }
        line.check(list.size() <= MOST, "product.nginx.import.tooManyConditions", MOST);
        return List.copyOf(list);
    }

    /** The matches for the requests that fit both of two matches, with a note if they are not exact. */
    static List<Settings> narrowed(Settings outer, Settings inner, ConfigLine line) {
        Intersection both = MatchOverlap.intersect(outer, inner).orElse(null);
        if (both == null) {
            line.note("product.nginx.import.tooManyOverlaps");
            return List.of();
        }
        if (!both.exact()) {
            boolean loose = inner.get(Match.LOOSE_PATH);
            String key = loose ? "product.nginx.import.bothIgnoreCase" : "product.nginx.import.neitherIgnoresCase";
            line.note(key, outer.text(Match.PATH), inner.text(Match.PATH));
        }
        return both.matches();
    }

    /** Replaces each case by the cases that its value leads to. */
    static List<MatchCase> expand(List<MatchCase> list, Function<String, List<MatchCase>> next, ConfigLine line) {
        List<MatchCase> result = next.apply(list.get(list.size() - 1).value);
        for (int i = list.size() - 2; i >= 0; i--) {
            result = choose(list.get(i).match, next.apply(list.get(i).value), result, line);
        }
        return result;
    }

    /** Where the value is a zone's key: whether it is empty, so that nginx does not limit the request. */
    boolean exempts() {
        return value.isEmpty();
    }

    /** Whether putting this first would give some request another value. */
    private boolean changes(List<MatchCase> list) {
        for (MatchCase later : list) {
            if (!later.value.equals(value) && !MatchOverlap.disjoint(match, later.match)) {
                return true;
            }
            if (MatchOverlap.covers(later.match, match)) {
                break;
            }
        }
        return false;
    }

    /** The policy for rules and their cases. The addresses and names that all rules exempt become its allowlist. */
    static Policy policy(Settings policy, Map<Settings, List<MatchCase>> rules) {
        Set<Settings> everywhere = new LinkedHashSet<>();
        rules.values().forEach(cases -> cases.forEach(step -> everywhere.add(step.match())));
        everywhere.removeIf(who -> who.given().size() != 1);
        everywhere.removeIf(who -> !who.has(Match.IP) && !MatchOverlap.acceptsOneValue(who, Match.CLIENT));
        rules.values().forEach(cases -> everywhere.removeIf(who -> !allExempt(cases, who)));
        List<AllowlistEntry> allowed = new ArrayList<>();
        for (Settings who : everywhere) {
            who.find(Match.CLIENT).ifPresent(name -> allowed.add(new AllowlistEntry(name.text(), Optional.empty())));
            who.find(Match.IP).orElse(List.of()).forEach(range -> allowed.add(AllowlistEntry.parse(range.toString())));
        }
        Predicate<MatchCase> needed =
                step -> everywhere.stream().noneMatch(who -> MatchOverlap.covers(who, step.match()));
        List<Rule> scoped = new ArrayList<>();
        rules.forEach((rule, cases) ->
                scoped.add(new Rule(scope(rule, cases.stream().filter(needed).toList()))));
        return new Policy(allowed.isEmpty() ? policy : policy.with(Policy.ALLOW, allowed)).withRules(scoped);
    }

    /** Whether each case that applies the rule to these callers has one before it that exempts them. */
    private static boolean allExempt(List<MatchCase> cases, Settings who) {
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

    /** Sets a rule's match and exceptions so that it applies to the requests whose value is not empty. */
    private static Settings scope(Settings rule, List<MatchCase> list) {
        List<MatchCase> steps = new ArrayList<>(list);
        MatchCase last = steps.remove(steps.size() - 1);
        Settings scoped = rule;
        if (last.exempts()) {
            while (!steps.isEmpty() && steps.get(steps.size() - 1).exempts()) {
                steps.remove(steps.size() - 1);
            }
            if (steps.stream().filter(step -> !step.exempts()).count() == 1) {
                scoped = rule.with(Rule.MATCH, steps.remove(steps.size() - 1).match);
            } else {
                steps.add(new MatchCase(Settings.NONE.with(Match.PATH, new Glob("*")), ""));
            }
        }
        Stream<Settings> except =
                steps.stream().map(step -> step.exempts() ? step.match : step.match.with(Match.KEEP, true));
        return steps.isEmpty() ? scoped : scoped.with(Rule.EXCEPT, except.toList());
    }
}
