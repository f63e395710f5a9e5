package dev.ratelab.traffic.pattern;

import static dev.ratelab.traffic.pattern.Bursts.SIZE;

import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.List;

/** One burst centred on a window edge, so that half of it falls in each window. */
public final class Boundary extends TrafficPattern {
    static final Param<Long> EDGE =
            Param.required("edge", Kinds.POSITIVE_DURATION, "20s", "traffic.pattern.boundaryEdgeHelp");
    static final Param<Long> SPREAD =
            Param.required("spread", Kinds.POSITIVE_DURATION, "4s", "traffic.pattern.boundarySpreadHelp");

    public Boundary() {
        super("boundary", "traffic.pattern.boundaryTitle", "traffic.pattern.boundarySummary", SIZE, EDGE, SPREAD);
    }

    @Override
    public void check(Settings settings) {
        InputException.check(settings.get(SPREAD) / 2 <= settings.get(EDGE), "traffic.pattern.burstBeforeZero");
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        long startNanos = settings.get(EDGE) - settings.get(SPREAD) / 2;
        return Bursts.BurstSchedule.listed(List.of(startNanos), settings.get(SIZE), settings.get(SPREAD));
    }
}
