package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Durations;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A limiter that implements only the three methods that it must gets the rest from its shape. */
class ArrayLimiterTest {
    /** Counts requests and never forgets them. */
    private static final class Quota extends ArrayLimiter {
        Quota(long limit) {
            super(
                    new Shape.Window(limit, Durations.DAY, Shape.Fit.ROUGH, Shape.Counting.CLOCK, false),
                    new Context(2, 0),
                    1);
        }

        @Override
        public long remaining(int key, long nowNanos) {
            return shape().capacity() - cells[key];
        }

        @Override
        public long charge(int key, long nowNanos, long cost) {
            cells[key]++;
            return 0;
        }

        @Override
        protected long shortfallNanos(int key, long nowNanos, long cost) {
            return Durations.DAY - nowNanos;
        }
    }

    private static Limiter sevenOfTen() {
        Limiter limiter = new Quota(10);
        IntStream.range(0, 7).forEach(i -> limiter.decide(0, 0, 1));
        return limiter;
    }

    @Test
    void itHasALaneAPictureAndAnExplanation() {
        LimiterView view = sevenOfTen().view();
        Calculation calculation = new Calculation(OptionalLong.empty());
        view.explain(0, 0, 1, calculation);

        assertThat(view.gauge(0, 0)).isEqualTo(7);
        assertThat(view.mechanism(0, Durations.HOUR))
                .isEqualTo(new Mechanism.Counter(7, 10, 23 * Durations.HOUR, Durations.DAY, false));
        assertThat(calculation.steps())
                .extracting(step -> step.amount().english())
                .containsExactly("7", "1", "8 ≤ 10");
    }

    @Test
    void whatItCannotHoldUnderALowerLimitComesBackWithAHigherOne() {
        Limiter lowered = new Quota(3);
        lowered.takeOver(sevenOfTen(), Durations.HOUR);
        Limiter raised = new Quota(20);
        raised.takeOver(lowered, 2 * Durations.HOUR);

        assertThat(lowered.remaining(0, Durations.HOUR)).isZero();
        assertThat(raised.remaining(0, 2 * Durations.HOUR)).isEqualTo(13);
        assertThat(raised.remaining(1, 2 * Durations.HOUR)).isEqualTo(20);
    }
}
