package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.study.DefaultRanges;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One algorithm of a comparison. It takes the tuned rule's place in the policy, and is tuned to the same goals. A
 * setting's <em>exposure</em> is the abuse that it admits or, if no source is abusive, its allowance.
 *
 * @param frontier the Pareto frontier of losses and exposure, from the fewest losses up
 */
public record TunedAlgorithm(Study study, Optional<Trial> optimum, List<Trial> frontier, boolean hasAbuse) {
    private static final int STEPS = 24;

    /** About how many settings {@link #of} tries. */
    public static final int WORK = 2 * STEPS * STEPS;

    /** The rule's own algorithm, and then the common ones that can take its place. */
    public static List<Algorithm> defaults(TunedRule target) {
        Stream<Algorithm> common =
                Stream.of(new TokenBucket(), new FixedWindow(), new SlidingLog(), new SlidingCounter());
        boolean refunds = target.rule().refund() != Rule.Refund.NONE;
        return Stream.concat(Stream.of(target.limiter().type()), common.filter(each -> !refunds || each.canRefund()))
                .distinct()
                .toList();
    }

    public static List<TunedAlgorithm> all(Study study, List<Algorithm> types, Traffic traffic, Progress progress) {
        return types.stream().map(type -> of(study, type, traffic, progress)).toList();
    }

    static TunedAlgorithm of(Study asked, Algorithm algorithm, Traffic traffic, Progress progress) {
        TunedRule old = asked.target();
        boolean own = algorithm.equals(old.limiter().type());
        InputException.check(own || !old.limiterChanges(), "analysis.tune.study.compareChanges");
        Spec<Algorithm> limiter = own ? old.limiter() : DefaultRanges.similarTo(old.rule(), algorithm);
        // The default peak span follows the limiter, but all algorithms must be measured over the same one.
        Scenario given = old.scenario();
        Scenario scenario = new Scenario(given.settings().with(Scenario.PEAK_SPAN, given.peakSpanNanos()));
        TunedRule target = new TunedRule(scenario, old.policyIndex(), old.ruleIndex()).with(limiter);
        Study study = new Study(target, DefaultRanges.all(limiter, STEPS), asked.goals(), Measure.LEGITIMATE_REJECTED);
        Tuner tuner = new Tuner(study, traffic, progress);
        Optional<Trial> optimum = tuner.optimum();
        boolean hasAbuse = tuner.forGoals.profile().hasAbuse();
        TunedAlgorithm tuned = new TunedAlgorithm(tuner.grid().study(), optimum, List.of(), hasAbuse);
        // A cell that misses the goals may not have been run at every phase of the clock.
        Stream<Trial> measured = tuned.frontierOf(tuner.fill(() -> {}).trials()).stream()
                .map(each -> target.followsClock() ? tuner.trial(each.limiter(), tuner.cancellation) : each);
        return new TunedAlgorithm(tuned.study, optimum, tuned.frontierOf(measured), hasAbuse);
    }

    private List<Trial> frontierOf(Stream<Trial> trials) {
        Comparator<Trial> order =
                Comparator.comparingDouble(TunedAlgorithm::lost).thenComparingDouble(this::exposure);
        List<Trial> kept = new ArrayList<>();
        for (Trial trial : Stream.concat(trials, optimum.stream()).sorted(order).toList()) {
            if (!trial.locksOut() && (kept.isEmpty() || exposure(trial) < exposure(kept.get(kept.size() - 1)))) {
                kept.add(trial);
            }
        }
        return kept;
    }

    public Algorithm algorithm() {
        return study.target().limiter().type();
    }

    public static double lost(Trial trial) {
        return trial.value(Measure.LEGITIMATE_REJECTED);
    }

    public double exposure(Trial trial) {
        return hasAbuse ? trial.value(Measure.ABUSE_ADMITTED) : study.goals().allowance(trial.limiter());
    }

    public Message exposureLabel() {
        String horizon = Durations.label(study.goals().settings().get(Goals.HORIZON));
        return hasAbuse ? Measure.ABUSE_ADMITTED.label() : Message.of("analysis.tune.measures.allowance", horizon);
    }

    /** A trial's exposure, which may be a range. */
    public Message describeExposure(Trial trial) {
        return hasAbuse ? trial.format(Measure.ABUSE_ADMITTED) : Message.verbatim(formatExposure(exposure(trial)));
    }

    public String formatExposure(double exposure) {
        return hasAbuse ? Measure.ABUSE_ADMITTED.format(exposure) : Numbers.compact(exposure);
    }
}
