package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.BitSet;

/** Notes which attempts were refused, and whose. {@link Recording} describes the fields. */
final class RejectionRecorder implements Observer.Bulk {
    private final long[] weights;
    private final int firstClosedLoopId;

    /** Without retries or closed-loop users, ids are ordinals and one set of bits serves for both. */
    private final boolean reacts;

    private final BitSet atFirst = new BitSet();

    /** A BitSet's words, which can be written without a branch. */
    private long[] words;

    RejectionRecorder(RunSetup setup) {
        weights = new long[setup.traffic().clients()];
        firstClosedLoopId = setup.firstClosedLoopId();
        reacts = setup.traffic().reacts();
        long expected = setup.traffic().expected();
        words = new long[(int) ((expected + expected / 64) / Long.SIZE)];
    }

    /** Runs a policy for nothing but the ids of the open-loop requests whose first attempts it refuses. */
    static BitSet atFirst(RunSetup setup, Progress progress) {
        Simulation simulation = new Simulation(setup);
        RejectionRecorder rejections = new RejectionRecorder(setup);
        simulation.observe(rejections);
        simulation.run(progress);
        return rejections.reacts ? rejections.atFirst : BitSet.valueOf(rejections.words);
    }

    @Override
    public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
        note(attempt.ordinal, attempt.client, verdict >>> 63);
        if (reacts && verdict < 0 && attempt.attempt == 0 && attempt.id < firstClosedLoopId) {
            atFirst.set(attempt.id);
        }
    }

    @Override
    public void decided(Batch batch) {
        for (int row = batch.fromRow; row < batch.toRow; row++) {
            note(batch.ids[row], batch.requests.client[row], batch.verdicts[row] >>> 63);
        }
    }

    private void note(int ordinal, int client, long refused) {
        if (ordinal >>> 6 >= words.length) {
            words = LongArrays.grow(words, (ordinal >>> 6) + 1);
        }
        words[ordinal >>> 6] |= refused << ordinal;
        weights[client] += 1 + (refused << 32);
    }

    Recording recording(Summary summary, Checkpoints checkpoints) {
        BitSet refused = BitSet.valueOf(words);
        return new Recording(summary, checkpoints, refused, reacts ? atFirst : refused, LongArrayList.wrap(weights));
    }
}
