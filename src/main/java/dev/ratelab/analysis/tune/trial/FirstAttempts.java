package dev.ratelab.analysis.tune.trial;

import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.function.Consumer;

/** Goes through the requests of some traffic, without their retries. */
public final class FirstAttempts {
    private FirstAttempts() {}

    /** The attempt object is reused. Closed-loop users send what they would send under the setup's policy. */
    public static void forEach(RunSetup setup, Progress progress, Consumer<Attempt> consumer) {
        if (setup.traffic().closedLoopSources().isEmpty()) {
            SimulatedAttempt attempt = new SimulatedAttempt();
            for (RequestBlock block : setup.traffic().blocks()) {
                for (int row = 0; row < block.size; row++) {
                    attempt.load(block, row);
                    consumer.accept(attempt);
                }
                progress.advanced(block.size);
            }
            return;
        }
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt attempt) {
                if (attempt.number == 0) {
                    consumer.accept(attempt);
                }
            }
        });
        simulation.run(progress);
    }
}
