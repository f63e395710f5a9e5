package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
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

/** Makes ranges from what was typed. */
public final class RangeParser {
    public static final int USUAL_STEPS = 64;
    public static final int MOST_STEPS = 256;
    public static final int MOST_SETTINGS = 1_000_000;

    /** A range of rates or durations with this many whole steps is searched in those. */
    private static final int FEWEST_WHOLE = 8;

    private static final int MOST_WHOLE = 1000;

    /** A round value is preferred to one that is better placed by up to this logarithm of a ratio. */
    private static final double ROUND_BONUS = 0.1;

    private RangeParser() {}

    /** Reads "capacity=1..500", "refill=1/s,2/s,5/s", or a name alone for its usual range. */
    public static ParameterRange parse(Spec<Algorithm> limiter, String text, int steps) {
        String[] parts = text.split("=", 2);
        List<Param<?>> params = limiter.type().params();
        Param<?> param = params.stream()
                .filter(each -> each.name().equalsIgnoreCase(parts[0].strip()))
                .findFirst()
                .orElseThrow(() -> Words.unknown(
                        "parameter of " + limiter.type().type(),
                        parts[0].strip(),
                        params.stream().map(Param::name).toList()));
        return InputException.within(
                param.name(),
                () -> parts.length == 1 ? DefaultRanges.of(limiter, param, steps) : of(param, parts[1], steps));
    }

    /** Reads a range with two dots, or a list with commas. */
    public static ParameterRange of(Param<?> param, String range, int steps) {
        if (param.kind() instanceof Kind.Phrase || param.kind() instanceof Kind.Several) {
            throw new InputException("is not a number or a choice, so it cannot be varied");
        }
        if (!range.contains("..")) {
            List<String> values = ParameterRange.sorted(
                    param,
                    Stream.of(range.split("[,;]", -1))
                            .filter(each -> !each.isBlank())
                            .map(each -> tidy(param, each)));
            if (values.isEmpty() || values.size() > MOST_STEPS) {
                throw new InputException(
                        values.isEmpty()
                                ? "the range is empty; write one such as 1..500, or a list such as 10,20,50"
                                : "a list is past the limit of " + MOST_STEPS + " values");
            }
            return new ParameterRange(param, values, values, values, false);
        }
        String[] ends = range.split("\\.\\.", -1);
        if (ends.length != 2 || ends[0].isBlank() || ends[1].isBlank()) {
            throw new InputException(Words.quote(range) + " is not a range; write both ends, as in 1..500");
        }
        if (!numeric(param)) {
            throw new InputException("has no range; list its choices, as in " + choices(param));
        }
        if (ParameterRange.size(param, ends[0]) > ParameterRange.size(param, ends[1])) {
            throw new InputException(
                    "the range " + range.strip() + " is reversed; write " + ends[1].strip() + ".." + ends[0].strip());
        }
        return between(param, scale(param.kind().parse(ends[0]), param.kind().parse(ends[1]), param), steps);
    }

    private static String tidy(Param<?> param, String text) {
        return Settings.NONE.withText(param, text).text(param);
    }

    public static boolean numeric(Param<?> param) {
        Kind<?> kind = param.kind();
        return kind instanceof Kind.Count
                || kind instanceof Kind.Decimal
                || kind instanceof Kind.Share
                || kind instanceof Kind.Span
                || kind instanceof Kind.Speed;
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
        if (!(param.kind() instanceof Kind.Span)) {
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
        if (counts && width.longValue() >= MOST_SETTINGS) {
            throw new InputException(
                    "the range has " + Numbers.grouped(width.longValue() + 1) + " values, past the limit of "
                            + Numbers.grouped(MOST_SETTINGS) + "; narrow it, or list the values to try");
        }
        boolean wholeEnds = scale.least().stripTrailingZeros().scale() <= 0
                && width.stripTrailingZeros().scale() <= 0;
        boolean whole =
                counts || (wholeEnds && width.doubleValue() >= FEWEST_WHOLE && width.doubleValue() <= MOST_WHOLE);
        // A range from zero has no smallest step of its own.
        BigDecimal floor = scale.least().signum() > 0
                ? scale.least()
                : whole ? BigDecimal.ONE : scale.most().movePointLeft(3);
        Function<Stream<BigDecimal>, Stream<String>> typed = numbers -> numbers.filter(
                        number -> !whole || number.stripTrailingZeros().scale() <= 0)
                .flatMap(number -> valid(param, Numbers.plain(number) + scale.unit()));
        List<String> ends = typed.apply(Stream.of(scale.least(), scale.most())).toList();
        List<String> round = param.kind() instanceof Kind.Span
                ? RoundNumbers.DURATIONS.stream()
                        .filter(each -> ParameterRange.size(param, each) >= ParameterRange.size(param, ends.get(0))
                                && ParameterRange.size(param, each) <= ParameterRange.size(param, ends.get(1)))
                        .toList()
                : typed.apply(Stream.concat(
                                Stream.of(scale.least()).filter(least -> least.signum() == 0),
                                RoundNumbers.round(floor, scale.most())))
                        .toList();
        List<String> fine = ParameterRange.sorted(
                param,
                Stream.of(ends.stream(), round.stream(), typed.apply(RoundNumbers.twoFigures(floor, scale.most())))
                        .flatMap(each -> each));
        List<String> all = !whole
                ? fine
                : counts
                        ? new Wholes(scale.least().longValue(), width.intValue() + 1)
                        : ParameterRange.sorted(
                                param,
                                Stream.concat(
                                        round.stream(),
                                        typed.apply(IntStream.rangeClosed(0, width.intValue())
                                                .mapToObj(i -> scale.least().add(BigDecimal.valueOf(i))))));
        return new ParameterRange(
                param,
                all,
                sample(param, fine.size() >= steps || all.size() > MOST_WHOLE ? fine : all, round, steps),
                round,
                false);
    }

    private static Stream<String> valid(Param<?> param, String text) {
        try {
            return Stream.of(tidy(param, text));
        } catch (InputException tooFine) {
            return Stream.empty();
        }
    }

    /** Consecutive whole numbers, written only when they are read. */
    private static final class Wholes extends AbstractList<String> {
        private final long first;
        private final int size;

        Wholes(long first, int size) {
            this.first = first;
            this.size = size;
        }

        @Override
        public String get(int index) {
            return Long.toString(first + index);
        }

        @Override
        public int size() {
            return size;
        }
    }

    /** This many values: the ends, the round ones if they fit, and then one in the middle of each widest ratio left. */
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
