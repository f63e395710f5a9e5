package dev.ratelab.traffic.pattern;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import java.util.List;

/** One burst centred on a window edge, so that half of it falls in each window. */
public record Boundary() implements TrafficPattern {
    public static final Param<Long> EDGE =
            Param.required("edge", Kinds.LENGTH, "20s", "The time of the window edge. Half the burst comes before it.");
    public static final Param<Long> SPREAD =
            Param.required("spread", Kinds.LENGTH, "4s", "How long the whole burst lasts.");

    @Override
    public String type() {
        return "boundary";
    }

    @Override
    public String title() {
        return "Burst at a window edge";
    }

    @Override
    public String summary() {
        return "One burst that straddles a window edge, half on each side.";
    }

    @Override
    public List<Param<?>> params() {
        return List.of(Bursts.SIZE, EDGE, SPREAD);
    }

    @Override
    public void check(Settings settings) {
        if (settings.get(SPREAD) / 2 > settings.get(EDGE)) {
            throw new InputException(
                    "the burst would begin before time zero; move the edge later or shorten the spread");
        }
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        long spreadNanos = settings.get(SPREAD);
        return Volleys.listed(List.of(settings.get(EDGE) - spreadNanos / 2), settings.get(Bursts.SIZE), spreadNanos);
    }
}
