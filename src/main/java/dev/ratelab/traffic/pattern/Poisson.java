package dev.ratelab.traffic.pattern;

import dev.ratelab.model.RandomStream;
import dev.ratelab.model.field.Settings;

/** Exponential gaps: many independent callers. */
public final class Poisson extends TrafficPattern {
    public Poisson() {
        super("poisson", "traffic.pattern.poissonTitle", "traffic.pattern.poissonSummary", RATE);
    }

    @Override
    public Arrivals.Schedule arrivals(Settings settings) {
        return new RandomGaps(1 / settings.get(RATE).perNano(), RandomStream::exponential);
    }
}
