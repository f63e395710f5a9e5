package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import java.util.List;

/** A rate that moves from target to target, like k6's ramping arrival rate. */
public record Ramp() implements TrafficPattern {
    public static final Param<List<Stage>> STAGES = Param.required(
            "stages",
            Stage.OF_RATES,
            "20s to 4/s, 10s to 4/s, 10s to 0/s",
            "Each stage moves in a straight line to its rate, starting from zero. A stage of 0s jumps.");

    @Override
    public String type() {
        return "ramp";
    }

    @Override
    public String title() {
        return "Ramp";
    }

    @Override
    public String summary() {
        return "A rate that climbs and falls in stages.";
    }

    @Override
    public List<Param<?>> params() {
        return List.of(STAGES, SPACING);
    }

    @Override
    public void check(Settings settings) {
        Stage.checkLength(settings.get(STAGES));
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        return new Curve(0, settings.get(STAGES), false, settings.get(SPACING));
    }
}
