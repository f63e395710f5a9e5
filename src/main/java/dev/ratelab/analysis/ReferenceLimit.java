package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Rate;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/**
 * What one rule's traffic is held against: the rule's own limit, in its own unit and over a span that suits it.
 *
 * @param limit what the rule states for the span; empty for a rule that states no rate
 * @param countsCost whether the unit is cost, and not requests
 */
public record ReferenceLimit(long spanNanos, Optional<Long> limit, boolean countsCost, Rule.Refund refund) {

    /**
     * A window is held to its own length, and so is a bucket among other rules: the time in which it refills. A policy's only
     * bucket is held over the peak span, so that it can be compared with a window beside it. No span is shorter than the
     * rule's period, since a minute's limit says nothing of ten seconds.
     */
    public static ReferenceLimit of(Policy policy, int index, long peakSpanNanos) {
        Rule rule = policy.rules().get(index);
        boolean window = rule.limiter().settings().has(Algorithm.WINDOW);
        long spanNanos = rule.stated()
                .map(rate -> window
                        ? rate.periodNanos()
                        : policy.rules().size() == 1 ? peakSpanNanos : refillNanos(rule, rate))
                .orElse(peakSpanNanos);
        return atLeast(rule, spanNanos);
    }

    /** Over this span, or the rule's period if that is longer: a minute's limit says nothing of ten seconds. */
    public static ReferenceLimit atLeast(Rule rule, long shortestNanos) {
        long spanNanos = rule.stated()
                .map(rate -> Math.max(rate.periodNanos(), shortestNanos))
                .orElse(shortestNanos);
        return new ReferenceLimit(
                spanNanos, rule.stated().map(rate -> rate.limitIn(spanNanos)), rule.countsCost(), rule.refund());
    }

    /** In whole periods. */
    private static long refillNanos(Rule rule, Rate rate) {
        long burst = rule.gauge().full()
                / (rule.limiter().type().weighsCost()
                        ? rule.settings().find(Rule.COST).orElse(1L)
                        : 1);
        long nanos = Math.min(InputLimits.SIMULATED_NANOS, rate.nanosFor(burst));
        return ExactMath.mulDivUp(nanos, 1, rate.periodNanos()) * rate.periodNanos();
    }

    /** For a lane that has no rule to draw. */
    public static ReferenceLimit none(long peakSpanNanos) {
        return new ReferenceLimit(peakSpanNanos, Optional.empty(), true, Rule.Refund.NONE);
    }

    /** What a served request adds. One whose charge is refunded is not what the rule limits. */
    public int amount(int cost, Operation call) {
        boolean refunded = refund == (call.status() < 400 ? Rule.Refund.SUCCESSFUL : Rule.Refund.FAILED);
        return refunded ? 0 : countsCost ? cost : 1;
    }

    /** A peak as a multiple of the limit. */
    public Optional<Double> overshoot(long peak) {
        return limit.map(stated -> Summary.share(peak, stated));
    }

    ReferenceLimit over(long otherSpanNanos) {
        return new ReferenceLimit(otherSpanNanos, Optional.empty(), countsCost, refund);
    }
}
