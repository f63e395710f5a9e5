package dev.ratelab.analysis.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.study.TuningQuery;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the tuner's figures against ordinary runs that start at every phase of the clock. */
class PhasesTest {
    private static final long STEP_NANOS = 5 * Durations.MILLISECOND;
    private static final long WINDOW_NANOS = Durations.SECOND;
    private static final List<Measure> LOSSES =
            List.of(Measure.REJECTED, Measure.LEGITIMATE_REJECTED, Measure.ABUSE_ADMITTED, Measure.CLIENTS_AFFECTED);

    /** Bursts on a grid of twice the step, so that the runs put an edge on and between all of them. */
    private static Scenario scenario(Pick pick, String costs, String policy) {
        String traffic = IntStream.range(0, 4)
                .mapToObj(i ->
                        "{'name': 's%d', 'abusive': %s, 'cost': %s, 'pattern': {'type': 'bursts', 'at': [%s], 'size': %d}}"
                                .formatted(i, i == 0, costs, instants(pick), pick.between(1, 3)))
                .collect(Collectors.joining(", "));
        return Lab.scenario("", traffic, policy);
    }

    private static String instants(Pick pick) {
        return pick.random()
                .longs(7, 0, 400)
                .sorted()
                .mapToObj(step -> "'" + 10 * step + "ms'")
                .collect(Collectors.joining(", "));
    }

    private static double[] worstOfRuns(Scenario scenario) {
        double[] worst = new double[LOSSES.size()];
        for (long nanos = 0; nanos < WINDOW_NANOS; nanos += STEP_NANOS) {
            List<Lab.Decision> all = Lab.decisions(
                    new Scenario(scenario.settings().with(Scenario.START, Traffic.DEFAULT_START.plusNanos(nanos))));
            double[] figures = {
                share(all.stream(), Lab.Decision::refused),
                share(all.stream().filter(each -> !each.client().equals("s0")), Lab.Decision::refused),
                share(all.stream().filter(each -> each.client().equals("s0")), each -> !each.refused()),
                (double) all.stream()
                        .filter(Lab.Decision::refused)
                        .map(Lab.Decision::client)
                        .distinct()
                        .count()
            };
            Arrays.setAll(worst, i -> Math.max(worst[i], figures[i]));
        }
        return worst;
    }

    private static double share(Stream<Lab.Decision> decisions, Predicate<Lab.Decision> test) {
        return decisions.mapToInt(each -> test.test(each) ? 1 : 0).average().orElseThrow();
    }

    private static Tuner tuner(Scenario scenario, String range, Goals goals) {
        TunedRule target = new TunedRule(scenario, 0, 0);
        return new Tuner(
                new Study(
                        target,
                        List.of(TuningQuery.Varied.parse(range).of(target.limiter(), 64)),
                        goals,
                        Measure.REJECTED),
                Lab.traffic(scenario),
                Progress.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            client | 1          | 'type': 'fixed-window'
            global | 1          | 'type': 'fixed-window'
            client | 2          | 'type': 'fixed-window', 'countRejected': true
            client | ['1', '3'] | 'type': 'fixed-window'
            global | 1          | 'type': 'fixed-window', 'block': '300ms'
            client | 1          | 'type': 'sliding-segments', 'segments': 4
            global | ['1', '3'] | 'type': 'sliding-segments', 'segments': 2
            """)
    void aWindowsFiguresAreTheWorstOfAllPhases(String key, String costs, String limiter) {
        for (int seed = 0; seed < 6; seed++) {
            Pick pick = new Pick(seed, false);
            Scenario scenario = scenario(
                    pick,
                    costs,
                    "{'rules': [{'key': '%s', 'limiter': {%s, 'limit': %d, 'window': '1s'}}]}"
                            .formatted(key, limiter, pick.between(1, key.equals("global") ? 20 : 8)));
            Trial trial = tuner(scenario, "limit=1..9", Goals.NONE)
                    .trial(new TunedRule(scenario, 0, 0).limiter(), Progress.NONE);
            assertThat(LOSSES.stream().mapToDouble(trial::value).toArray())
                    .as("seed " + seed)
                    .containsExactly(worstOfRuns(scenario));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'type': 'fixed-window'",
                "'type': 'sliding-counter'",
                "'type': 'sliding-segments', 'segments': 4"
            })
    void theOptimumRejectsNothingAtAnyPhaseAndOneLessDoes(String limiter) {
        for (int seed = 0; seed < 6; seed++) {
            Scenario scenario =
                    scenario(new Pick(seed, false), "1", Lab.policy("{" + limiter + ", 'limit': 1, 'window': '1s'}"));
            Spec<Algorithm> best = tuner(scenario, "limit=1..99", new Goals(Settings.NONE.with(Goals.REJECTED, 0.0)))
                    .optimum()
                    .orElseThrow()
                    .limiter();
            TunedRule target = new TunedRule(scenario, 0, 0);
            assertThat(worstOfRuns(target.with(best).scenario())[0])
                    .as("seed " + seed)
                    .isZero();
            assertThat(worstOfRuns(target.with(best.with(best.settings().with(Algorithm.LIMIT, capacity(best) - 1)))
                            .scenario())[0])
                    .as("seed " + seed)
                    .isPositive();
        }
    }

    /** The model tries an edge at every request, and works out each estimate from the counter's definition. */
    @Test
    void aSlidingCountersOptimumRejectsNothingAtAnyPhaseOfLargeTraffic() {
        long windowNanos = 10 * Durations.SECOND;
        for (int seed = 0; seed < 5; seed++) {
            Scenario scenario = Lab.scenario(
                    "'duration': '5m', 'seed': " + seed,
                    "{'cost': ['1', '2'], 'pattern': {'type': 'poisson', 'rate': '9/s'}}",
                    Lab.policy(Lab.window("sliding-counter", 5, "10s")));
            List<Lab.Decision> requests = Lab.decisions(scenario);
            long most = 0;
            for (Lab.Decision edge : requests) {
                long[] counts = new long[40];
                for (Lab.Decision request : requests) {
                    long nanos = request.timeNanos() + 2 * windowNanos - edge.timeNanos() % windowNanos;
                    int window = (int) (nanos / windowNanos);
                    counts[window] += request.cost();
                    most = Math.max(
                            most,
                            counts[window - 1] * (windowNanos - nanos % windowNanos) / windowNanos + counts[window]);
                }
            }
            Tuner tuner = tuner(scenario, "limit=1..400", new Goals(Settings.NONE.with(Goals.REJECTED, 0.0)));
            assertThat(tuner.optimum().map(best -> capacity(best.limiter()))).contains(most);
        }
    }

    /** Two bursts of 10 lie on either side of the refill at 10 s, and 20 tokens are needed if it comes at another time. */
    @Test
    void aSharedRefillCannotRelyOnFallingInsideABurst() {
        Scenario scenario = Lab.scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': ['9s', '11s'], 'size': 10}}",
                Lab.policy(
                        "{'type': 'token-bucket', 'capacity': 10, 'refill': '10/10s', 'refillMode': 'interval', 'firstRefill': '0s'}"));
        assertThat(Lab.summary(scenario).rejected()).isZero();
        assertThat(tuner(scenario, "capacity=1..99", Goals.NONE.orDefault())
                        .optimum()
                        .map(best -> capacity(best.limiter())))
                .contains(20L);
    }

    /** At the given phase the other rule passes 5 of the burst, but an edge inside the burst lets all 10 reach the bucket. */
    @Test
    void anotherRulesWindowIsMovedToo() {
        Scenario scenario = Lab.scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': ['1s', '2s'], 'size': 5}}",
                Lab.policy(Lab.bucket(1, "1/h"), Lab.window("fixed-window", 5, "1m")));
        Goals goals = new Goals(Settings.NONE.with(Goals.PEAK, 5L));
        Scenario overAMinute = new Scenario(scenario.settings().with(Scenario.PEAK_SPAN, Durations.MINUTE));
        Spec<Algorithm> loose = new TunedRule(Lab.scenario("", "", Lab.policy(Lab.bucket(50, "1/h"))), 0, 0).limiter();
        assertThat(tuner(overAMinute, "capacity=1..99", goals)
                        .trial(loose, Progress.NONE)
                        .value(Measure.PEAK))
                .isEqualTo(10);
    }

    /** There are far more requests than phases to try, and only one phase in 600 holds the whole burst in a window. */
    @ParameterizedTest
    @ValueSource(strings = {"1", "['1', '2']"})
    void aNarrowWorstPhaseIsFoundInLargeTraffic(String costs) {
        Scenario scenario = Lab.scenario(
                "'duration': '10m'",
                "{'clients': 9000, 'cost': %s, 'pattern': {'type': 'poisson', 'rate': '50/s'}}, {'name': 'b', 'pattern': {'type': 'bursts', 'at': ['37s', '96.9s'], 'size': 30}}"
                        .formatted(costs),
                Lab.policy(Lab.window("fixed-window", 5, "1m")));
        assertThat(tuner(scenario, "limit=1..99", new Goals(Settings.NONE.with(Goals.REJECTED, 0.0)))
                        .optimum()
                        .map(best -> capacity(best.limiter())))
                .contains(60L);
    }

    static long capacity(Spec<Algorithm> limiter) {
        return limiter.type().shape(limiter.settings()).capacity();
    }

    /** The window exists only after the change, and its edge at 60 s would split the burst. */
    @Test
    void aWindowThatAChangeBringsInIsMovedToo() {
        Scenario scenario = Lab.scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': ['59s', '61s'], 'size': 5}}",
                "{'rules': [{'limiter': %s, 'changes': [{'at': '1s', 'limiter': {'type': 'fixed-window'}}]}]}"
                        .formatted(Lab.window("sliding-log", 5, "1m")));
        assertThat(Lab.summary(scenario).rejected()).isZero();
        assertThat(tuner(scenario, "limit=1..99", Goals.NONE.orDefault())
                        .optimum()
                        .map(best -> capacity(best.limiter())))
                .contains(10L);
    }
}
