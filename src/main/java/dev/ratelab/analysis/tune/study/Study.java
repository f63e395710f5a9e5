package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The settings to try, and the goals to judge them by. A study that could not be answered is refused here, before any work.
 *
 * @param ranges one or two; on the map, the last runs across and the other runs up
 * @param colour what the map shows
 */
public record Study(TunedRule target, List<ParameterRange> ranges, Goals goals, Measure colour) {
    static final int MOST_SETTINGS = 1_000_000;

    public Study {
        if (ranges.isEmpty() || ranges.size() > 2) {
            throw InputException.of("analysis.tune.study.oneOrTwo", ranges.size());
        }
        if (ranges.size() == 2 && ranges.get(0).param().equals(ranges.get(1).param())) {
            throw InputException.of(
                    "analysis.tune.study.variedTwice", ranges.get(0).param().name());
        }
        if (settings(ranges) > MOST_SETTINGS) {
            throw InputException.of("analysis.tune.study.tooManySettings", settings(ranges), MOST_SETTINGS);
        }
        if (!target.enforced()) {
            throw InputException.of(
                    target.policy().activeRules().isEmpty()
                            ? "analysis.tune.study.switchedOff"
                            : "analysis.tune.study.dryRun");
        }
        if (!target.hasBackend()
                && (colour == Measure.BACKEND_P99 || goals.settings().has(Goals.BACKEND_P99))) {
            throw InputException.of("analysis.tune.study.needsBackend");
        }
    }

    /** How many combinations of values the ranges have. */
    public static long settings(List<ParameterRange> ranges) {
        return ranges.stream().mapToLong(range -> range.all().size()).reduce(1, (a, b) -> a * b);
    }

    /** The most settings that the map and the search try together. */
    public long work() {
        return settings(ranges)
                + ranges.stream().mapToLong(range -> range.shown().size()).reduce(1, (a, b) -> a * b);
    }

    public Study withRanges(UnaryOperator<ParameterRange> change) {
        return new Study(target, ranges.stream().map(change).toList(), goals, colour);
    }

    /** The limiter with one value for each range, in their order. It is empty if the values are impossible together. */
    public Optional<Spec<Algorithm>> setting(String... values) {
        Rule rule = target.rule();
        Spec<Algorithm> limiter = rule.limiter();
        Settings settings = limiter.settings();
        for (int i = 0; i < ranges.size(); i++) {
            settings = settings.withText(ranges.get(i).param(), values[i]);
        }
        try {
            // The stages are made only to check that the rule's changes still fit these values.
            return Optional.of(rule.with(limiter.with(settings)).stages().get(0).limiter());
        } catch (InputException impossible) {
            return Optional.empty();
        }
    }

    /** Whether a goal or the map's colour needs this measure. */
    public boolean asksAbout(Measure measure) {
        return colour == measure || goals.measures().contains(measure);
    }

    /** The varied values of a setting, such as "capacity 25, refill 1/s". */
    public String describe(Spec<Algorithm> limiter) {
        return ranges.stream()
                .map(range -> range.param().name() + " " + range.valueIn(limiter))
                .collect(Collectors.joining(", "));
    }

    /** A measure's label or title, with the span that it is measured over if it has one. */
    public Message withSpan(Measure measure, Message name) {
        if (measure != Measure.PEAK && measure != Measure.BACKEND_RATE) {
            return name;
        }
        long spanNanos = measure == Measure.PEAK ? target.scenario().peakSpanNanos() : goals.backendSpanNanos();
        return Message.of("analysis.tune.measures.inSpan", name, Durations.label(spanNanos));
    }

    /** The scenario with this setting. If the study measures peaks, the scenario keeps the span that they were measured over. */
    public Scenario apply(Spec<Algorithm> limiter) {
        Scenario tuned = target.with(limiter).scenario();
        long spanNanos = target.scenario().peakSpanNanos();
        return asksAbout(Measure.PEAK) && tuned.peakSpanNanos() != spanNanos
                ? new Scenario(tuned.settings().with(Scenario.PEAK_SPAN, spanNanos))
                : tuned;
    }
}
