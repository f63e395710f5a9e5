package dev.ratelab.analysis;

import dev.ratelab.model.Call;
import dev.ratelab.model.Rate;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/**
 * What one rule's traffic is held against: the rule's own limit, in its own unit and over a span that suits it.
 *
 * @param limit what the rule states for the span; empty for a rule that states no rate
 * @param countsCost whether the unit is cost, and not requests
 */
public record Yardstick(long spanNanos, Optional<Long> limit, boolean countsCost, Rule.Refund refund) {

    /** The span is the peak span, or the rule's period if that is longer: a minute's limit says nothing of ten seconds. */
    public static Yardstick of(Rule rule, long peakSpanNanos) {
        long spanNanos =
                Math.max(peakSpanNanos, rule.stated().map(Rate::periodNanos).orElse(0L));
        return new Yardstick(
                spanNanos, rule.stated().map(rate -> rate.limitIn(spanNanos)), rule.countsCost(), rule.refund());
    }

    /** For a lane that has no rule to draw. */
    public static Yardstick none(long peakSpanNanos) {
        return new Yardstick(peakSpanNanos, Optional.empty(), true, Rule.Refund.NONE);
    }

    /** What a served request adds. One whose charge is refunded is not what the rule limits. */
    public int amount(int cost, Call call) {
        boolean refunded = refund == (call.status() < 400 ? Rule.Refund.SUCCESSFUL : Rule.Refund.FAILED);
        return refunded ? 0 : countsCost ? cost : 1;
    }

    /** A peak as a multiple of the limit. */
    public Optional<Double> overshoot(long peak) {
        return limit.map(stated -> Summary.share(peak, stated));
    }

    Yardstick over(long otherSpanNanos) {
        return new Yardstick(otherSpanNanos, Optional.empty(), countsCost, refund);
    }
}
