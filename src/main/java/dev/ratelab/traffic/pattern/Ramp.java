package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** A rate that moves from target to target, like k6's ramping arrival rate. */
public final class Ramp extends TrafficPattern {
    public static final Param<List<Stage>> STAGES = Param.required(
            "stages",
            Stage.OF_RATES,
            "20s to 4/s, 10s to 4/s, 10s to 0/s", "traffic.pattern.fields.rampStagesHelp");

    public Ramp() {
        super("ramp", "traffic.pattern.fields.rampTitle", "traffic.pattern.fields.rampSummary", STAGES, SPACING);
    }

    @Override
    public void check(Settings settings) {
        Stage.checkLength(settings.get(STAGES));
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        return new RateCurve(0, settings.get(STAGES), false, settings.get(SPACING));
    }
}
