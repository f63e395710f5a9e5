package dev.ratelab.analysis.summary;

import dev.ratelab.model.Progress;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a simulation a second time, one span behind the first, to tell a {@link PeakMeter} which served requests leave the span.
 * The meter could remember them, but the span of a daily quota can hold a billion requests.
 */
final class TrailingRun {
    private final RunSetup setup;
    private final PeakMeter.Feed feed;

    /** It only puts delayed requests in the order of their service. */
    private final PeakMeter inOrder;

    private long toSkip;
    private @Nullable Simulation simulation;

    TrailingRun(RunSetup setup, PeakMeter.Feed feed, PeakMeter.Listener listener) {
        this.setup = setup;
        this.feed = feed;
        inOrder = new PeakMeter(1, 0, (nanos, key, before, after) -> {
            if (after > before && toSkip-- <= 0) {
                listener.changed(nanos, key, before, after);
            }
        });
    }

    /** Leaves out this many of the first served requests, which the meter has remembered itself. */
    void skip(long served) {
        toSkip = served;
    }

    /** Runs until the condition holds or the run ends. */
    void runUntil(BooleanSupplier done) {
        if (simulation == null) {
            simulation = new Simulation(setup);
            simulation.observe(new Observer() {
                @Override
                public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                    feed.decided(inOrder, attempt, verdict, nowNanos);
                }
            });
        }
        simulation.runUntil(done, Progress.NONE);
        if (simulation.finished()) {
            inOrder.drain();
        }
    }
}
