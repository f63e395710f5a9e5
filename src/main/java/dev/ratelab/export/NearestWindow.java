package dev.ratelab.export;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;

/** The window nearest to a rule. For a bucket, that is its capacity in the time that it takes to refill. */
public record NearestWindow(long limit, long nanos) {
    /** The length is rounded up to the target's unit. */
    public static NearestWindow of(Rule rule, long unitNanos, Draft draft) {
        NearestBucket bucket = NearestBucket.of(rule);
        return new NearestWindow(bucket.capacity(), roundUp(bucket.nanosFor(bucket.capacity()), unitNanos, draft));
    }

    public static long roundUp(long nanos, long unitNanos, Draft draft) {
        long rounded = ExactMath.mulDivUp(nanos, 1, unitNanos) * unitNanos;
        if (rounded != nanos) {
            draft.departs(draft.name() + " makes " + Durations.label(nanos) + " into " + Durations.label(rounded));
        }
        return rounded;
    }

    /**
     * The nearest window for a target that opens one at a key's first request and counts rejections, with any difference
     * reported.
     */
    public static NearestWindow standIn(Rule rule, boolean canBlock, Draft draft) {
        Settings settings = rule.limiter().settings();
        if (!(rule.limiter().type() instanceof FixedWindow)) {
            draft.substitutes(rule, "counts in a fixed window from each key's first request");
        } else if (settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK) {
            draft.departs(draft.name() + " opens a window at each key's first request, not on the clock");
        } else if (!settings.get(Algorithm.COUNT_REJECTED)) {
            // With equal costs and no refunds, a count above the limit refuses just as a count at it does.
            draft.departs(
                    draft.name() + " counts rejected requests too",
                    rule.refund() == Rule.Refund.NONE ? Departure.When.WITH_COSTS : Departure.When.ALWAYS);
        }
        if (settings.has(FixedWindow.BLOCK) && !canBlock) {
            draft.departs(draft.name() + " cannot block a key, as " + Draft.label(rule) + " does");
        }
        return of(rule, Durations.MILLISECOND, draft);
    }

    public Spec<Algorithm> fromFirstRequest() {
        return LimiterAlias.firstRequestWindow(limit, nanos);
    }
}
