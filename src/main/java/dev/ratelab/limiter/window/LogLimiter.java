package dev.ratelab.limiter.window;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.text.Message;
import java.util.List;

/** The state of a {@link SlidingLog}: one entry for each request that still counts. */
public class LogLimiter extends ExpiringCounts {
    /** A picture cuts the window into this many slices. */
    private static final int SLICES = 60;

    protected LogLimiter(Shape.Window window, Context context) {
        super(window, context, 1);
    }

    @Override
    protected long expiryNanos(int key, long nowNanos) {
        return nowNanos + window.lengthNanos();
    }

    @Override
    protected long storedNumbers(int key) {
        return lists.mostHeld(key);
    }

    @Override
    public Mechanism mechanism(int key, long nowNanos) {
        List<Long> slices = expiringIn(key, SLICES, i -> nowNanos + ExactMath.mulDiv(window.lengthNanos(), i, SLICES));
        return new Mechanism.Log(slices, used(key, nowNanos), limit);
    }

    @Override
    public void explain(int key, long nowNanos, long cost, Calculation calculation) {
        String length = Durations.label(window.lengthNanos());
        Message quantity = countsRejected()
                ? Message.of("limiter.step.sentInLast", length)
                : Message.of("limiter.step.countedInLast", length);
        explainOldest(key, nowNanos, calculation);
        explainCount(quantity, key, nowNanos, cost, calculation);
    }
}
