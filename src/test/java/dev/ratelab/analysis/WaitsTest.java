package dev.ratelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Peaks and memory in runs where requests wait. */
class WaitsTest {
    private static final String BUSY = "{'clients': 300, 'pattern': {'type': 'poisson', 'rate': '1500/s'}},"
            + "{'name': 'spikes', 'clients': 3, 'cost': 3, 'endpoints': 'GET /a', 'pattern': {'type': 'bursts', 'at': ['1s', '1.1s', '19s'], 'size': 90}}";

    private static Scenario busy(String policy) {
        return Lab.scenario("'duration': '20s', 'peakSpan': '700ms'", BUSY, policy);
    }

    @ParameterizedTest
    @ValueSource(strings = {"OldestFirst", "NewestFirst"})
    void aQueuesPeaksAreTheSameFromATrailingRunAsFromMemory(String order) {
        Scenario scenario = Lab.scenario(
                "'duration': '5s', 'peakSpan': '1500ms'",
                "{'clients': 2000, 'pattern': {'type': 'poisson', 'rate': '20000/s'}}",
                Lab.policy(
                        "{'type': 'aspnet-fixed-window', 'permitLimit': 3, 'window': '1s', 'queueLimit': 4, 'queueProcessingOrder': '%s'}"
                                .formatted(order)));
        Simulation simulation = new Simulation(Lab.setup(scenario));
        SummaryCollector collector = new SummaryCollector(simulation.setup(), scenario.peakSpanNanos(), 12_000, true);
        simulation.observe(collector);
        simulation.run(Progress.NONE);

        assertThat(collector.summary(simulation)).isEqualTo(Lab.summary(scenario));
        // The span takes in two windows' permits, and at most a third's.
        assertThat(collector.summary(simulation).peak()).isBetween(6L, 9L);
    }

    @Test
    void burstsThatPushOutLeaveNoMoreBehindThanTheQueuesHold() {
        String bursts = IntStream.range(0, 200)
                .mapToObj(
                        i -> "{'name': 's%d', 'client': 'c%d', 'pattern': {'type': 'bursts', 'at': '%ds', 'size': 300}}"
                                .formatted(i, i, i))
                .collect(Collectors.joining(","));
        Simulation simulation = new Simulation(
                Lab.setup(
                        Lab.scenario(
                                "'peakSpan': '1s'",
                                bursts,
                                Lab.policy(
                                        "{'type': 'aspnet-fixed-window', 'permitLimit': 1, 'window': '1h', 'queueLimit': 1, 'queueProcessingOrder': 'NewestFirst'}"))));
        long emptyBytes = simulation.heapBytes();
        simulation.runUntil(Durations.HOUR - 1, Simulation.ALL, Progress.NONE);

        assertThat(simulation.count(Outcome.REJECTED)).isEqualTo(200 * 298);
        assertThat(simulation.heapBytes() - emptyBytes).isLessThan(200 * 1000);
    }

    @Test
    void aQueueMayNotRunOnForEver() {
        Scenario scenario = busy(
                Lab.policy("{'type': 'aspnet-fixed-window', 'permitLimit': 1, 'window': '3000d', 'queueLimit': 50}"));
        assertThatThrownBy(() -> Lab.summary(scenario)).hasMessageContaining("far past the limit of 10 years");
    }

    @Test
    void aDelayedRequestCountsWhenItIsServed() {
        Scenario scenario = Lab.scenario(
                "'peakSpan': '1s'",
                "{'name': 'one', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 2}},"
                        + "{'name': 'all', 'clients': 100000, 'pattern': {'type': 'bursts', 'at': ['1073741823ns', '2.1s'], 'size': 100000}}",
                Lab.policy("{'type': 'leaky-bucket', 'capacity': 2, 'rate': '1/s'}"));

        // The bursts are over a second apart, and one of the first client's two falls in with each.
        assertThat(Lab.summary(scenario).peakOfAll()).isEqualTo(100_001);
    }
}
