package dev.ratelab.product.aspnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.KeyModel;
import dev.ratelab.limiter.LimiterContract;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Spec;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import org.junit.jupiter.api.Test;

class AspNetFixedWindowTest extends LimiterContract {
    @Override
    public Algorithm algorithm() {
        return new AspNetFixedWindow();
    }

    @Override
    public String settings(Pick pick) {
        return "'permitLimit': %s, 'window': '%s'".formatted(pick.amount(), HeartbeatModel.length(pick));
    }

    @Override
    public boolean remainingIsTheLargestCost() {
        return false;
    }

    @Override
    public KeyModel model(Spec<Algorithm> spec, long startEpochNanos) {
        return HeartbeatModel.window(spec.settings(), 1);
    }

    private static Scenario queued(String traffic) {
        return Lab.scenario(
                "'duration': '3000d'",
                traffic,
                Lab.policy("{'type': 'aspnet-fixed-window', 'permitLimit': 1, 'window': '1s', 'queueLimit': 2}"));
    }

    @Test
    void anEmptyQueueHasNoTimer() {
        Simulation simulation = new Simulation(
                Lab.setup(queued("{'pattern': {'type': 'bursts', 'at': ['50ms', '2999d'], 'size': 2}}")));
        simulation.runUntil(Durations.DAY, Simulation.ALL, Progress.NONE);
        assertThat(simulation.nowNanos()).isEqualTo(1100 * Durations.MILLISECOND);
    }

    @Test
    void aCopyKeepsItsWaitersAndTheirTimer() {
        Simulation simulation =
                new Simulation(Lab.setup(queued("{'pattern': {'type': 'bursts', 'at': ['50ms'], 'size': 4}}")));
        simulation.runUntil(Durations.SECOND, Simulation.ALL, Progress.NONE);
        assertThat(Lab.decisions(simulation.copy()).stream().map(Lab.Decision::verdict))
                .containsExactly(1050 * Durations.MILLISECOND, 2050 * Durations.MILLISECOND);
    }
}
