package dev.ratelab.analysis.tune.study;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Turns a typed range or list into the values to search, to show and to round to. */
public final class RangeParser {

    public static final int MOST_STEPS = 256;

    /** A range of rates or durations is searched in whole steps if their number lies between these two. */
    private static final int FEWEST_WHOLE = 8;

    private static final int MOST_WHOLE = 1000;

    /** On the map, a round value wins unless another is better placed by this logarithm of a ratio. */
    private static final double ROUND_BONUS = 0.1;

    private static final Set<Class<?>> NUMERIC_KINDS =
            Set.of(Kind.Count.class, Kind.Decimal.class, Kind.Share.class, Kind.Duration.class, Kind.RequestRate.class);

    private RangeParser() {}

    /** Reads a range with two dots, such as "1..500", or a list with commas. */
    public static ParameterRange parse(Param<?> param, String text, int steps) {
        Kind<?> kind = param.kind();
        boolean isText = kind instanceof Kind.Text || kind instanceof Kind.ListOf;
        InputException.check(!isText, "analysis.tune.study.cannotVary");
        if (!text.contains("..")) {
            return parseList(param, text);
        }
        String[] ends = text.split("\\.\\.", -1);
        boolean twoEnds = ends.length == 2 && !ends[0].isBlank() && !ends[1].isBlank();
        InputException.check(twoEnds, "analysis.tune.study.notARange", Words.quote(text));
        InputException.check(numeric(param), "analysis.tune.study.listChoices", choices(param));
        boolean ascending = ParameterRange.size(param, ends[0]) <= ParameterRange.size(param, ends[1]);
        InputException.check(ascending, "analysis.tune.study.reversed", text.strip(), ends[1].strip(), ends[0].strip());
        return between(param, scale(kind.parse(ends[0]), kind.parse(ends[1]), param), steps);
    }

    private static ParameterRange parseList(Param<?> param, String text) {
        Stream<String> items = Stream.of(text.split("[,;]", -1)).filter(each -> !each.isBlank());
        List<String> values = ParameterRange.sorted(param, items.map(each -> tidy(param, each)));
        InputException.check(!values.isEmpty(), "analysis.tune.study.emptyRange");
        InputException.check(values.size() <= MOST_STEPS, "analysis.tune.study.listTooLong", MOST_STEPS);
        return new ParameterRange(param, values, values, values, false);
    }

    private static String tidy(Param<?> param, String text) {
        return Settings.NONE.withText(param, text).text(param);
    }

    public static boolean numeric(Param<?> param) {
        return NUMERIC_KINDS.contains(param.kind().getClass());
    }

    static String choices(Param<?> param) {
        return param.kind() instanceof Kind.Choice<?> choice ? String.join(",", choice.names()) : "false,true";
    }

    /** A range as plain numbers, and the unit to write after each. */
    private record Scale(BigDecimal least, BigDecimal most, String unit) {}

    private static Scale scale(Object least, Object most, Param<?> param) {
        if (least instanceof Rate slow && most instanceof Rate fast) {
            long periodNanos = Math.max(slow.periodNanos(), fast.periodNanos());
            Function<Rate, BigDecimal> count = rate -> rate.count()
                    .multiply(BigDecimal.valueOf(periodNanos))
                    .divide(BigDecimal.valueOf(rate.periodNanos()), 6, RoundingMode.HALF_EVEN);
            return new Scale(count.apply(slow), count.apply(fast), "/" + Durations.format(periodNanos));
        }
        BigDecimal low = new BigDecimal(least.toString());
        BigDecimal high = new BigDecimal(most.toString());
        if (param.kind() instanceof Kind.Share) {
            return new Scale(low.movePointRight(2), high.movePointRight(2), "%");
        }
        if (!(param.kind() instanceof Kind.Duration)) {
            return new Scale(low, high, "");
        }
        long commonNanos = low.toBigInteger().gcd(high.toBigInteger()).longValue();
        Stream<String> units = Stream.of("d", "h", "m", "s", "ms", "us", "ns");
        Predicate<String> fits = each -> commonNanos % Durations.parse("1" + each) == 0;
        String unit = units.filter(fits).findFirst().orElseThrow();
        BigDecimal nanos = BigDecimal.valueOf(Durations.parse("1" + unit));
        return new Scale(low.divide(nanos), high.divide(nanos), unit);
    }

    private static ParameterRange between(Param<?> param, Scale scale, int steps) {
        boolean counts = param.kind() instanceof Kind.Count;
        BigDecimal least = scale.least();
        BigDecimal width = scale.most().subtract(least);
        long size = width.longValue() + 1;
        boolean tooMany = counts && width.longValue() >= Study.MOST_SETTINGS;
        InputException.check(!tooMany, "analysis.tune.study.tooManyValues", size, Study.MOST_SETTINGS);
        boolean fewSteps = width.doubleValue() >= FEWEST_WHOLE && width.doubleValue() <= MOST_WHOLE;
        boolean whole = counts || (isWhole(least) && isWhole(width) && fewSteps);
        // Round values are spaced by ratio, so a range from zero needs a lowest one above zero.
        BigDecimal aboveZero = whole ? BigDecimal.ONE : scale.most().movePointLeft(3);
        BigDecimal floor = least.signum() > 0 ? least : aboveZero;
        Function<Stream<BigDecimal>, Stream<String>> typed = numbers -> numbers.filter(each -> !whole || isWhole(each))
                .flatMap(number -> ifValid(param, Numbers.plain(number) + scale.unit()));
        List<String> ends = typed.apply(Stream.of(least, scale.most())).toList();
        Stream<BigDecimal> zero = least.signum() == 0 ? Stream.of(least) : Stream.empty();
        Stream<BigDecimal> roundNumbers = Stream.concat(zero, RoundNumbers.round(floor, scale.most()));
        List<String> round = param.kind() instanceof Kind.Duration
                ? RoundNumbers.durations((double) Durations.parse(ends.get(0)), (double) Durations.parse(ends.get(1)))
                : typed.apply(roundNumbers).toList();
        Stream<String> twoFigures = typed.apply(RoundNumbers.twoFigures(floor, scale.most()));
        List<String> fine =
                ParameterRange.sorted(param, Stream.concat(Stream.concat(ends.stream(), round.stream()), twoFigures));
        List<String> all = fine;
        if (counts) {
            long first = least.longValue();
            all = LongStream.range(first, first + size).mapToObj(Long::toString).toList();
        } else if (whole) {
            Stream<String> everyStep =
                    typed.apply(Stream.iterate(least, BigDecimal.ONE::add).limit(size));
            all = ParameterRange.sorted(param, Stream.concat(round.stream(), everyStep));
        }
        List<String> shown = sample(param, fine.size() >= steps || all.size() > MOST_WHOLE ? fine : all, round, steps);
        return new ParameterRange(param, all, shown, round, false);
    }

    private static boolean isWhole(BigDecimal number) {
        return number.stripTrailingZeros().scale() <= 0;
    }

    private static Stream<String> ifValid(Param<?> param, String text) {
        try {
            return Stream.of(tidy(param, text));
        } catch (InputException tooFine) {
            return Stream.empty();
        }
    }

    /**
     * Chooses the values for the map: both ends, the round values if they fit, and then repeatedly the value in the
     * middle of the widest gap. Gaps are measured by ratio.
     */
    private static List<String> sample(Param<?> param, List<String> values, List<String> round, int steps) {
        double[] logs = new double[values.size()];
        Arrays.setAll(logs, i -> Math.log(ParameterRange.size(param, values.get(i))));
        NavigableSet<Integer> chosen = new TreeSet<>(List.of(0, values.size() - 1));
        if (round.size() + 2 <= steps) {
            round.stream().map(values::indexOf).filter(i -> i >= 0).forEach(chosen::add);
        }
        ToDoubleFunction<Integer> merit = i -> {
            double below = logs[i] - logs[Objects.requireNonNull(chosen.lower(i))];
            double above = logs[Objects.requireNonNull(chosen.higher(i))] - logs[i];
            return Math.min(below, above) + (round.contains(values.get(i)) ? ROUND_BONUS : 0);
        };
        while (chosen.size() < Math.min(steps, values.size())) {
            Stream<Integer> left = IntStream.range(0, values.size()).boxed().filter(i -> !chosen.contains(i));
            chosen.add(left.max(Comparator.comparingDouble(merit)).orElseThrow());
        }
        return chosen.stream().map(values::get).toList();
    }
}
