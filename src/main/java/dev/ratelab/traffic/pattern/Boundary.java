package dev.ratelab.traffic.pattern;

import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.List;

/** One burst centred on a window edge, so that half of it falls in each window. */
public final class Boundary extends TrafficPattern {
    public static final Param<Long> EDGE =
            Param.required("edge", Kinds.POSITIVE_DURATION, "20s", "traffic.pattern.fields.boundaryEdgeHelp");
    public static final Param<Long> SPREAD =
            Param.required("spread", Kinds.POSITIVE_DURATION, "4s", "traffic.pattern.fields.boundarySpreadHelp");

    public Boundary() {
        super(
                "boundary",
                "traffic.pattern.fields.boundaryTitle",
                "traffic.pattern.fields.boundarySummary",
                Bursts.SIZE,
                EDGE,
                SPREAD);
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
