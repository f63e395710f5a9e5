package dev.ratelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The short cuts that a run takes with waiting requests, held against counting each as it happens. */
class WaitsTest {
    private static final String BUSY = "{'clients': 300, 'pattern': {'type': 'poisson', 'rate': '1500/s'}},"
            + "{'name': 'spikes', 'clients': 3, 'cost': 3, 'endpoints': 'GET /a', 'pattern': {'type': 'bursts', 'at': ['1s', '1.1s', '19s'], 'size': 90}}";

    private static final String ALERT = "{'span': '1s', 'rejected': '20%'}";

    private static Scenario busy(String policy) {
        return Lab.scenario("'duration': '20s', 'peakSpan': '700ms'", BUSY, policy);
    }

    static Stream<String> queues() {
        return Stream.of(
                        "'aspnet-token-bucket', 'tokenLimit': 4, 'tokensPerPeriod': 3, 'replenishmentPeriod': '700ms', 'queueLimit': 5",
                        "'aspnet-token-bucket', 'tokenLimit': 1, 'tokensPerPeriod': 1, 'replenishmentPeriod': '13s', 'queueLimit': 1",
                        "'aspnet-token-bucket', 'tokenLimit': 3, 'tokensPerPeriod': 11, 'replenishmentPeriod': '1s', 'queueLimit': 8",
                        "'aspnet-fixed-window', 'permitLimit': 4, 'window': '950ms', 'queueLimit': 9",
                        "'aspnet-sliding-window', 'permitLimit': 5, 'window': '1s', 'segmentsPerWindow': 3, 'queueLimit': 1000")
                .flatMap(limiter -> Stream.of(limiter, limiter + ", 'queueProcessingOrder': 'NewestFirst'"))
                .flatMap(limiter -> Stream.of("client", "global")
                        .map(key -> "{'rules': [{'key': '%s', 'limiter': {'type': %s}}], 'alerts': [%s]}"
                                .formatted(key, limiter, ALERT)));
    }

    private record Verdict(
            int id, long arrivalNanos, int client, int caller, int call, int cost, long verdict, long nanos) {}

    /** Lists verdicts, in batches or with the event loop. */
    private record Listing(List<Verdict> verdicts, int singledOut) implements Observer.Bulk {
        @Override
        public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
            verdicts.add(new Verdict(
                    flight.id,
                    flight.timeNanos,
                    flight.client,
                    flight.caller,
                    flight.call,
                    flight.cost,
                    verdict,
                    nowNanos));
        }

        @Override
        public void decided(Batch batch) {
            RequestBlock block = batch.requests;
            for (int row = batch.fromRow; row < batch.toRow; row++) {
                verdicts.add(new Verdict(
                        batch.ids[row],
                        block.timeNanos[row],
                        block.client[row],
                        block.caller[row],
                        block.call[row],
                        block.cost[row],
                        batch.verdicts[row],
                        batch.decidedNanos[row]));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("queues")
    void aQueueInBatchesGivesTheVerdictsOfTheEventLoopWhicheverTakesOver(String policy) {
        assertBatchesMatchTheEventLoop(busy(policy));
    }

    @ParameterizedTest
    @MethodSource("queues")
    void soDoesAQueueWithLessThanOneArrivalAHeartbeat(String policy) {
        assertBatchesMatchTheEventLoop(Lab.scenario(
                "'duration': '10m', 'peakSpan': '700ms'",
                "{'clients': 2, 'pattern': {'type': 'poisson', 'rate': '9/s'}}",
                policy));
    }

    private static void assertBatchesMatchTheEventLoop(Scenario scenario) {
        RunSetup setup = Lab.setup(scenario);
        List<Verdict> expected = new ArrayList<>();
        Simulation events = new Simulation(setup);
        SummaryCollector tally = SummaryCollector.withRulePeaks(setup, scenario.peakSpanNanos());
        events.observe(tally.and(new Listing(expected, Observer.Bulk.EVERYONE)));
        events.run(Progress.NONE);

        List<Verdict> inTurns = new ArrayList<>();
        Simulation relay = new Simulation(setup);
        for (int leg = 1; !relay.finished(); leg++) {
            relay = relay.copy();
            relay.observe(new Listing(inTurns, leg % 4 == 0 ? Observer.Bulk.EVERYONE : Observer.Bulk.NOBODY));
            relay.runUntil((long) leg * leg * 100 * Durations.MILLISECOND, 3001L * leg, Progress.NONE);
        }

        assertThat(inTurns.equals(expected)).isTrue();
        assertThat(Lab.summary(scenario)).isEqualTo(tally.summary(events));
        assertThat(tally.summary(events).delayed()).isPositive();
    }

    /** Rings come and go past 16,384 keys, and a turn serves more than one batch holds. */
    @ParameterizedTest
    @MethodSource("queues")
    void soDoesAQueueWithManyKeys(String policy) {
        String crowd =
                "{'name': 'crowd', 'clients': 20000, 'pattern': {'type': 'bursts', 'at': ['0.05s', '1.5s'], 'size': 110000}},";
        assertBatchesMatchTheEventLoop(Lab.scenario("'duration': '20s', 'peakSpan': '700ms'", crowd + BUSY, policy));
    }

    /** The echo runs the event loop, and takes over in the middle of a turn that went in batches. */
    @ParameterizedTest
    @ValueSource(strings = {"OldestFirst", "NewestFirst"})
    void aQueuesPeaksAreTheSameFromAnEchoAsFromMemory(String order) {
        Scenario scenario = Lab.scenario(
                "'duration': '5s', 'peakSpan': '1500ms'",
                "{'clients': 2000, 'pattern': {'type': 'poisson', 'rate': '20000/s'}}",
                Lab.policy(
                        "{'type': 'aspnet-fixed-window', 'permitLimit': 3, 'window': '1s', 'queueLimit': 4, 'queueProcessingOrder': '%s'}"
                                .formatted(order)));
        Simulation simulation = new Simulation(Lab.setup(scenario));
        SummaryCollector tally = new SummaryCollector(simulation.setup(), scenario.peakSpanNanos(), 12_000, true);
        simulation.observe(tally);
        simulation.run(Progress.NONE);

        assertThat(tally.summary(simulation)).isEqualTo(Lab.summary(scenario));
        // The span takes in two windows' permits, and at most a third's.
        assertThat(tally.summary(simulation).peak()).isBetween(6L, 9L);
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
    void aBurstInThePresentPagesLastNanosecondKeepsItsPlace() {
        Scenario scenario = Lab.scenario(
                "'peakSpan': '1s'",
                "{'name': 'one', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 2}},"
                        + "{'name': 'all', 'clients': 100000, 'pattern': {'type': 'bursts', 'at': ['1073741823ns', '2.1s'], 'size': 100000}}",
                Lab.policy("{'type': 'leaky-bucket', 'capacity': 2, 'rate': '1/s'}"));

        // The bursts are over a second apart, and one of the first client's two falls in with each.
        assertThat(Lab.summary(scenario).peakOfAll()).isEqualTo(100_001);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 1000, 1L << 22, 1L << 43})
    void sortedServicesComeInOrderOfTimeAndThenOfArrival(long gapNanos) {
        record Service(long nanos, int client) {}
        SplittableRandom random = new SplittableRandom(gapNanos);
        List<Service> sent = new ArrayList<>();
        List<Service> heard = new ArrayList<>();
        ServiceOrder order = new ServiceOrder(new PeakMeter(1, 1000, (nanos, client, before, after) -> {
            if (after > before) {
                heard.add(new Service(nanos, client));
            }
        }));
        long nowNanos = 0;
        for (int i = 0; i < 200_000; i++) {
            nowNanos += random.nextLong(gapNanos + 1);
            // One very long wait, halfway, widens the pages.
            long waitNanos = i == 100_000 ? 1L << 60 : random.nextInt(2) * random.nextLong(9000 * gapNanos);
            Service service = new Service(nowNanos + waitNanos, i % 1000);
            sent.add(service);
            order.add(service.nanos(), service.client(), 1, nowNanos);
        }
        order.passOn(Durations.NEVER);

        sent.sort(Comparator.comparingLong(Service::nanos));
        assertThat(heard.equals(sent)).isTrue();
    }
}
