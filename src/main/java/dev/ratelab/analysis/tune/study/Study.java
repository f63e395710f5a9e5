package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Spec;
import dev.ratelab.sim.Scenario;
import java.util.List;

/**
 * A question for the tuner. One that could not be answered is refused here, before any work.
 *
 * @param ranges one or two; on the map, the last runs across and any other runs up
 * @param colour what the map shows
 */
public record Study(TunedRule target, List<ParameterRange> ranges, Goals goals, Measure colour) {
    public Study {
        if (ranges.isEmpty() || ranges.size() > 2) {
            throw new InputException("vary one or two parameters, not " + ranges.size());
        }
        if (ranges.size() == 2 && ranges.get(0).param().equals(ranges.get(1).param())) {
            throw new InputException(ranges.get(0).param().name() + " is varied twice");
        }
        if (settings(ranges) > RangeParser.MOST_SETTINGS) {
            throw new InputException("the ranges make " + Numbers.grouped(settings(ranges))
                    + " settings, past the limit of " + Numbers.grouped(RangeParser.MOST_SETTINGS)
                    + "; narrow one, or list the values to try");
        }
        if (target.policy().activeRules().isEmpty() || target.rule().dryRun()) {
            throw new InputException((target.rule().dryRun() ? "the rule is a dry run" : "the policy is switched off")
                    + ", so its settings change nothing; enforce it to tune it");
        }
        boolean backend = target.scenario().settings().has(Scenario.BACKEND);
        if (!backend && (colour == Measure.BACKEND_P99 || goals.settings().has(Goals.BACKEND_P99))) {
            throw new InputException("the backend's p99 needs a scenario with a backend");
        }
    }

    /** The most settings that the map and the search try. */
    public long work() {
        return settings(ranges)
                + ranges.stream().mapToLong(range -> range.shown().size()).reduce(1, (a, b) -> a * b);
    }

    public static long settings(List<ParameterRange> ranges) {
        return ranges.stream().mapToLong(range -> range.all().size()).reduce(1, (a, b) -> a * b);
    }

    /** Whether a goal or the map's colour needs this measure. */
    public boolean asksAbout(Measure measure) {
        return colour == measure || goals.measures().contains(measure);
    }

    public boolean goalsAreTimed() {
        return goals.measures().stream().anyMatch(Measure::timed);
    }

    public String describe(Spec<Algorithm> limiter) {
        return ParameterRange.describe(ranges, limiter);
    }

    /** A measure's label, with the span that it is taken over. */
    public String label(Measure measure) {
        if (measure == Measure.PEAK || measure == Measure.BACKEND_RATE) {
            long spanNanos = measure == Measure.PEAK ? target.scenario().peakSpanNanos() : goals.backendSpanNanos();
            return measure.label() + " in " + Durations.label(spanNanos);
        }
        return measure.label();
    }

    /** The scenario with this setting. If peaks matter here, it keeps the span that they were measured over. */
    public Scenario apply(Spec<Algorithm> limiter) {
        Scenario tuned = target.with(limiter);
        long spanNanos = target.scenario().peakSpanNanos();
        return asksAbout(Measure.PEAK) && tuned.peakSpanNanos() != spanNanos
                ? new Scenario(tuned.settings().with(Scenario.PEAK_SPAN, spanNanos))
                : tuned;
    }
}
