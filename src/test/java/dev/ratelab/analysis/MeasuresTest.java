package dev.ratelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.ratelab.analysis.compare.Approximation;
import dev.ratelab.analysis.compare.Comparison;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.Series;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures that are worked out from a run, on traffic small enough to follow. */
class MeasuresTest {
    private static final long SECOND = Durations.SECOND;

    private static String bursts(String client, int size, String at) {
        return "{'client': '%s', 'pattern': {'type': 'bursts', 'size': %d, 'at': [%s]}}".formatted(client, size, at);
    }

    private static Recording record(String traffic, String limiter) {
        return Recording.of(Lab.setup(Lab.scenario("", traffic, Lab.policy(limiter))), 10 * SECOND, 0, Progress.NONE);
    }

    @Test
    void aCounterWronglyAllowsAfterLateRequestsAndWronglyRejectsAfterEarlyOnes() {
        // At 15 s it takes half of the previous ten to count, where the log counts all or none.
        String counter = Lab.window("sliding-counter", 10, "10s");
        Approximation late = Approximation.ifEstimated(record(bursts("a", 10, "'9s', '15s'"), counter), Progress.NONE)
                .orElseThrow();
        assertThat(List.of(late.wronglyAllowed(), late.wronglyRejected())).containsExactly(5L, 0L);
        assertThat(late.differing().stream()).containsExactly(10, 11, 12, 13, 14);
        Approximation early = Approximation.ifEstimated(record(bursts("a", 10, "'1s', '15s'"), counter), Progress.NONE)
                .orElseThrow();
        assertThat(List.of(early.wronglyAllowed(), early.wronglyRejected())).containsExactly(0L, 5L);
        assertThat(early.differing().stream()).containsExactly(15, 16, 17, 18, 19);
    }

    @Test
    void segmentsForgetUpToASegmentEarly() {
        Recording recording =
                record(bursts("a", 10, "'1s', '10s'"), Lab.window("sliding-segments", 10, "10s", "'segments': 5"));
        assertThat(Approximation.ifEstimated(recording, Progress.NONE)
                        .orElseThrow()
                        .wronglyAllowed())
                .isEqualTo(10);
    }

    @Test
    void theComparisonMeasuresAccuracyBurstSmoothnessAndWait() {
        Function<String, Comparison> row =
                limiter -> Comparison.of(record(bursts("a", 10, "'9s', '11s'"), limiter), Progress.NONE);
        Comparison fixed = row.apply(Lab.window("fixed-window", 10, "10s"));
        assertThat(fixed.accuracy()).isEqualTo(0.5);
        assertThat(fixed.summary().overshoot()).contains(2.0);
        Comparison log = row.apply(Lab.window("sliding-log", 10, "10s"));
        assertThat(log.accuracy()).isEqualTo(1.0);
        assertThat(log.smoothness()).isEqualTo(0.1);
        assertThat(log.summary().state()).isEqualTo(new Summary.State(1, 80, 80));
        Comparison leaky = row.apply("{'type': 'leaky-bucket', 'capacity': 10, 'rate': '1/s'}");
        assertThat(leaky.smoothness()).isEqualTo(1);
        assertThat(leaky.summary().waits().maxNanos()).isEqualTo(9 * SECOND);
        assertThat(row.apply("{'type': 'concurrency', 'limit': 1}").accuracy()).isNaN();
    }

    @Test
    void findsTheNextRejectionAndDisagreement() {
        String traffic = bursts("a", 4, "'0s', '1m'");
        List<Recording> both = List.of(record(traffic, Lab.bucket(2, "1/s")), record(traffic, Lab.bucket(3, "1/s")));
        assertThat(Recording.nextRejection(both, 0)).hasValue(2);
        assertThat(Recording.nextRejection(both, 3)).hasValue(3);
        assertThat(Recording.nextDisagreement(both, 3)).hasValue(6);
        assertThat(Recording.nextDisagreement(both, 7)).isEmpty();
    }

    @Test
    void theClientTableSortsSearchesAndTimesLockOuts() {
        String traffic = String.join(
                ",",
                bursts("user-10", 1, "'0s', '1s', '4s', '10s', '11s'"),
                bursts("user-9", 2, "'0s'"),
                bursts("Admin", 1, "'0s'"));
        ClientTable table = ClientTable.of(
                Lab.setup(Lab.scenario("", traffic, Lab.policy(Lab.window("fixed-window", 1, "10s")))),
                10 * SECOND,
                Progress.NONE);
        Function<int[], List<String>> names =
                rows -> Arrays.stream(rows).mapToObj(table::name).toList();
        assertThat(names.apply(table.rows("", ClientTable.Column.CLIENT, false)))
                .containsExactly("Admin", "user-9", "user-10");
        assertThat(names.apply(table.rows("", ClientTable.Column.SHARE_REJECTED, true)))
                .containsExactly("user-10", "user-9", "Admin");
        assertThat(names.apply(table.rows(" ADM", ClientTable.Column.CLIENT, false)))
                .containsExactly("Admin");
        assertThat(table.lockOutNanos(table.rows("user-10", ClientTable.Column.CLIENT, false)[0]))
                .as("refused at 1 s, and free again at 10 s")
                .isEqualTo(9 * SECOND);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'client'", "'ip'"})
    void alertsFireAboveTheirThresholdAndConsecutiveSpansJoin(String key) {
        // Of each burst 9 pass: 10% are rejected at 5 s, and more at 15, 25 and 45 s.
        String traffic =
                String.join(",", bursts("a", 10, "'5s'"), bursts("a", 11, "'15s', '25s'"), bursts("a", 12, "'45s'"));
        String policy =
                "{'alerts': [{'span': '10s', 'rejected': '10%%'}, {'span': '10s', 'requests': 11}], 'rules': [{'key': %s, 'limiter': %s}]}"
                        .formatted(key, Lab.window("fixed-window", 9, "10s"));
        assertThat(Lab.summary(Lab.scenario("", traffic, policy)).alerts())
                .extracting(
                        firing -> firing.description().text(), Summary.Firing::fromNanos, Summary.Firing::untilNanos)
                .containsExactly(
                        tuple("over 10% rejected in 10 s", 10 * SECOND, 30 * SECOND),
                        tuple("over 10% rejected in 10 s", 40 * SECOND, 50 * SECOND),
                        tuple("over 11 requests in 10 s", 40 * SECOND, 50 * SECOND));
    }

    @Test
    void accuracyIsHeldAgainstOneStoreThatForgetsRejections() {
        // 20 at once against 10 in all: five stores pass ten too many.
        String pods =
                "{'cluster': {'nodes': 5}, 'rules': [{'limiter': %s}]}".formatted(Lab.window("sliding-log", 10, "10s"));
        Recording recording =
                Recording.of(Lab.setup(Lab.scenario("", bursts("a", 20, "'1s'"), pods)), 10 * SECOND, 0, Progress.NONE);
        assertThat(Comparison.of(recording, Progress.NONE).accuracy()).isEqualTo(0.5);
    }

    @Test
    void accuracyCountsARulesOwnCostOnce() {
        // Ten tokens at five a request pass two of these ten, and so does a log of the same limit.
        String policy = "{'rules': [{'cost': 5, 'limiter': %s}]}".formatted(Lab.bucket(10, "10/10s"));
        Scenario scenario = Lab.scenario("", bursts("a", 10, "'1s', '12s'"), policy);
        Comparison row = Comparison.of(
                Recording.of(Lab.setup(scenario), scenario.peakSpanNanos(), 0, Progress.NONE), Progress.NONE);
        assertThat(row.accuracy()).isEqualTo(1.0);
        assertThat(row.summary().spanNanos()).isEqualTo(10 * SECOND);
        assertThat(row.summary().overshoot()).contains(1.0);
    }

    @Test
    void clientsBehindOneAddressShareARowAndALockOutIncludesTheWait() {
        String office =
                "{'clients': 3, 'addresses': '192.0.2.7', 'pattern': {'type': 'bursts', 'size': 3, 'at': ['1s']}}";
        String policy = "{'rules': [{'key': 'ip', 'limiter': %s}]}"
                .formatted(Lab.window("fixed-window", 2, "10s", "'block': '15m'"));
        ClientTable table = ClientTable.of(
                Lab.setup(Lab.scenario("", office, policy)), ClientTable.By.ADDRESS, SECOND, Progress.NONE);
        int[] rows = table.rows("", ClientTable.Column.CLIENT, false);
        assertThat(rows).hasSize(1);
        assertThat(table.name(rows[0])).isEqualTo("192.0.2.7");
        assertThat(table.attempts(rows[0])).isEqualTo(3);
        assertThat(table.lockOutNanos(rows[0])).isEqualTo(900 * SECOND);
    }

    @Test
    void aSeriesKeepsEachColumnsExtremes() {
        SplittableRandom random = new SplittableRandom(1);
        double[] values = random.doubles(10_000).toArray();
        Series series = new Series(new Viewport(0, values.length, 100));
        for (int nanos = 0; nanos < values.length; nanos++) {
            series.add(nanos, values[nanos]);
        }
        List<Double> kept =
                IntStream.range(0, series.size()).mapToObj(series::value).toList();
        assertThat(kept).hasSizeLessThanOrEqualTo(400);
        for (int from = 0; from < values.length; from += 100) {
            DoubleSummaryStatistics column =
                    Arrays.stream(values, from, from + 100).summaryStatistics();
            assertThat(kept).contains(column.getMin(), column.getMax());
        }
    }
}
