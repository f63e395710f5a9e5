package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A second run of the same setup that says again what was served, in order of service. Trailing the first by a span,
 * it stands in for remembering that span, which for a daily quota can hold a billion requests.
 */
final class Echo {
    private final RunSetup setup;
    private final PeakMeter.Listener listener;
    private final PeakMeter.Reading reading;
    private long skipped;
    private @Nullable Simulation simulation;
    private @Nullable PeakMeter inOrder;

    Echo(RunSetup setup, PeakMeter.Reading reading, PeakMeter.Listener listener) {
        this.reading = reading;
        this.setup = setup;
        this.listener = listener;
    }

    /** Leaves out this many of the first services. */
    void skip(long services) {
        skipped = services;
    }

    /** Runs until the condition holds or everything has been said. */
    void runUntil(BooleanSupplier done) {
        if (simulation == null || inOrder == null) {
            PeakMeter meter = new PeakMeter(1, 0, (nanos, client, before, after) -> {
                if (after > before && skipped-- <= 0) {
                    listener.changed(nanos, client, before, after);
                }
            });
            inOrder = meter;
            simulation = new Simulation(setup);
            simulation.observe(new Observer() {
                @Override
                public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
                    int key = verdict < 0 ? -1 : reading.key(flight);
                    if (key >= 0 && reading.amount(flight) > 0) {
                        meter.makeRoomFor(key + 1);
                        meter.add(flight.timeNanos + verdict, key, reading.amount(flight), nowNanos);
                    }
                }
            });
        }
        simulation.runUntil(done, Progress.NONE);
        if (simulation.finished()) {
            inOrder.drain();
        }
    }
}
