package dev.ratelab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Lab.Decision;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Things that people expect of a limit, and what really happens. */
class SurprisesTest {
    private static String constant(String rate) {
        return "{'client': 'a', 'pattern': {'type': 'constant', 'rate': '" + rate + "'}}";
    }

    private static String burst(int size, String at) {
        return "{'client': 'a', 'pattern': {'type': 'bursts', 'size': %d, 'at': ['%s']}}".formatted(size, at);
    }

    private static Scenario scenario(String duration, String traffic, String limiter) {
        return Lab.scenario("'duration': '" + duration + "'", traffic, Lab.policy(limiter));
    }

    private static long passed(String duration, String traffic, String limiter) {
        return Lab.summary(scenario(duration, traffic, limiter)).fate().served();
    }

    @Test
    void aHundredAMinuteCanBeTwoHundredInTwoSeconds() {
        String traffic = burst(100, "59s") + "," + burst(100, "61s");
        assertThat(passed("3m", traffic, Lab.window("fixed-window", 100, "1m"))).isEqualTo(200);
        assertThat(passed("3m", traffic, Lab.window("sliding-log", 100, "1m"))).isEqualTo(100);
        assertThat(passed("3m", traffic, Lab.window("sliding-counter", 100, "1m")))
                .isEqualTo(102);
        assertThat(passed("3m", traffic, Lab.bucket(100, "100/m"))).isEqualTo(103);
    }

    @Test
    void aFullBucketAndItsRefillAddUp() {
        assertThat(passed("1m", constant("100/s"), Lab.bucket(100, "100/m"))).isEqualTo(199);
    }

    @Test
    void aBucketOfThreePassesFiveThatAreSpreadOut() {
        assertThat(Lab.decisions(scenario("1m", constant("1/10s"), Lab.bucket(3, "3/m"))).stream()
                        .filter(Decision::refused))
                .extracting(Decision::seconds)
                .containsExactly(50.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0s", "59s"})
    void aSlidingCounterEstimatesWhereverThePreviousRequestsFell(String at) {
        RunSetup setup = Lab.setup(
                scenario("2m", burst(42, at) + "," + burst(18, "75s"), Lab.window("sliding-counter", 50, "1m")));
        Simulation simulation = new Simulation(setup);
        simulation.run(Progress.NONE);
        assertThat(simulation.runtime().rule(0).limiter().view().gauge(0, 75 * Durations.SECOND))
                .isEqualTo(49.5);
    }

    @Test
    void slidingCountersAndSegmentsStillPassTwiceTheLimitOnlyMoreSlowly() {
        String traffic = burst(100, "59999ms")
                + ", {'client': 'a', 'from': '1m', 'pattern': {'type': 'constant', 'rate': '200/s'}}";
        for (String limiter : List.of(
                Lab.window("sliding-counter", 100, "1m"), Lab.window("sliding-segments", 100, "1m", "'segments': 6"))) {
            assertThat(Lab.summary(scenario("2m", traffic, limiter)).peak()).isEqualTo(200);
            assertThat(passed("100s", traffic, limiter)).isLessThan(200);
        }
        assertThat(passed("61s", traffic, Lab.window("fixed-window", 100, "1m")))
                .isEqualTo(200);
    }

    @Test
    void countingRejectionsLocksAClientOut() {
        assertThat(passed("1h", constant("1/30s"), Lab.window("sliding-log", 10, "10m", "'countRejected': true")))
                .isEqualTo(10);
        assertThat(passed("1h", constant("1/30s"), Lab.window("sliding-log", 10, "10m")))
                .isEqualTo(60);
    }

    @ParameterizedTest
    @CsvSource({"1,local,109", "5,local,545", "5,shared,109"})
    void localStoresMultiplyTheLimit(int nodes, String store, long passed) {
        String policy = "{'cluster': {'nodes': %d, 'store': '%s'}, 'rules': [{'limiter': %s}]}"
                .formatted(nodes, store, Lab.bucket(10, "10/s"));
        assertThat(Lab.summary(Lab.scenario("'duration': '10s'", constant("100/s"), policy))
                        .allowed())
                .isEqualTo(passed);
    }

    @Test
    void immediateRetriesMultiplyTheLoadAndBackoffUndoesIt() {
        ToDoubleFunction<String> amplification = backoff -> Lab.summary(Lab.scenario(
                        "",
                        "{'retry': {'backoff': '%s', 'attempts': 10, 'base': '4s'}, 'pattern': {'type': 'bursts', 'at': ['0s'], 'size': 30}}"
                                .formatted(backoff),
                        Lab.policy(Lab.window("fixed-window", 10, "2s"))))
                .value(Metric.AMPLIFICATION);
        assertThat(amplification.applyAsDouble("immediate")).isEqualTo((10 + 20 * 10) / 30.0);
        assertThat(amplification.applyAsDouble("retry-after")).isEqualTo((30 + 20 + 10) / 30.0);
        assertThat(amplification.applyAsDouble("full-jitter")).isLessThan(2.5);
    }

    @ParameterizedTest
    @CsvSource({"128,5", "64,1", "56,1"})
    void oneCustomerHasManyIpv6Addresses(int prefix, long passed) {
        Scenario scenario = Lab.scenario(
                "",
                "{'clients': 5, 'addresses': '2001:db8::/64', 'pattern': {'type': 'bursts', 'at': ['0s'], 'size': 5}}",
                "{'rules': [{'key': 'ip', 'ipv6Prefix': %d, 'limiter': %s}]}"
                        .formatted(prefix, Lab.window("fixed-window", 1, "1m")));
        assertThat(Lab.summary(scenario).allowed()).isEqualTo(passed);
    }

    @Test
    void roomOpensLongBeforeTheWindowEnds() {
        RunSetup setup =
                Lab.setup(scenario("2m", burst(1, "5s") + "," + burst(2, "61s"), Lab.window("sliding-log", 2, "1m")));
        assertThat(Explainer.ofRequest(Checkpoints.none(setup), 2, 0, Progress.NONE)
                        .orElseThrow()
                        .waitNanos())
                .isEqualTo(4 * Durations.SECOND);
    }
}
