package dev.ratelab.analysis.tune;

import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.function.Consumer;

/** Goes through the requests of some traffic, without their retries. */
final class FirstAttempts {
    private FirstAttempts() {}

    /** The visitor must copy what it keeps. Closed-loop users send what they would under the setup's policy. */
    static void forEach(RunSetup setup, Progress progress, Consumer<Attempt> visitor) {
        if (setup.traffic().crowds().isEmpty()) {
            SimulatedAttempt flight = new SimulatedAttempt();
            for (RequestBlock block : setup.traffic().blocks()) {
                visit(block, flight, visitor);
                progress.advanced(block.size);
            }
            return;
        }
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt flight) {
                if (flight.attempt == 0) {
                    visitor.accept(flight);
                }
            }
        });
        simulation.run(progress);
    }

    private static void visit(RequestBlock block, SimulatedAttempt flight, Consumer<Attempt> visitor) {
        for (int row = 0; row < block.size; row++) {
            flight.load(block, row);
            visitor.accept(flight);
        }
    }
}
