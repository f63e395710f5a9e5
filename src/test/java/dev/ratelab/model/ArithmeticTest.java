package dev.ratelab.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArithmeticTest {
    @Property(seed = "1")
    void productsAreDividedExactlyOrSaturate(
            @ForAll @LongRange long a, @ForAll @LongRange long b, @ForAll @LongRange(min = 1) long divisor) {
        BigDecimal product = BigDecimal.valueOf(a).multiply(BigDecimal.valueOf(b));
        ToLongFunction<RoundingMode> expected = mode -> product.divide(BigDecimal.valueOf(divisor), 0, mode)
                .min(BigDecimal.valueOf(Long.MAX_VALUE))
                .longValue();
        assertThat(ExactMath.mulDiv(a, b, divisor)).isEqualTo(expected.applyAsLong(RoundingMode.FLOOR));
        assertThat(ExactMath.mulDivUp(a, b, divisor)).isEqualTo(expected.applyAsLong(RoundingMode.CEILING));
        assertThat(ExactMath.min(a, b)).isEqualTo(Math.min(a, b));
    }

    @Property(seed = "1")
    void aDurationIsReadAsItIsWritten(@ForAll @LongRange(max = InputLimits.SIMULATED_NANOS) long nanos) {
        assertThat(Durations.parse(Durations.format(nanos))).isEqualTo(nanos);
        assertThat(new BigDecimal(Durations.millis(nanos))).isEqualByComparingTo(BigDecimal.valueOf(nanos, 6));
    }

    @ParameterizedTest
    @CsvSource({"250ms,250", "1.5s,1500", "1m,60000", "1 hour,3600000", "1d,86400000", "1m30s,90000", "2 Minutes,120000"
    })
    void readsUsualDurations(String text, long millis) {
        assertThat(Durations.parse(text)).isEqualTo(millis * 1_000_000);
    }

    @ParameterizedTest
    @CsvSource({
        "10/s,10,1",
        "100/m,100,60",
        "7/3s,7,3",
        "0.5/s,0.5,1",
        "100/min,100,60",
        "100 per minute,100,60",
        "50 rps,50,1",
        "'1,000/hour',1000,3600"
    })
    void readsUsualRates(String text, BigDecimal count, long seconds) {
        Rate rate = Rate.parse(text);
        assertThat(rate).isEqualTo(new Rate(count, seconds * 1_000_000_000)).isEqualTo(Rate.parse(rate.toString()));
    }

    @Example
    void millisecondsAreWrittenExactlyAndWithoutTrailingZeros() {
        assertThat(LongStream.of(0, 1, 50_000, 10_000_000, 1_200_300_000, -500_000)
                        .mapToObj(Durations::millis))
                .containsExactly("0", "0.000001", "0.05", "10", "1200.3", "-0.5");
    }
}
