package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A parameter that is varied, and its values in ascending order, as they would be typed.
 *
 * @param all those that the search for the optimum covers
 * @param shown those that have a row or column on the map
 * @param round those that people would deploy
 * @param usual whether the range is the usual one and not the user's, so that the tuner may widen it
 */
public record ParameterRange(Param<?> param, List<String> all, List<String> shown, List<String> round, boolean usual) {
    /** Only the values on the map, and the round ones. */
    public ParameterRange coarse() {
        return new ParameterRange(
                param, sorted(param, Stream.concat(shown.stream(), round.stream())), shown, round, usual);
    }

    public ParameterRange rounded() {
        return new ParameterRange(param, round, shown, round, usual);
    }

    static List<String> sorted(Param<?> param, Stream<String> values) {
        Map<Double, String> bySize = new TreeMap<>();
        values.forEach(text -> bySize.putIfAbsent(size(param, text), text));
        return List.copyOf(bySize.values());
    }

    /** A number that orders a parameter's values. A rate is per nanosecond. */
    public static double size(Param<?> param, String text) {
        Object value = param.kind().parse(text);
        if (value instanceof Rate rate) {
            return rate.perNano();
        }
        if (value instanceof Enum<?> choice) {
            return choice.ordinal();
        }
        return value instanceof Number number ? number.doubleValue() : value.equals(true) ? 1 : 0;
    }

    /** Where a value lies among the shown ones, as an index with a fraction. Outside them it is below 0 or past the last. */
    public double position(String text) {
        double size = size(param, text);
        double below = size(param, shown.get(0));
        if (size <= below) {
            return size == below ? 0 : -1;
        }
        for (int i = 1; i < shown.size(); i++) {
            double above = size(param, shown.get(i));
            if (size <= above) {
                return i - (above - size) / (above - below);
            }
            below = above;
        }
        return shown.size();
    }

    /** "1..500", or "10, 20" for a short list. */
    public String range() {
        return all.size() <= 3 ? String.join(",", all) : all.get(0) + ".." + all.get(all.size() - 1);
    }

    /** The limiter with each range at the value of the same index, unless those values are impossible together. */
    public static Optional<Spec<Algorithm>> set(
            Spec<Algorithm> limiter, List<ParameterRange> ranges, String... values) {
        Settings settings = limiter.settings();
        for (int i = 0; i < ranges.size(); i++) {
            settings = settings.withText(ranges.get(i).param(), values[i]);
        }
        try {
            return Optional.of(limiter.with(settings));
        } catch (InputException impossible) {
            return Optional.empty();
        }
    }

    /** "capacity 25, refill 1/s". */
    public static String describe(List<ParameterRange> ranges, Spec<Algorithm> limiter) {
        return ranges.stream()
                .map(range -> range.param().name() + " " + limiter.settings().text(range.param()))
                .collect(Collectors.joining(", "));
    }
}
