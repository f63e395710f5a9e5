package dev.ratelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.analysis.summary.PeakMeter;
import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.analysis.trace.Focus;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Lab.Decision;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** However a point in a run is reached, it is what a straight run from the start finds there. */
@ParameterizedClass
@MethodSource("dev.ratelab.testing.Samples#all")
class ReplayTest {
    private static final long SPAN_NANOS = 2 * Durations.SECOND;

    @Parameter
    Scenario scenario;

    private RunSetup setup;
    private List<Decision> straight;
    private Recording recording;

    @BeforeEach
    void run() {
        setup = Lab.setup(scenario);
        straight = Lab.decisions(new Simulation(setup));
        recording = Recording.of(setup, SPAN_NANOS, 100_000_000, Progress.NONE);
    }

    @Test
    void aCopyAndItsOriginalBothFinishTheSameRun() {
        Simulation original = new Simulation(setup);
        original.runUntil(Durations.NEVER, 5003, Progress.NONE);
        assertThat(original.arrivals()).isEqualTo(5003);
        long decided =
                Arrays.stream(Outcome.values()).mapToLong(original::count).sum();
        Simulation rewound = new Simulation(setup);
        rewound.run(Progress.NONE);
        rewound.copyFrom(original);
        for (Simulation simulation : List.of(original.copy(), rewound, original)) {
            assertThat(Lab.decisions(simulation)).isEqualTo(straight.subList((int) decided, straight.size()));
        }
    }

    @Test
    void theSummaryIsTheSameInBulkAndOneByOne() {
        Simulation simulation = new Simulation(setup);
        SummaryCollector collector = SummaryCollector.withRulePeaks(setup, SPAN_NANOS);
        BitSet refused = new BitSet();
        simulation.observe(collector.and(new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                refused.set(attempt.ordinal, verdict < 0);
            }
        }));
        simulation.run(Progress.NONE);
        assertThat(recording.summary()).isEqualTo(collector.summary(simulation));
        assertThat(recording.refused()).isEqualTo(refused);
        assertThat(recording.summary().rejected())
                .isEqualTo(refused.cardinality())
                .isPositive();
        assertThat(recording.refusedAtFirst().stream().boxed().toList())
                .isEqualTo(straight.stream()
                        .filter(each -> each.refused() && each.attempt() == 0 && each.id() < setup.firstClosedLoopId())
                        .map(Decision::id)
                        .sorted()
                        .toList());
    }

    @Test
    void peaksAreTheSameFromATrailingRunAsFromMemory() {
        PeakMeter.Feed feed = (target, attempt, verdict, nowNanos) -> target.add(
                attempt.timeNanos + Math.max(0, verdict), attempt.client, verdict < 0 ? 0 : attempt.cost, nowNanos);
        PeakMeter meter = new PeakMeter(SPAN_NANOS, setup.traffic().clients(), setup, feed, 1);
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                feed.decided(meter, attempt, verdict, nowNanos);
            }
        });
        simulation.run(Progress.NONE);
        assertThat(straight.stream().filter(each -> !each.refused()).count()).isGreaterThan(4096);
        assertThat(meter.drain().peakOfAll())
                .isEqualTo(recording.summary().peakOfAll())
                .isEqualTo(peak(straight));
        assertThat(meter.peak())
                .isEqualTo(recording.summary().peak())
                .isEqualTo(byClient().values().stream()
                        .mapToLong(ReplayTest::peak)
                        .max()
                        .orElseThrow());
        meter.advanceTo(Durations.HOUR);
        assertThat(IntStream.range(0, setup.traffic().clients()).mapToLong(meter::trailing))
                .containsOnly(0L);
    }

    private Map<String, List<Decision>> byClient() {
        return straight.stream().collect(Collectors.groupingBy(Decision::client));
    }

    private static long peak(List<Decision> decisions) {
        TreeMap<Long, Long> changes = new TreeMap<>();
        decisions.stream().filter(each -> !each.refused()).forEach(each -> {
            changes.merge(each.timeNanos() + each.verdict(), (long) each.cost(), Long::sum);
            changes.merge(each.timeNanos() + each.verdict() + SPAN_NANOS, (long) -each.cost(), Long::sum);
        });
        long[] levels = changes.values().stream().mapToLong(Long::longValue).toArray();
        Arrays.parallelPrefix(levels, Long::sum);
        return Arrays.stream(levels).max().orElse(0);
    }

    @Test
    void theCursorShowsTheSameStateScrubbedEitherWay() {
        Focus focus = Lab.focus(setup, 0);
        PlayheadState cursor = new PlayheadState(recording.checkpoints());
        for (long millis : new long[] {90_000, 90_001, 3_000, 61_500, 0, 44_000, 99_999}) {
            long nanos = millis * Durations.MILLISECOND;
            PlayheadState.Still still = cursor.at(nanos, Simulation.ALL, focus, Progress.NONE);
            assertThat(still)
                    .isEqualTo(
                            new PlayheadState(Checkpoints.none(setup)).at(nanos, Simulation.ALL, focus, Progress.NONE));
            assertThat(still.mechanism()).isPresent();
            assertThat(still.arrivals())
                    .isEqualTo(straight.stream()
                            .filter(each -> each.timeNanos() <= nanos)
                            .count());
        }
    }

    @Test
    void explanationsGiveTheRunsVerdicts() {
        new SplittableRandom(1)
                .ints(8, 0, straight.size())
                .mapToObj(straight::get)
                .forEach(decision -> {
                    Explanation explanation = Explainer.ofRequest(
                                    recording.checkpoints(), decision.id(), decision.attempt(), Progress.NONE)
                            .orElseThrow();
                    assertThat(explanation.verdict()).isEqualTo(decision.verdict());
                    assertThat(explanation.request().timeNanos()).isEqualTo(decision.timeNanos());
                    assertThat(explanation.request().clientName()).isEqualTo(decision.client());
                    assertThat(explanation.rules().stream().filter(Explanation.RuleWorking::decided))
                            .hasSize(decision.verdict() == 0 ? 0 : 1);
                });
        assertThat(Explainer.ofRequest(recording.checkpoints(), 1_000_000, 0, Progress.NONE))
                .isEmpty();
    }

    @Test
    void aTraceCountsEachBinAndMarksEachAttempt() {
        Viewport view = new Viewport(70 * Durations.SECOND, 71 * Durations.SECOND, 300);
        Focus focus = Lab.focus(setup, 0);
        Trace trace = Trace.of(recording, focus, new BitSet(), view, Progress.NONE);
        for (Trace.Bin bin : trace.bins()) {
            List<Decision> inBin = between(bin.fromNanos(), bin.fromNanos() + trace.binNanos());
            assertThat(bin.offered()).isEqualTo(inBin.size());
            assertThat(bin.rejected())
                    .isEqualTo(inBin.stream().filter(Decision::refused).count());
            assertThat(bin.firstAttempts())
                    .isEqualTo(
                            inBin.stream().filter(each -> each.attempt() == 0).count());
        }
        assertThat(trace.marks().orElseThrow().stream().map(Trace.Mark::nanos))
                .containsExactlyInAnyOrderElementsOf(between(view.fromNanos(), view.toNanos()).stream()
                        .map(Decision::timeNanos)
                        .toList());
        Trace fromZero =
                Trace.of(Recording.of(setup, SPAN_NANOS, 0, Progress.NONE), focus, new BitSet(), view, Progress.NONE);
        assertThat(trace).usingRecursiveComparison().isEqualTo(fromZero);
    }

    private List<Decision> between(long fromNanos, long untilNanos) {
        return straight.stream()
                .filter(each -> each.timeNanos() >= fromNanos && each.timeNanos() < untilNanos)
                .toList();
    }

    @Test
    void theClientTableAddsUpEachClient() {
        ClientTable table = ClientTable.of(setup, SPAN_NANOS, Progress.NONE);
        Map<String, List<Decision>> byClient = byClient();
        int[] rows = table.rows("", ClientTable.Column.REJECTED, true);
        assertThat(rows).hasSize(byClient.size());
        assertThat(Arrays.stream(rows).mapToObj(table::rejected).toList())
                .isSortedAccordingTo(Comparator.reverseOrder());
        for (int client : rows) {
            List<Decision> own = byClient.get(table.name(client));
            assertThat(table.attempts(client)).isEqualTo(own.size());
            assertThat(table.rejected(client))
                    .isEqualTo(own.stream().filter(Decision::refused).count());
            assertThat(table.peak(client))
                    .isEqualTo(peak(own.stream()
                            .map(each -> new Decision(0, 0, each.timeNanos(), "", 1, 0))
                            .toList()));
        }
    }
}
