package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/** Random arrivals whose rate follows a cosine. */
public final class Daily extends TrafficPattern {
    static final Param<Double> SWING = Param.required("swing", Kinds.SHARE, "80%", "traffic.pattern.dailySwingHelp");
    public static final Param<Long> PERIOD = Param.withDefault(
            "period", new Kind.Duration(Durations.MILLISECOND), Durations.DAY, "traffic.pattern.dailyPeriodHelp");
    static final Param<Long> PEAK_AT = Param.optional("peakAt", Kinds.DURATION, "traffic.pattern.dailyPeakAtHelp");
    private static final int PIECES = 96;

    public Daily() {
        super("daily", "traffic.pattern.dailyTitle", "traffic.pattern.dailySummary", RATE, SWING, PERIOD, PEAK_AT);
    }

    @Override
    public Settings starter() {
        return super.starter().with(PERIOD, Durations.MINUTE);
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        long periodNanos = settings.get(PERIOD);
        double peak = (double) settings.find(PEAK_AT).orElse(periodNanos / 2) / periodNanos;
        IntToDoubleFunction rate = piece -> settings.get(RATE).perNano()
                * (1 + settings.get(SWING) * StrictMath.cos(2 * Math.PI * ((double) piece / PIECES - peak)));
        List<RampStage> stages = new ArrayList<>();
        for (int piece = 1; piece <= PIECES; piece++) {
            long startNanos = ExactMath.mulDiv(periodNanos, piece - 1L, PIECES);
            long endNanos = ExactMath.mulDiv(periodNanos, piece, PIECES);
            stages.add(new RampStage(endNanos - startNanos, rate.applyAsDouble(piece), ""));
        }
        return new RateCurve(rate.applyAsDouble(0), stages, true, Spacing.RANDOM);
    }
}
