package dev.ratelab.export;

import dev.ratelab.model.Settings;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.function.UnaryOperator;

/** A rule changed to suit what a target lacks. Each change is reported to the draft. */
public final class Adapted {
    private Adapted() {}

    /** A fixed cost is folded into the numbers, since no target has both that and a cost per request. */
    static Rule perRequest(Rule rule, Draft draft) {
        long cost = rule.settings().find(Rule.COST).orElse(1L);
        if (cost == 1 || !rule.limiter().type().weighsCost()) {
            return rule;
        }
        if (rule.lendsPermits() || rule.refund() != Rule.Refund.NONE) {
            throw draft.cannot(rule, "has a cost of its own, and there is no setting for that");
        }
        draft.departs("the cost of " + Draft.label(rule) + " was folded into a plain token bucket");
        NearestBucket bucket = new NearestBucket(
                Math.max(1, rule.gauge().full() / cost), rule.stated().orElseThrow(), false);
        return new Rule(rule.settings().with(Rule.COST, 1L)).with(bucket.spec());
    }

    /** The rule with each IPv6 address as a key of its own, for a target that cannot group them. */
    public static Rule withWholeAddresses(Rule rule, Draft draft) {
        if (!rule.keyedBy(Rule.Key.IP) || rule.settings().get(Rule.IPV6_PREFIX) == 128) {
            return rule;
        }
        draft.departs(
                draft.name() + " counts each IPv6 address by itself, not by its /"
                        + rule.settings().get(Rule.IPV6_PREFIX),
                Departure.When.WITH_IPV6);
        return new Rule(rule.settings().with(Rule.IPV6_PREFIX, 128L));
    }

    /** The rule as it must be for a router that takes /LOGIN/ for /login; a stricter match could be walked around. */
    public static Rule withLoosePaths(Rule rule, Draft draft) {
        UnaryOperator<Settings> loosen = match -> match.has(Match.PATH) ? match.with(Match.LOOSE_PATH, true) : match;
        Settings next = rule.settings();
        if (rule.match().has(Match.PATH) || rule.keyedBy(Rule.Key.PATH)) {
            next = next.with(Rule.MATCH, rule.match().with(Match.LOOSE_PATH, true));
        }
        if (!rule.exceptions().isEmpty()) {
            next = next.with(Rule.EXCEPT, rule.exceptions().stream().map(loosen).toList());
        }
        if (!next.equals(rule.settings())) {
            draft.departs("the router ignores a path's letter case and trailing slash", Departure.When.RARELY);
        }
        return new Rule(next);
    }
}
