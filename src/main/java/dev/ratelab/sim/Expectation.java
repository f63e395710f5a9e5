package dev.ratelab.sim;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** A bound that a run must keep, such as "legitimate clients lose under 1%". */
public record Expectation(Settings settings) {
    /** A comparison with a value in the metric's own unit, written "under 1%" or "&lt;= 200ms". */
    public record Bound(Comparison comparison, String value) {
        public static final Kind<Bound> KIND =
                new Kind.Text<>(Message.of("sim.fields.underAtMostExactlyAtLeSyntax"), Bound::parse);

        static Bound parse(String typed) {
            String text = typed.strip().toLowerCase(Locale.ROOT);
            for (Comparison comparison : Comparison.values()) {
                for (String prefix : List.of(comparison.words(), comparison.symbol)) {
                    if (text.startsWith(prefix)) {
                        return new Bound(
                                comparison, text.substring(prefix.length()).strip());
                    }
                }
            }
            throw InputException.of("sim.problems.notABound", Words.quote(typed));
        }

        /** Says that a figure keeps this bound: "peak is under 20". */
        public Message about(Message figure) {
            return Message.of(comparison.sentenceKey, figure, value);
        }

        public boolean holds(double actual, ToDoubleFunction<String> unit) {
            double bound = unit.applyAsDouble(value);
            return switch (comparison) {
                case AT_MOST -> actual <= bound;
                case AT_LEAST -> actual >= bound;
                case UNDER -> actual < bound;
                case OVER -> actual > bound;
                case EXACTLY -> actual == bound;
            };
        }

        @Override
        public String toString() {
            return comparison.words() + " " + value;
        }
    }

    /** The longer symbols come first, so that "&lt;=" is not read as "&lt;". */
    public enum Comparison {
        AT_MOST("<=", "sim.metrics.atMost"),
        AT_LEAST(">=", "sim.metrics.atLeast"),
        UNDER("<", "sim.metrics.under"),
        OVER(">", "sim.metrics.over"),
        EXACTLY("=", "sim.metrics.exactly");

        private final String symbol;
        private final String sentenceKey;

        Comparison(String symbol, String sentenceKey) {
            this.symbol = symbol;
            this.sentenceKey = sentenceKey;
        }

        /** How a file writes it. */
        String words() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public static final Param<String> POLICY = Param.optional("policy", Kinds.TEXT, "sim.fields.expectationPolicyHelp");
    public static final Param<Metric> METRIC = Param.required(
            "metric", new Kind.Choice<>(Metric.class), "legitimate-lost", "sim.fields.expectationMetricHelp");
    public static final Param<Bound> IS = Param.required("is", Bound.KIND, "under 1%", "sim.fields.expectationIsHelp");
    public static final Section SECTION = Section.of("sim.fields.expectationNoun", POLICY, METRIC, IS)
            .checkedBy(settings -> InputException.within(
                    IS.name(), () -> settings.get(METRIC).parse(settings.get(IS).value())));

    public Metric metric() {
        return settings.get(METRIC);
    }

    public boolean covers(Policy policy) {
        return settings.find(POLICY).map(policy.name()::equals).orElse(true);
    }

    public boolean holds(double actual) {
        return settings.get(IS).holds(actual, metric()::parse);
    }

    /** For example, "share of legitimate requests never served is under 1%". */
    public Message description() {
        return settings.get(IS).about(metric().title());
    }
}
