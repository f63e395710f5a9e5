package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Spec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A parameter that is varied, and its values. Each list is in ascending order, and has values as they would be typed.
 *
 * @param all the values that the search for the optimum covers
 * @param shown the values that have a row or a column on the map
 * @param round the values that people would deploy
 * @param isDefault whether the tuner chose the range, and so may widen it or thin it out
 */
public record ParameterRange(
        Param<?> param, List<String> all, List<String> shown, List<String> round, boolean isDefault) {
    /** This parameter's value in a limiter, as it would be typed. */
    public String valueIn(Spec<Algorithm> limiter) {
        return limiter.settings().text(param);
    }

    /** The same range with only the values on the map and the round ones. */
    public ParameterRange coarse() {
        List<String> few = sorted(param, Stream.concat(shown.stream(), round.stream()));
        return new ParameterRange(param, few, shown, round, isDefault);
    }

    public ParameterRange rounded() {
        return new ParameterRange(param, round, shown, round, isDefault);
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

    /** Where a value lies among the shown ones, as an index with a fraction. It is outside the list if the value is. */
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

    /** For example, "1..500", or "10,20" for a short list. */
    public String describe() {
        return all.size() <= 3 ? String.join(",", all) : all.get(0) + ".." + all.get(all.size() - 1);
    }
}
