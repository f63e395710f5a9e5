package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.List;

/** Many requests together, at listed instants or periodically. */
public final class Bursts extends TrafficPattern {
    public static final Param<Long> SIZE = Param.required(
            "size", new Kind.Count(1, InputLimits.GENERATED_REQUESTS), "20", "traffic.pattern.burstsSizeHelp");
    public static final Param<List<Long>> AT =
            Param.optional("at", new Kind.ListOf<>(Kinds.DURATION), "traffic.pattern.burstsAtHelp");
    public static final Param<Long> EVERY =
            Param.optional("every", Kinds.POSITIVE_DURATION, "traffic.pattern.burstsEveryHelp");
    public static final Param<Long> SPREAD =
            Param.withDefault("spread", Kinds.DURATION, 0L, "traffic.pattern.burstsSpreadHelp");

    public Bursts() {
        super("bursts", "traffic.pattern.burstsTitle", "traffic.pattern.burstsSummary", SIZE, AT, EVERY, SPREAD);
    }

    @Override
    public Settings starter() {
        return super.starter().with(AT, List.of(5 * Durations.SECOND));
    }

    @Override
    public void check(Settings settings) {
        List<Long> at = settings.find(AT).orElse(List.of()).stream().sorted().toList();
        InputException.check(!at.isEmpty() || settings.has(EVERY), "traffic.pattern.burstsNeedTimes");
        InputException.check(at.size() <= 1 || !settings.has(EVERY), "traffic.pattern.oneFirstBurst");
        long gapNanos = settings.find(EVERY).orElse(Durations.NEVER);
        for (int i = 1; i < at.size(); i++) {
            gapNanos = Math.min(gapNanos, at.get(i) - at.get(i - 1));
        }
        if (settings.get(SPREAD) > gapNanos) {
            throw InputException.of("traffic.pattern.burstsOverlap", Durations.label(gapNanos));
        }
    }

    @Override
    public Arrivals arrivals(Settings settings) {
        if (!settings.has(EVERY)) {
            return BurstSchedule.listed(settings.get(AT), settings.get(SIZE), settings.get(SPREAD));
        }
        long firstNanos = settings.find(AT).map(at -> at.get(0)).orElse(0L);
        long everyNanos = settings.get(EVERY);
        return new BurstSchedule(
                settings.get(SIZE),
                settings.get(SPREAD),
                n -> ExactMath.plus(firstNanos, ExactMath.mulDiv(n, everyNanos, 1)),
                until -> ExactMath.mulDivUp(Math.max(0, until - firstNanos), 1, everyNanos),
                Durations.NEVER);
    }
}
