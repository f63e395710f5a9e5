package dev.ratelab.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Lab.Decision;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that react: retries, timeouts and closed-loop users. */
class ClientBehaviourTest {
    private static final String OPEN = Lab.policy(Lab.bucket(1000, "1000/s"));
    private static final String SHUT =
            Lab.policy("{'type': 'token-bucket', 'capacity': 1, 'initial': 0, 'refill': '1/d'}");

    private static String burst(int size, String fields) {
        return "{%s, 'pattern': {'type': 'bursts', 'at': ['0s'], 'size': %d}}".formatted(fields, size);
    }

    /** For each of many requests that are always refused, the seconds before each of its retries. */
    private static List<double[]> waits(String backoff) {
        String retry = "'retry': {'backoff': '%s', 'attempts': 6, 'base': '1s', 'cap': '10s'}".formatted(backoff);
        return Lab.decisions(Lab.scenario("", burst(2000, retry), SHUT)).stream()
                .collect(Collectors.groupingBy(Decision::id))
                .values()
                .stream()
                .map(own -> IntStream.range(1, own.size())
                        .mapToDouble(n -> own.get(n).seconds() - own.get(n - 1).seconds())
                        .toArray())
                .toList();
    }

    private static void assertUniform(DoubleStream values, double least, double most) {
        DoubleSummaryStatistics seen = values.summaryStatistics();
        double width = most - least;
        assertThat(seen.getMin()).isBetween(least - 1e-8, least + width / 100);
        assertThat(seen.getMax()).isBetween(most - width / 100, most + 1e-8);
        assertThat(seen.getAverage()).isCloseTo(least + width / 2, within(width / 40));
    }

    @Test
    void plainBackoffs() {
        assertThat(waits("none").get(0)).isEmpty();
        assertThat(waits("immediate").get(0)).containsExactly(0, 0, 0, 0, 0);
        assertThat(waits("fixed").get(0)).containsExactly(1, 1, 1, 1, 1);
        assertThat(waits("exponential").get(0)).containsExactly(1, 2, 4, 8, 10);
    }

    @ParameterizedTest
    @CsvSource({"full-jitter,0", "equal-jitter,0.5"})
    void jitterIsUniformUpToTheExponentialWait(String backoff, double leastShare) {
        List<double[]> waits = waits(backoff);
        for (int n = 0; n < 5; n++) {
            int retry = n;
            double grown = Math.min(10, 1 << n);
            assertUniform(waits.stream().mapToDouble(own -> own[retry]), leastShare * grown, grown);
        }
    }

    @Test
    void decorrelatedJitterGrowsFromThePreviousWait() {
        List<double[]> waits = waits("decorrelated-jitter");
        assertUniform(waits.stream().mapToDouble(own -> own[0]), 1, 3);
        assertUniform(waits.stream().mapToDouble(own -> (own[1] - 1) / (3 * own[0] - 1)), 0, 1);
        assertThat(waits.stream().mapToDouble(own -> own[4]).max().orElseThrow())
                .isCloseTo(10, within(1e-8));
    }

    @Test
    void aThousandExponentialRetriesStayAtTheCap() {
        List<Decision> decisions = Lab.decisions(
                Lab.scenario("", burst(1, "'retry': {'backoff': 'exponential', 'attempts': 1000, 'cap': '2s'}"), SHUT));
        assertThat(decisions).hasSize(1000);
        assertThat(decisions.get(999).seconds()).isEqualTo(1 + 998 * 2);
    }

    @Test
    void retryAfterWaitsWholeSecondsRoundedUp() {
        assertThat(Lab.decisions(Lab.scenario(
                        "", burst(2, "'retry': {'backoff': 'retry-after'}"), Lab.policy(Lab.bucket(1, "1/2100ms")))))
                .extracting(each -> each.seconds() + (each.refused() ? " refused" : " served"))
                .containsExactly("0.0 served", "0.0 refused", "3.0 served");
    }

    @Test
    void attemptsAndFinalOutcomesAreCountedApart() {
        Summary summary = Lab.summary(Lab.scenario(
                "", burst(4, "'retry': {'backoff': 'fixed', 'attempts': 3}"), Lab.policy(Lab.bucket(1, "1/s"))));
        assertThat(List.of(summary.offered(), summary.allowed(), summary.rejected()))
                .containsExactly(4L + 3 + 2, 3L, 6L);
        assertThat(summary.fate()).isEqualTo(new Summary.Fate(3, 1, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type': 'leaky-bucket', 'capacity': 9, 'rate': '1/s'}",
                "{'type': 'concurrency', 'limit': 1, 'queue': 9}"
            })
    void aClientTimesOutWhileWaitingOrBeingServedButNotOnTheDot(String limiter) {
        // Replies come at 1, 2, 3, 4 and 5 s.
        for (String backend : List.of("", "'backend': {'workers': 9, 'service': 'constant'}")) {
            Scenario scenario = Lab.scenario(
                    backend,
                    burst(5, "'duration': '1s', 'retry': {'backoff': 'none', 'timeout': '2s'}"),
                    Lab.policy(limiter));
            assertThat(Lab.summary(scenario).fate()).isEqualTo(new Summary.Fate(2, 0, 0, 3));
        }
    }

    @Test
    void aRetryFollowsATimeout() {
        String source = burst(1, "'duration': '5s', 'retry': {'backoff': 'fixed', 'attempts': 3, 'timeout': '2s'}");
        assertThat(Lab.decisions(Lab.scenario("", source, OPEN)))
                .extracting(Decision::seconds)
                .containsExactly(0.0, 3.0, 6.0);
    }

    @Test
    void memoryFollowsWhatIsInFlightHoweverLongTheTimeout() {
        Simulation simulation = new Simulation(Lab.setup(Lab.scenario(
                "'duration': '1000s', 'backend': {'workers': 20}",
                "{'retry': {'backoff': 'full-jitter', 'timeout': '1h'}, 'pattern': {'type': 'poisson', 'rate': '100/s'}}",
                Lab.policy(Lab.bucket(10, "90/s")))));
        simulation.runUntil(100 * Durations.SECOND, Simulation.ALL, Progress.NONE);
        long earlyBytes = simulation.heapBytes();
        simulation.runUntil(999 * Durations.SECOND, Simulation.ALL, Progress.NONE);
        assertThat(simulation.heapBytes()).isLessThan(2 * earlyBytes);
    }

    @Test
    void firstAttemptsOfOpenTrafficAreTheSameUnderEveryPolicy() {
        String traffic = """
                {'name': 'open', 'clients': 5, 'retry': {'backoff': 'full-jitter'}, 'pattern': {'type': 'poisson', 'rate': '20/s'}},
                {'name': 'closed', 'pattern': {'type': 'threads', 'threads': 3, 'rampUp': '0s', 'think': '0s'}}""";
        Function<String, List<String>> firstAttempts =
                policy -> Lab.decisions(Lab.scenario("'duration': '5s'", traffic, policy)).stream()
                        .filter(each -> each.attempt() == 0 && each.client().startsWith("open"))
                        .map(each -> each.id() + " " + each.timeNanos() + " " + each.client())
                        .toList();
        assertThat(firstAttempts.apply(OPEN)).hasSizeGreaterThan(50).isEqualTo(firstAttempts.apply(SHUT));
    }

    @Test
    void threadsRampUpAndLoop() {
        String source =
                "{'duration': '1s', 'pattern': {'type': 'threads', 'threads': 2, 'rampUp': '1s', 'think': '2s', 'loops': 3}}";
        assertThat(Lab.decisions(Lab.scenario("'duration': '1m'", source, OPEN)))
                .extracting(Decision::seconds)
                .containsExactly(0.0, 0.5, 3.0, 3.5, 6.0, 6.5);
    }

    @Test
    void threadsWithLoopsNeedNoDurationHoweverLongTheyAreHeldUp() {
        String source =
                "{'duration': '0s', 'pattern': {'type': 'threads', 'threads': 2, 'rampUp': '0s', 'think': '0s'%s}}";
        String queue = Lab.policy("{'type': 'leaky-bucket', 'capacity': 10, 'rate': '1/m'}");
        Summary summary = Lab.summary(Lab.scenario("", source.formatted(", 'loops': 3"), queue));
        assertThat(summary.offered()).isEqualTo(6);
        // One is served each minute, and the last is sent when the fourth has its reply.
        assertThat(summary.durationNanos()).isEqualTo(3 * Durations.MINUTE + 1);
        assertThatThrownBy(() -> Lab.summary(Lab.scenario("", source.formatted(""), OPEN)))
                .hasMessageContaining("duration");
    }

    @Test
    void usersJoinAndLeaveWithTheirStages() {
        // The first user is there from 2 s to 10 s, and the second from 4 s to 8 s.
        String source =
                "{'duration': '500ms', 'pattern': {'type': 'users', 'stages': ['4s to 2', '4s to 2', '4s to 0'], 'think': '1s'}}";
        assertThat(Lab.decisions(Lab.scenario("", source, OPEN)))
                .extracting(Decision::seconds)
                .containsExactly(2.0, 3.5, 4.0, 5.0, 5.5, 6.5, 7.0, 8.0, 9.5);
    }

    @Test
    void aWaitSlowsAClosedLoopDownInsteadOfPilingUp() {
        String source =
                "{'duration': '0s', 'pattern': {'type': 'threads', 'threads': 4, 'rampUp': '0s', 'think': '0s'}}";
        Summary summary = Lab.summary(Lab.scenario(
                "'duration': '100s'", source, Lab.policy("{'type': 'leaky-bucket', 'capacity': 10, 'rate': '2/s'}")));
        assertThat(summary.rejected()).isZero();
        assertThat(summary.offered()).isCloseTo(200, within(5L));
    }

    @Test
    void aRefusedUserWhoNeverThinksStillLetsTimePass() {
        String source = "{'pattern': {'type': 'threads', 'threads': 1, 'rampUp': '0s', 'think': '0s'}}";
        assertThat(Lab.summary(Lab.scenario("'duration': '1s'", source, SHUT)).offered())
                .isEqualTo(1000);
    }
}
