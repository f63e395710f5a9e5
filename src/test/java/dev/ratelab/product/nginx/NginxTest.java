package dev.ratelab.product.nginx;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NginxTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new Nginx();
    }

    /** Only zones in which forgetting a key changes nothing, since the contract has keys that are independent. */
    @Override
    public String settings(Pick pick) {
        String limits = pick.extreme()
                ? pick.oneOf("'rate': '1000000000000r/s', 'burst': 1000000000", "'rate': '2r/m'", "'rate': '5000r/s'")
                : "'rate': '%s', 'burst': %d"
                        .formatted(pick.oneOf("1r/s", "7r/s", "10r/m", "100r/m"), pick.between(0, 6));
        return limits + pick.oneOf("", ", 'nodelay': true", ", 'delay': 2");
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        Settings settings = spec.settings();
        Rate written = settings.get(Nginx.RATE);
        long rate = written.count().longValue() * 1000 / (written.periodNanos() == Durations.MINUTE ? 60 : 1);
        return new KeyModel() {
            private long level = -1;
            private long last;
            private long excess;

            @Override
            public boolean hasRoom(long nowNanos, long cost) {
                long elapsed = (startEpochNanos + nowNanos) / 1_000_000 - last;
                excess = level < 0
                        ? 0
                        : BigInteger.valueOf(level + 1000)
                                .subtract(BigInteger.valueOf(rate)
                                        .multiply(BigInteger.valueOf(elapsed))
                                        .divide(BigInteger.valueOf(1000)))
                                .max(BigInteger.ZERO)
                                .longValueExact();
                return excess <= 1000 * settings.get(Nginx.BURST);
            }

            @Override
            public long charge(long nowNanos, long cost) {
                level = excess;
                last = (startEpochNanos + nowNanos) / 1_000_000;
                return settings.get(Nginx.NODELAY)
                        ? 0
                        : Math.max(0, excess - 1000 * settings.get(Nginx.DELAY)) * 1000 / rate * 1_000_000;
            }
        };
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'rate': '30r/m'                                  |  10 |   1 | 0 |   9
            'rate': '30r/m', 'burst': 5                      |  10 |   1 | 5 |   4
            'rate': '30r/m', 'burst': 5, 'nodelay': true     |  10 |   6 | 0 |   4
            'rate': '5r/s', 'burst': 12, 'delay': 8          |  15 |   9 | 4 |   2
            'rate': '2000r/s', 'burst': 100, 'nodelay': true | 486 | 101 | 0 | 385
            """)
    void answersABurstAsNginxDid(String settings, int size, long allowed, long delayed, long rejected) {
        List<Outcome> outcomes = Lab.decisions(Lab.scenario(
                        "",
                        "{'pattern': {'type': 'bursts', 'at': ['1s'], 'size': %d}}".formatted(size),
                        Lab.policy("{'type': 'nginx', " + settings + "}")))
                .stream()
                .map(decision -> Outcome.of(decision.verdict()))
                .toList();
        assertThat(Stream.of(Outcome.values()).map(outcome -> (long) Collections.frequency(outcomes, outcome)))
                .containsExactly(allowed, delayed, rejected);
    }

    @Test
    void aNewKeyMakesItForgetAnOldOne() {
        Limiter zone = oneAMinute();
        zone.decide(0, 0, 1);
        Limiter copy = oneAMinute();
        copy.copyFrom(zone);

        assertThat(zone.decide(0, Durations.MINUTE, 1)).isEqualTo(Outcome.REFUSED);
        assertThat(zone.waitNanos(0, Durations.MINUTE, 1)).isEqualTo(2500 * Durations.MILLISECOND);
        copy.decide(1, Durations.MINUTE, 1);
        assertThat(copy.decide(0, Durations.MINUTE, 1)).isZero();
    }

    @Test
    void forgettingStopsAtTheFirstKeyThatIsTooRecent() {
        Limiter zone = oneAMinute();
        zone.decide(0, 0, 1);
        zone.decide(1, Durations.SECOND, 1);
        // A refusal counts as seen, which puts key 1 first in line.
        zone.decide(0, 2 * Durations.SECOND, 1);
        zone.decide(2, Durations.MINUTE, 1);
        assertThat(zone.decide(0, Durations.MINUTE, 1)).isEqualTo(Outcome.REFUSED);
    }

    private static Limiter oneAMinute() {
        return new Nginx().create(Settings.NONE.withText(Nginx.RATE, "1r/m"), new Limiter.Context(3, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"'rate': '0.5r/s'", "'rate': '10r/h'", "'rate': '1r/s', 'delay': 1, 'nodelay': true"})
    void refusesWhatNginxRefuses(String settings) {
        assertThatThrownBy(() -> Lab.scenario("", "", Lab.policy("{'type': 'nginx', " + settings + "}")))
                .isInstanceOf(InputException.class);
    }

    /** The second zone has so long a burst that it keeps its keys in order, and the first does not. */
    @Test
    void aZoneThatStartsToDropKeysDropsTheOldestFirst() {
        Settings quick = Settings.NONE.withText(Nginx.RATE, "3r/m").with(Nginx.BURST, 1L);
        Limiter before = new Nginx().create(quick, new Limiter.Context(5, 0));
        for (int key = 2; key >= 0; key--) {
            before.decide(key, (2L - key) * Durations.SECOND, 1);
        }
        Limiter after = new Nginx().create(quick.with(Nginx.BURST, 9L), new Limiter.Context(5, 0));
        after.takeOver(before, 2 * Durations.SECOND);

        after.decide(3, 2 * Durations.MINUTE, 1);

        assertThat(IntStream.range(0, 3).mapToObj(key -> {
                    Calculation calculation = new Calculation(OptionalLong.empty());
                    after.view().explain(key, 2 * Durations.MINUTE, 1, calculation);
                    return calculation.steps().get(0).amount().english();
                }))
                .containsExactly("0", "not in the zone", "not in the zone");
    }
}
