package dev.ratelab.traffic.pattern;

import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.List;

/** A rate that moves from target to target, like k6's ramping arrival rate. */
public final class Ramp extends TrafficPattern {
    public static final Param<List<RampStage>> STAGES = Param.required(
            "stages", RampStage.OF_RATES, "20s to 4/s, 10s to 4/s, 10s to 0/s", "traffic.pattern.rampStagesHelp");

    public Ramp() {
        super("ramp", "traffic.pattern.rampTitle", "traffic.pattern.rampSummary", STAGES, SPACING);
    }

    @Override
    public void check(Settings settings) {
        RampStage.checkLength(settings.get(STAGES));
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        return new RateCurve(0, settings.get(STAGES), false, settings.get(SPACING));
    }
}
