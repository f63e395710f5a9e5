package dev.ratelab.analysis.replay;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;

/** Notes which attempts were rejected, and whose they were. {@link Recording} describes the fields. */
public final class RejectionRecorder implements Observer.Bulk {
    private final long[] weights;
    private final int firstClosedLoopId;
    private final BitSet byOrdinal = new BitSet();

    /** Without retries or closed-loop users, ids are ordinals, and this is the same object as {@link #byOrdinal}. */
    private final BitSet byId;

    RejectionRecorder(RunSetup setup) {
        weights = new long[setup.traffic().clients()];
        firstClosedLoopId = setup.firstClosedLoopId();
        byId = setup.traffic().reacts() ? new BitSet() : byOrdinal;
    }

    /** Runs a policy, and returns the ids of the open-loop requests whose first attempts it rejects. */
    public static BitSet atFirst(RunSetup setup, Progress progress) {
        RejectionRecorder recorder = new RejectionRecorder(setup);
        Simulation simulation = new Simulation(setup);
        simulation.observe(recorder);
        simulation.run(progress);
        return recorder.byId;
    }

    @Override
    public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
        note(attempt.ordinal, attempt.client, verdict);
        if (verdict < 0 && attempt.number == 0 && attempt.id < firstClosedLoopId) {
            byId.set(attempt.id);
        }
    }

    @Override
    public void decided(Batch batch) {
        for (int row = batch.fromRow; row < batch.toRow; row++) {
            note(batch.ids[row], batch.requests.client[row], batch.verdicts[row]);
        }
    }

    private void note(int ordinal, int client, long verdict) {
        weights[client]++;
        if (verdict < 0) {
            weights[client] += 1L << Integer.SIZE;
            byOrdinal.set(ordinal);
        }
    }

    Recording recording(Summary summary, Checkpoints checkpoints) {
        return new Recording(summary, checkpoints, byOrdinal, byId, LongArrayList.wrap(weights));
    }
}
