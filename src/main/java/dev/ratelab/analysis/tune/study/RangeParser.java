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
import java.util.AbstractList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns a typed range or list into the values to search, to show and to round to. */
public final class RangeParser {

    public static final int MOST_STEPS = 256;

    /** A range of rates or durations is searched in whole steps if their number lies between these two. */
    private static final int FEWEST_WHOLE = 8;

    private static final int MOST_WHOLE = 1000;

    /**
     * When values are chosen for the map, a round one wins unless another is better placed by this logarithm of a
     * ratio.
     */
    private static final double ROUND_BONUS = 0.1;

    private RangeParser() {}

    /** Reads a range with two dots, such as "1..500", or a list with commas. */
    public static ParameterRange parse(Param<?> param, String text, int steps) {
        if (param.kind() instanceof Kind.Text || param.kind() instanceof Kind.ListOf) {
            throw InputException.of("analysis.tune.study.cannotVary");
        }
        if (!text.contains("..")) {
            return parseList(param, text);
        }
        String[] ends = text.split("\\.\\.", -1);
        if (ends.length != 2 || ends[0].isBlank() || ends[1].isBlank()) {
            throw InputException.of("analysis.tune.study.notARange", Words.quote(text));
        }
        if (!numeric(param)) {
            throw InputException.of("analysis.tune.study.listChoices", choices(param));
        }
        if (ParameterRange.size(param, ends[0]) > ParameterRange.size(param, ends[1])) {
            throw InputException.of("analysis.tune.study.reversed", text.strip(), ends[1].strip(), ends[0].strip());
        }
        return between(param, scale(param.kind().parse(ends[0]), param.kind().parse(ends[1]), param), steps);
    }

    private static ParameterRange parseList(Param<?> param, String text) {
        Stream<String> items = Stream.of(text.split("[,;]", -1)).filter(each -> !each.isBlank());
        List<String> values = ParameterRange.sorted(param, items.map(each -> tidy(param, each)));
        if (values.isEmpty()) {
            throw InputException.of("analysis.tune.study.emptyRange");
        }
        if (values.size() > MOST_STEPS) {
            throw InputException.of("analysis.tune.study.listTooLong", MOST_STEPS);
        }
        return new ParameterRange(param, values, values, values, false);
    }

    private static String tidy(Param<?> param, String text) {
        return Settings.NONE.withText(param, text).text(param);
    }

    public static boolean numeric(Param<?> param) {
        Kind<?> kind = param.kind();
        return kind instanceof Kind.Count
                || kind instanceof Kind.Decimal
                || kind instanceof Kind.Share
                || kind instanceof Kind.Duration
                || kind instanceof Kind.RequestRate;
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
        String unit = Stream.of("d", "h", "m", "s", "ms", "us")
                .filter(each -> low.longValue() % Durations.parse("1" + each) == 0
                        && high.longValue() % Durations.parse("1" + each) == 0)
                .findFirst()
                .orElse("ns");
        long nanos = Durations.parse("1" + unit);
        return new Scale(
                BigDecimal.valueOf(low.longValue() / nanos), BigDecimal.valueOf(high.longValue() / nanos), unit);
    }

    private static ParameterRange between(Param<?> param, Scale scale, int steps) {
        boolean counts = param.kind() instanceof Kind.Count;
        BigDecimal width = scale.most().subtract(scale.least());
        if (counts && width.longValue() >= Study.MOST_SETTINGS) {
            throw InputException.of("analysis.tune.study.tooManyValues", width.longValue() + 1, Study.MOST_SETTINGS);
        }
        boolean wholeEnds = scale.least().stripTrailingZeros().scale() <= 0
                && width.stripTrailingZeros().scale() <= 0;
        boolean whole =
                counts || (wholeEnds && width.doubleValue() >= FEWEST_WHOLE && width.doubleValue() <= MOST_WHOLE);
        // Round values are spaced by ratio, so a range from zero needs a lowest one above zero.
        BigDecimal floor = scale.least().signum() > 0
                ? scale.least()
                : whole ? BigDecimal.ONE : scale.most().movePointLeft(3);
        Function<Stream<BigDecimal>, Stream<String>> typed = numbers -> numbers.filter(
                        number -> !whole || number.stripTrailingZeros().scale() <= 0)
                .flatMap(number -> ifValid(param, Numbers.plain(number) + scale.unit()));
        List<String> ends = typed.apply(Stream.of(scale.least(), scale.most())).toList();
        Stream<BigDecimal> zero = Stream.of(scale.least()).filter(least -> least.signum() == 0);
        List<String> round = param.kind() instanceof Kind.Duration
                ? RoundNumbers.durations(
                        ParameterRange.size(param, ends.get(0)), ParameterRange.size(param, ends.get(1)))
                : typed.apply(Stream.concat(zero, RoundNumbers.round(floor, scale.most())))
                        .toList();
        Stream<String> twoFigures = typed.apply(RoundNumbers.twoFigures(floor, scale.most()));
        List<String> fine =
                ParameterRange.sorted(param, Stream.concat(Stream.concat(ends.stream(), round.stream()), twoFigures));
        List<String> all = fine;
        if (whole) {
            Stream<BigDecimal> everyStep =
                    Stream.iterate(scale.least(), BigDecimal.ONE::add).limit(width.intValue() + 1L);
            all = counts
                    ? consecutive(scale.least().longValue(), width.intValue() + 1)
                    : ParameterRange.sorted(param, Stream.concat(round.stream(), typed.apply(everyStep)));
        }
        List<String> shown = sample(param, fine.size() >= steps || all.size() > MOST_WHOLE ? fine : all, round, steps);
        return new ParameterRange(param, all, shown, round, false);
    }

    private static Stream<String> ifValid(Param<?> param, String text) {
        try {
            return Stream.of(tidy(param, text));
        } catch (InputException tooFine) {
            return Stream.empty();
        }
    }

    /** There can be a million of these numbers, so each is turned into text only when it is read. */
    private static List<String> consecutive(long first, int size) {
        return new AbstractList<>() {
            @Override
            public String get(int index) {
                return Long.toString(first + index);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    /**
     * Chooses the values for the map: both ends, the round values if they fit, and then repeatedly the value in the
     * middle of the widest gap. Gaps are measured by ratio.
     */
    private static List<String> sample(Param<?> param, List<String> values, List<String> round, int steps) {
        double[] logs = values.stream()
                .mapToDouble(each -> Math.log(ParameterRange.size(param, each)))
                .toArray();
        NavigableSet<Integer> chosen = new TreeSet<>(List.of(0, values.size() - 1));
        if (round.size() + 2 <= steps) {
            round.stream().map(values::indexOf).filter(i -> i >= 0).forEach(chosen::add);
        }
        while (chosen.size() < Math.min(steps, values.size())) {
            chosen.add(IntStream.range(0, values.size())
                    .filter(i -> !chosen.contains(i))
                    .boxed()
                    .max(Comparator.comparingDouble(i -> Math.min(
                                    logs[i] - logs[Objects.requireNonNull(chosen.lower(i))],
                                    logs[Objects.requireNonNull(chosen.higher(i))] - logs[i])
                            + (round.contains(values.get(i)) ? ROUND_BONUS : 0)))
                    .orElseThrow());
        }
        return chosen.stream().map(values::get).toList();
    }
}
