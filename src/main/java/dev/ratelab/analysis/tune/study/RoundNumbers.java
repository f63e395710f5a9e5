package dev.ratelab.analysis.tune.study;

import dev.ratelab.model.Durations;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The numbers that people like to type. */
public final class RoundNumbers {
    private static final int[] ROUND = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    private static final int SMALLEST_POWER = -7;
    private static final int LARGEST_POWER = 17;

    private static final List<String> DURATIONS = List.of(
            "1ms 2ms 5ms 10ms 20ms 50ms 100ms 200ms 250ms 500ms 1s 2s 3s 5s 10s 15s 20s 30s 1m 2m 5m 10m 15m 30m 1h 2h 6h 12h 1d 7d 30d"
                    .split(" ", -1));

    private RoundNumbers() {}

    /** The numbers 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15 and so on that lie between these two. */
    static Stream<BigDecimal> round(BigDecimal least, BigDecimal most) {
        return scaled(ROUND, least, most)
                .filter(number -> number.scale() <= 0 || number.unscaledValue().intValue() != 12);
    }

    /** Every number of two significant figures between these. */
    public static Stream<BigDecimal> twoFigures(BigDecimal least, BigDecimal most) {
        return scaled(IntStream.range(10, 100).toArray(), least, most);
    }

    private static Stream<BigDecimal> scaled(int[] digits, BigDecimal least, BigDecimal most) {
        return IntStream.rangeClosed(SMALLEST_POWER, LARGEST_POWER)
                .boxed()
                .flatMap(power -> Arrays.stream(digits)
                        .mapToObj(each -> BigDecimal.valueOf(each, -power).stripTrailingZeros()))
                .filter(number -> number.compareTo(least) >= 0 && number.compareTo(most) <= 0);
    }

    /** Rounds down to 1, 2 or 5 times a power of ten. */
    static BigDecimal below(double number) {
        BigDecimal power = BigDecimal.ONE.scaleByPowerOfTen((int) Math.floor(Math.log10(number) + 1e-9));
        double lead = number / power.doubleValue() + 1e-9;
        return power.multiply(BigDecimal.valueOf(lead >= 5 ? 5 : lead >= 2 ? 2 : 1));
    }

    /** Rounds up to 1, 2 or 5 times a power of ten. */
    public static BigDecimal above(double number) {
        BigDecimal below = below(number);
        return below.doubleValue() >= number ? below : below(below.doubleValue() * 2.5);
    }

    /** The round durations between these, as they are typed. */
    static List<String> durations(double leastNanos, double mostNanos) {
        return DURATIONS.stream()
                .filter(each -> Durations.parse(each) >= leastNanos && Durations.parse(each) <= mostNanos)
                .toList();
    }
}
