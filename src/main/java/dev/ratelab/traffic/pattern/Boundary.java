package dev.ratelab.traffic.pattern;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** One burst centred on a window edge, so that half of it falls in each window. */
public final class Boundary extends TrafficPattern {
    public static final Param<Long> EDGE =
            Param.required("edge", Kinds.LENGTH, "20s", Message.of("traffic.pattern.fields.boundaryEdgeHelp"));
    public static final Param<Long> SPREAD =
            Param.required("spread", Kinds.LENGTH, "4s", Message.of("traffic.pattern.fields.boundarySpreadHelp"));

    public Boundary() {
        super(
                "boundary",
                Message.of("traffic.pattern.fields.boundaryTitle"),
                Message.of("traffic.pattern.fields.boundarySummary"),
                List.of(Bursts.SIZE, EDGE, SPREAD));
    }

    @Override
    public void check(Settings settings) {
        if (settings.get(SPREAD) / 2 > settings.get(EDGE)) {
            throw InputException.of("traffic.pattern.checks.burstBeforeZero");
        }
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        long spreadNanos = settings.get(SPREAD);
        return BurstSchedule.listed(
                List.of(settings.get(EDGE) - spreadNanos / 2), settings.get(Bursts.SIZE), spreadNanos);
    }
}
