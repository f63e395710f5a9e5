package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.study.DefaultRanges;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.RoundNumbers;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One algorithm tuned to the same goals as the others, in the same place in the policy.
 *
 * @param frontier the settings that no other beats on both losses and exposure, from the fewest losses up
 * @param abuse whether exposure is the abuse admitted; if none is marked, it is the setting's allowance
 */
public record TunedAlgorithm(Study study, Optional<Trial> best, List<Trial> frontier, boolean abuse) {
    private static final int STEPS = 24;
    private static final List<Algorithm> USUAL =
            List.of(new TokenBucket(), new FixedWindow(), new SlidingLog(), new SlidingCounter());

    /** The target's own algorithm, then the usual ones that can take its place. */
    public static List<Algorithm> usual(TunedRule target) {
        boolean refunds = target.rule().refund() != Rule.Refund.NONE;
        return Stream.concat(Stream.of(target.limiter().type()), refunds ? Stream.empty() : USUAL.stream())
                .distinct()
                .toList();
    }

    public static TunedAlgorithm of(
            TunedRule target, Algorithm algorithm, Goals goals, Traffic traffic, Progress progress) {
        Spec<Algorithm> limiter =
                algorithm.equals(target.limiter().type()) ? target.limiter() : like(target.rule(), algorithm);
        TunedRule replaced = new TunedRule(
                target.with(limiter)
                        .change(
                                Scenario.ROOT,
                                own -> own.with(
                                        Scenario.PEAK_SPAN, target.scenario().peakSpanNanos())),
                target.policyIndex(),
                target.ruleIndex());
        Study study = new Study(replaced, DefaultRanges.all(limiter, STEPS), goals, Measure.LEGITIMATE_REJECTED);
        Tuner tuner = new Tuner(study, traffic, progress);
        TunedAlgorithm rival = new TunedAlgorithm(tuner.grid().study(), tuner.best(), List.of(), tuner.measuresAbuse());
        // A cell that misses the goals may not have been tried at every phase.
        Stream<Trial> inFull =
                rival.frontierOf(Stream.concat(tuner.fill(() -> {}).trials(), rival.best.stream())).stream()
                        .map(trial -> replaced.followsClock()
                                ? tuner.trial(trial.limiter(), unused -> progress.advanced(0))
                                : trial);
        return new TunedAlgorithm(
                rival.study, rival.best, rival.frontierOf(Stream.concat(inFull, rival.best.stream())), rival.abuse);
    }

    private List<Trial> frontierOf(Stream<Trial> trials) {
        List<Trial> kept = new ArrayList<>();
        trials.filter(trial -> !trial.locksOut())
                .sorted(Comparator.comparingDouble(TunedAlgorithm::lost).thenComparingDouble(this::exposure))
                .forEachOrdered(trial -> {
                    if (kept.isEmpty() || exposure(trial) < exposure(kept.get(kept.size() - 1))) {
                        kept.add(trial);
                    }
                });
        return kept;
    }

    /** About how many settings {@link #of} tries. */
    public static int work() {
        return 2 * STEPS * STEPS;
    }

    /** Another algorithm with about the rule's burst and rate, around which its usual ranges lie. */
    private static Spec<Algorithm> like(Rule rule, Algorithm algorithm) {
        Spec<Algorithm> starter = Spec.starter(algorithm);
        Rate rate = rule.stated().orElse(Rate.of(10 * rule.gauge().full(), Durations.SECOND));
        Settings settings = starter.settings();
        for (Param<?> param : DefaultRanges.params(starter)) {
            long count = rate.limitIn(rate.periodNanos());
            String text;
            if (param.kind() instanceof Kind.Count bounds) {
                text = Long.toString(
                        Math.min(bounds.max(), Math.max(count, rule.gauge().full())));
            } else if (param.kind() instanceof Kind.Speed speed) {
                text = speed.whole() ? (long) Math.ceil(rate.perNano() * Durations.MINUTE) + "/m" : rate.toString();
            } else if (param.kind() instanceof Kind.Span) {
                text = Durations.format(rate.periodNanos());
            } else if (param.kind() instanceof Kind.Decimal) {
                text = Numbers.plain(RoundNumbers.above(rate.perNano() * Durations.SECOND));
            } else {
                text = settings.text(param);
            }
            settings = settings.withText(param, text);
        }
        return starter.with(settings);
    }

    public String title() {
        return study.target().limiter().type().title().text();
    }

    public static double lost(Trial trial) {
        return trial.value(Measure.LEGITIMATE_REJECTED);
    }

    public double exposure(Trial trial) {
        return abuse ? trial.value(Measure.ABUSE_ADMITTED) : study.goals().allowance(trial.limiter());
    }

    public String exposureLabel() {
        return abuse
                ? Measure.ABUSE_ADMITTED.label()
                : "allowance in " + Durations.label(study.goals().settings().get(Goals.HORIZON));
    }

    /** A trial's exposure, as a range where it is one. */
    public String describeExposure(Trial trial) {
        return abuse ? trial.format(Measure.ABUSE_ADMITTED) : formatExposure(exposure(trial));
    }

    public String formatExposure(double exposure) {
        return abuse ? Measure.ABUSE_ADMITTED.format(exposure) : Numbers.compact(exposure);
    }
}
