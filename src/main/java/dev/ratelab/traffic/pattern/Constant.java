package dev.ratelab.traffic.pattern;

import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;

/** Evenly spaced requests, the first at time zero. */
public final class Constant extends TrafficPattern {
    public Constant() {
        super("constant", "traffic.pattern.constantTitle", "traffic.pattern.constantSummary", RATE);
    }

    @Override
    public Arrivals.Schedule arrivals(Settings settings) {
        Rate rate = settings.get(RATE);
        Rate.Fraction fraction = rate.fraction();
        return new Arrivals.Schedule() {
            @Override
            public long next(Arrivals.Position at, RandomStream random) {
                return ExactMath.plus(at.nanos, ExactMath.mulDiv(at.count, fraction.nanos(), fraction.count()));
            }

            @Override
            public void skipTo(Arrivals.Position at, long nanos, double shareToWait) {
                at.nanos = ExactMath.plus(nanos, Math.round(shareToWait / rate.perNano()));
            }

            @Override
            public double shareOfGap(long fromNanos, long toNanos) {
                return (toNanos - fromNanos) * rate.perNano();
            }

            @Override
            public double expected(long untilNanos) {
                return (double) ExactMath.mulDivUp(untilNanos, fraction.count(), fraction.nanos());
            }
        };
    }
}
