package dev.ratelab.analysis.trace;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Feeds a {@link Tracer} from a replay of one viewport. It reads the limiter in each column, so that refills show. */
final class TraceReplay implements Observer.Bulk {
    private final Focus focus;
    private final BitSet wrong;
    private final Viewport view;
    private final RuleHistory history;
    private final Simulation simulation;
    private final Tracer tracer;
    private final boolean hasBackend;
    /** The viewport, widened to whole bins. */
    private final Viewport bins;

    /** An attempt with the drawn key; null if there is no key to draw. */
    private @Nullable SimulatedAttempt probe;

    /** How many attempts of the bins are still waiting in a queue. */
    private int undecided;

    TraceReplay(Recording recording, Focus focus, BitSet wrong, Viewport view) {
        this.focus = focus;
        this.wrong = wrong;
        this.view = view;
        history = focus.history(recording.summary());
        // What the served line counts at the left edge may have arrived a span and a wait earlier.
        long spanNanos = history.at(view.fromNanos()).reference().spanNanos();
        long leadInNanos =
                view.fromNanos() - spanNanos - recording.summary().waits().maxNanos();
        simulation = recording.checkpoints().from(checkpoint -> checkpoint.nowNanos() < leadInNanos);
        hasBackend = recording.setup().backend().isPresent();
        tracer = Tracer.of(view, hasBackend, history.at(simulation.nowNanos()).reference());
        long binNanos = tracer.binNanos;
        long endNanos = ExactMath.mulDivUp(view.toNanos(), 1, binNanos) * binNanos;
        bins = new Viewport(view.fromNanos() - view.fromNanos() % binNanos, endNanos, 1);
        probe = focus.probeAt(simulation.runtime(), simulation.nowNanos()).orElse(null);
    }

    Trace run(Progress progress) {
        simulation.observe(this);
        runTo(view.fromNanos() - 1, progress);
        tracer.extendServedLine(view.fromNanos());
        for (int column = 0; column <= view.columns(); column++) {
            long nanos = Math.min(view.toNanos() - 1, view.nanosAt((double) column / view.columns()));
            runTo(nanos, progress);
            sample(nanos);
        }
        // The last bin is counted whole, and queued attempts in view still need their verdicts.
        runTo(bins.toNanos() - 1, progress);
        simulation.runUntil(() -> undecided == 0, progress);
        return tracer.trace(view);
    }

    private void runTo(long nanos, Progress progress) {
        simulation.runUntil(nanos, Simulation.ALL, progress);
        tracer.advanceTo(nanos);
    }

    /** A lane without a key to draw counts everything that is served. */
    private boolean hasDrawnKey(SimulatedAttempt attempt) {
        if (probe == null) {
            return true;
        }
        KeyIndex keys = simulation.runtime().bound().keyIndexes().get(focus.rule());
        return keys.key(attempt) == keys.key(probe);
    }

    private void sample(long nanos) {
        if (probe != null) {
            ActiveRule rule = simulation.runtime().rule(focus.rule());
            tracer.sample(rule.limiter().view(), rule.slot(probe), nanos);
        }
    }

    @Override
    public void changed(long nowNanos) {
        probe = focus.probeAt(simulation.runtime(), nowNanos).orElse(null);
        tracer.ruleChanged(history.at(nowNanos).reference(), nowNanos);
        sample(nowNanos);
    }

    @Override
    public void arriving(SimulatedAttempt attempt) {
        undecided += bins.contains(attempt.timeNanos) ? 1 : 0;
        if (hasDrawnKey(attempt)) {
            sample(attempt.timeNanos);
        }
    }

    @Override
    public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
        if (hasDrawnKey(attempt)) {
            sample(nowNanos);
            if (verdict >= 0) {
                Operation operation = simulation.setup().traffic().operations().get(attempt.operation);
                tracer.served(attempt.timeNanos + verdict, attempt.cost, operation, nowNanos);
            }
        }
        if (bins.contains(attempt.timeNanos)) {
            undecided--;
            boolean first = attempt.number == 0;
            tracer.decided(attempt.timeNanos, attempt.ordinal, first, first && wrong.get(attempt.id), verdict);
        }
    }

    /** Under a rule keyed by client, other clients cannot affect the drawn key, so they can come in batches. */
    @Override
    public int singledOut() {
        return probe != null && simulation.runtime().rule(focus.rule()).rule().keyedBy(Rule.Key.CLIENT)
                ? probe.client
                : EVERYONE;
    }

    @Override
    public void decided(Batch batch) {
        for (int row = batch.fromRow; row < batch.toRow; row++) {
            long nanos = batch.requests.timeNanos[row];
            if (bins.contains(nanos)) {
                tracer.decided(nanos, batch.ids[row], true, wrong.get(batch.ids[row]), batch.verdicts[row]);
            }
        }
    }

    @Override
    public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
        if (hasBackend && reply.waitedForBackend() && bins.contains(nowNanos)) {
            tracer.replied(nowNanos - attempt.timeNanos, reply == Reply.SERVED, nowNanos);
        }
    }
}
