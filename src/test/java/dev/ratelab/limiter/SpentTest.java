package dev.ratelab.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SpentTest {
    @Test
    void tokensInADoubleComeBackExactly() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 10_000; i++) {
            double capacity = Math.pow(10, random.nextDouble(-6, 12));
            double tokens = capacity * Math.pow(10, random.nextDouble(-20, 0)) * (random.nextBoolean() ? 1 : -1);
            assertThat(Spent.missing(capacity, tokens).tokensLeftOf(capacity)).isEqualTo(tokens);
        }
        assertThat(Spent.of(5).tokensLeftOf(5)).isZero();
    }

    @Test
    void everyRoundingIsAgainstTheCaller() {
        Spent nineTenths = Spent.ofParts(BigInteger.valueOf(9), 10);

        // The double nearest to a tenth is a little more than a tenth.
        assertThat(nineTenths.tokensLeftOf(1)).isEqualTo(Math.nextDown(0.1));
        assertThat(nineTenths.inParts(3)).isEqualTo(3);
        assertThat(nineTenths.inParts(20)).isEqualTo(18);
        assertThat(nineTenths.whole()).isEqualTo(1);
        assertThat(nineTenths.minus(Spent.of(2)).whole()).isEqualTo(-1);
    }
}
