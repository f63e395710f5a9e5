package dev.ratelab.analysis.tune.study;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The numbers that people type. */
public final class RoundNumbers {
    private static final int[] ROUND = {10, 12, 15, 20, 25, 30, 40, 50, 60, 80};
    private static final int SMALLEST_POWER = -7;
    private static final int LARGEST_POWER = 17;

    static final List<String> DURATIONS = List.of(
            "1ms 2ms 5ms 10ms 20ms 50ms 100ms 200ms 250ms 500ms 1s 2s 3s 5s 10s 15s 20s 30s 1m 2m 5m 10m 15m 30m 1h 2h 6h 12h 1d 7d 30d"
                    .split(" ", -1));

    private RoundNumbers() {}

    /** 1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15 and so on, between these. */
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

    /** The largest power of ten, or twice or five times one, that is no more than this. */
    static BigDecimal below(double number) {
        BigDecimal power = BigDecimal.ONE.scaleByPowerOfTen((int) Math.floor(Math.log10(number) + 1e-9));
        double lead = number / power.doubleValue() + 1e-9;
        return power.multiply(BigDecimal.valueOf(lead >= 5 ? 5 : lead >= 2 ? 2 : 1));
    }

    /** The smallest such number that is no less than this. */
    public static BigDecimal above(double number) {
        BigDecimal below = below(number);
        return below.doubleValue() >= number ? below : below(below.doubleValue() * 2.5);
    }
}
