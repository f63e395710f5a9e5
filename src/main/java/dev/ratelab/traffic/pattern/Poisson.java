package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Param;
import dev.ratelab.model.RandomStream;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** Exponential gaps: many independent callers. */
public record Poisson() implements TrafficPattern {
    @Override
    public String type() {
        return "poisson";
    }

    @Override
    public Message title() {
        return Message.of("traffic.pattern.fields.poissonTitle");
    }

    @Override
    public Message summary() {
        return Message.of("traffic.pattern.fields.poissonSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(RATE);
    }

    @Override
    public Arrivals.Schedule arrivals(Settings settings) {
        return new RandomGaps(1 / settings.get(RATE).perNano(), RandomStream::exponential);
    }
}
