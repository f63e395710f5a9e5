package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a user asks the tuner. The command line and the window both make their {@link Study} from one of these, so the
 * same question gets the same answer in both.
 *
 * @param varied the parameters to vary; if there are none, the limiter's main two are varied
 * @param steps the most rows and columns on the map
 * @param colour what the map shows; by default, the measure of the first goal
 */
public record TuningQuery(List<Varied> varied, int steps, Goals goals, Optional<Measure> colour) {
    public static final int DEFAULT_STEPS = 64;

    /** The name of a parameter, and its range or list as it was typed. Without one, it gets its default range. */
    public record Varied(String name, Optional<String> range) {
        /** Reads "capacity=1..500", "refill=1/s,2/s,5/s", or a name alone. */
        public static Varied parse(String text) {
            String[] parts = text.split("=", 2);
            return new Varied(parts[0].strip(), Stream.of(parts).skip(1).findFirst());
        }

        public ParameterRange of(Spec<Algorithm> limiter, int steps) {
            List<Param<?>> params = limiter.type().params();
            List<String> names = params.stream().map(Param::name).toList();
            Message kind =
                    Message.of("analysis.tune.study.parameterOf", limiter.type().type());
            Param<?> param = params.stream()
                    .filter(each -> each.name().equalsIgnoreCase(name))
                    .findFirst()
                    .orElseThrow(() -> Words.unknown(kind, name, names));
            return InputException.within(
                    param.name(),
                    () -> range.map(text -> RangeParser.parse(param, text, steps))
                            .orElseGet(() -> DefaultRanges.of(limiter, param, steps)));
        }
    }

    public Study study(TunedRule target) {
        List<ParameterRange> ranges = varied.isEmpty()
                ? DefaultRanges.all(target.limiter(), steps)
                : varied.stream().map(each -> each.of(target.limiter(), steps)).toList();
        if (Study.settings(ranges) > Study.MOST_SETTINGS) {
            // The user did not choose the size of a default range, so it is thinned out and not refused.
            UnaryOperator<ParameterRange> thinOut = range -> range.isDefault() ? range.coarse() : range;
            ranges = ranges.stream().map(thinOut).toList();
        }
        Goals effective = goals.orDefault();
        Measure shown = colour.orElse(effective.measures().get(0));
        return new Study(target, ranges, effective, shown);
    }
}
