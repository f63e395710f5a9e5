package dev.ratelab.traffic.pattern;

import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/** Lomax (Pareto type II) gaps: clumps of requests between long silences. */
public final class HeavyTail extends TrafficPattern {
    static final Param<Double> SHAPE =
            Param.required("shape", new Kind.Decimal(1.05, 10), "1.5", "traffic.pattern.heavyTailShapeHelp");

    public HeavyTail() {
        super("heavy-tail", "traffic.pattern.heavyTailTitle", "traffic.pattern.heavyTailSummary", RATE, SHAPE);
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        double shape = settings.get(SHAPE);
        double meanGapNanos = 1 / settings.get(RATE).perNano();
        return new RandomGaps(meanGapNanos, random -> (shape - 1) * (StrictMath.exp(random.exponential() / shape) - 1));
    }
}
