package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import java.util.List;

/** Lomax (Pareto type II) gaps: clumps of requests between long silences. */
public record HeavyTail() implements TrafficPattern {
    public static final Param<Double> SHAPE = Param.required(
            "shape",
            new Kind.Decimal(1.05, 10),
            "1.5",
            "The Pareto exponent. Lower means tighter clumps and longer silences.");

    @Override
    public String type() {
        return "heavy-tail";
    }

    @Override
    public String title() {
        return "Heavy-tailed";
    }

    @Override
    public String summary() {
        return "Clumps of requests between long silences, from Pareto gaps.";
    }

    @Override
    public List<Param<?>> params() {
        return List.of(RATE, SHAPE);
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        double shape = settings.get(SHAPE);
        return new RandomGaps(
                1 / settings.get(RATE).perNano(),
                dice -> (shape - 1) * (StrictMath.exp(dice.exponential() / shape) - 1));
    }
}
