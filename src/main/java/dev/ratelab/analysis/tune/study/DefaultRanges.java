package dev.ratelab.analysis.tune.study;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What to vary, and how far, where the user does not say. */
public final class DefaultRanges {
    /** A usual range reaches this many times below and above the present value. */
    public static final int REACH = 10;

    private DefaultRanges() {}

    /** The parameters that say most about a limiter: how much fits at once, then how fast that comes back. */
    public static List<Param<?>> params(Spec<Algorithm> limiter) {
        List<Param<?>> numbers = limiter.type().params().stream()
                .filter(param -> RangeParser.numeric(param)
                        && !limiter.settings().text(param).isEmpty())
                .toList();
        Param<?> amount = numbers.stream()
                .filter(param -> param.kind() instanceof Kind.Count)
                .findFirst()
                .or(() -> numbers.stream().findFirst())
                .orElseThrow(() -> new InputException(limiter.type().title() + " has no number to vary"));
        return Stream.concat(
                        Stream.of(amount),
                        numbers.stream().filter(param -> !param.equals(amount)).limit(1))
                .toList();
    }

    public static List<ParameterRange> all(Spec<Algorithm> limiter, int steps) {
        return params(limiter).stream()
                .map(param -> of(limiter, param, steps).coarse())
                .toList();
    }

    public static ParameterRange of(Spec<Algorithm> limiter, Param<?> param, int steps) {
        ParameterRange range = RangeParser.of(param, range(limiter, param, 1), steps);
        return new ParameterRange(param, range.all(), range.shown(), range.round(), true);
    }

    /** A usual range whose range also suits a limiter that is this many times as large. The user's own range stays. */
    public static ParameterRange widened(ParameterRange range, Spec<Algorithm> limiter, double stretch) {
        return range.usual()
                ? RangeParser.of(
                                range.param(),
                                range(limiter, range.param(), stretch),
                                Math.max(2, range.shown().size()))
                        .coarse()
                : range;
    }

    /** A range with round ends that reaches well below the present value, and well above its stretched form. */
    private static String range(Spec<Algorithm> limiter, Param<?> param, double stretch) {
        if (!RangeParser.numeric(param)) {
            return RangeParser.choices(param);
        }
        String text = limiter.settings().text(param);
        double present = text.isEmpty() ? 0 : ParameterRange.size(param, text);
        if (param.kind() instanceof Kind.Count count) {
            double aMinute = limiter.type()
                    .stated(limiter.settings())
                    .map(rate -> rate.perNano() * Durations.MINUTE)
                    .orElse(0.0);
            boolean sized = param.equals(params(limiter).get(0));
            long most = Math.min(
                    count.max(),
                    RoundNumbers.above(Math.max(
                                    50, sized ? Math.max(REACH * present * stretch, 2 * aMinute) : REACH * present))
                            .longValue());
            long least = Math.max(
                    count.min(),
                    present < 100 ? 0 : RoundNumbers.below(present / 50).longValue());
            return most - least < RangeParser.MOST_SETTINGS ? least + ".." + most : listed(least, most);
        }
        if (param.kind() instanceof Kind.Span) {
            double nanos = present == 0 ? Durations.SECOND : present;
            List<String> near = RoundNumbers.DURATIONS.stream()
                    .filter(each -> Durations.parse(each) >= nanos / REACH
                            && Durations.parse(each) <= Math.max(Durations.MINUTE, nanos * REACH))
                    .toList();
            return near.size() < 2 ? text : near.get(0) + ".." + near.get(near.size() - 1);
        }
        if (param.kind() instanceof Kind.Speed speed) {
            long periodNanos = periodNanos(Rate.parse(text), speed.whole());
            String unit = Rate.of(1, periodNanos).toString().substring(1);
            double count = present * periodNanos;
            return Numbers.plain(RoundNumbers.below(Math.max(speed.whole() ? 1 : 1e-6, count / REACH))) + unit + ".."
                    + Numbers.plain(RoundNumbers.above(Math.min((double) InputLimits.COUNT, count * REACH * stretch)))
                    + unit;
        }
        if (!(param.kind() instanceof Kind.Decimal decimal)) {
            return "1%..100%";
        }
        return Numbers.plain(RoundNumbers.below(Math.max(decimal.min(), present / REACH))) + ".."
                + Numbers.plain(RoundNumbers.above(Math.min(decimal.max(), present * REACH * stretch)));
    }

    /** Counts too far apart to try one by one. */
    private static String listed(long least, long most) {
        return RoundNumbers.round(BigDecimal.valueOf(least), BigDecimal.valueOf(most))
                .map(Numbers::plain)
                .collect(Collectors.joining(","));
    }

    /** The rate's own period if people write rates in it, otherwise a second or a minute. */
    private static long periodNanos(Rate rate, boolean whole) {
        boolean usual = Set.of(Durations.SECOND, Durations.MINUTE, Durations.HOUR, Durations.DAY)
                .contains(rate.periodNanos());
        if (usual && !whole) {
            return rate.periodNanos();
        }
        return rate.perNano() * Durations.SECOND >= (whole ? REACH : 1) ? Durations.SECOND : Durations.MINUTE;
    }
}
