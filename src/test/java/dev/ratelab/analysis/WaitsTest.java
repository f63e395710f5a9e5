package dev.ratelab.analysis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The short cuts that a run takes with waiting requests, held against counting each as it happens. */
class WaitsTest {
    private static final String BUSY = "{'clients': 300, 'pattern': {'type': 'poisson', 'rate': '1500/s'}},"
            + "{'name': 'spikes', 'clients': 3, 'pattern': {'type': 'bursts', 'at': ['1s', '1.1s', '19s'], 'size': 90}}";

    private static Scenario busy(String limiter) {
        return Lab.scenario("'duration': '20s', 'peakSpan': '700ms'", BUSY, Lab.policy(limiter));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'aspnet-token-bucket', 'tokenLimit': 4, 'tokensPerPeriod': 3, 'replenishmentPeriod': '700ms', 'queueLimit': 5",
                "'aspnet-token-bucket', 'tokenLimit': 1, 'tokensPerPeriod': 1, 'replenishmentPeriod': '13s', 'queueLimit': 1",
                "'aspnet-fixed-window', 'permitLimit': 4, 'window': '950ms', 'queueLimit': 9",
                "'aspnet-sliding-window', 'permitLimit': 5, 'window': '1s', 'segmentsPerWindow': 3, 'queueLimit': 1000"
            })
    void bookingAheadGivesTheSummaryOfWaitingForTimers(String limiter) {
        Scenario scenario = busy("{'type': " + limiter + "}");
        Setup setup = Lab.setup(scenario);
        Simulation timers = new Simulation(setup);
        Tally tally = new Tally(setup, scenario.peakSpanNanos());
        timers.observe(tally);
        timers.run(Progress.NONE);

        assertThat(timers.gate().timed()).isTrue();
        assertThat(new Simulation(setup.forTotals()).gate().timed()).isFalse();
        assertThat(Lab.summary(scenario)).isEqualTo(tally.summary(timers));
        assertThat(tally.summary(timers).delayed()).isPositive();
    }

    @Test
    void aBookedQueueMayNotRunOnForEver() {
        Scenario scenario =
                busy("{'type': 'aspnet-fixed-window', 'permitLimit': 1, 'window': '3000d', 'queueLimit': 50}");
        assertThatThrownBy(() -> Lab.summary(scenario)).hasMessageContaining("far past the limit of 10 years");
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
        for (int i = 0; i < 30_000; i++) {
            nowNanos += random.nextLong(gapNanos + 1);
            Service service = new Service(nowNanos + random.nextInt(2) * random.nextLong(9000 * gapNanos), i % 1000);
            sent.add(service);
            order.add(service.nanos(), service.client(), 1, nowNanos);
        }
        order.passOn(Durations.NEVER);

        sent.sort(Comparator.comparingLong(Service::nanos));
        assertThat(heard.equals(sent)).isTrue();
    }
}
