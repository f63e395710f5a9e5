package dev.ratelab.analysis;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds a {@link Trace} by watching a replay, and by looking at the limiter at the end of each column. */
final class Tracer implements Observer.Bulk {
    static final int MOST_MARKS = 400;
    static final int COLUMNS_PER_BIN = 6;
    private static final int COLUMNS_PER_LATENCY_BIN = 10;
    static final int COLUMNS_PER_EDGE = 14;

    private static final int FIRST_ATTEMPTS = Outcome.values().length;
    private static final int WRONG = FIRST_ATTEMPTS + 1;
    private static final int GOODPUT = WRONG + 1;

    private final Viewport view;
    private final BitSet wrong;
    private final Simulation simulation;
    private final long binNanos;
    private final long firstBinNanos;
    private final long[][] counts;
    private final List<DurationDistribution> latencies = new ArrayList<>();
    private final List<Trace.Mark> marks = new ArrayList<>();
    private final Series state;
    private final Series served;
    private final LongArrayList edges = new LongArrayList();
    private final ReferenceLimit yardstick;
    private final PeakMeter meter;

    private final @Nullable Watched watched;
    private final int singledOut;
    private int undecided;

    /** The bin last asked for, which saves a division for nearly every request. */
    private long lastBin;

    /** The focused key: its slot on one node, and its key across all nodes. */
    private record Watched(Limiter limiter, int slot, KeyIndex scope, long key) {}

    Tracer(Recording recording, Focus focus, BitSet wrong, Viewport view) {
        this.view = view;
        this.wrong = wrong;
        Summary summary = recording.summary();
        yardstick = focus.yardstick(summary);
        // What is served in view may have arrived a span and a wait before it.
        long leadInNanos =
                view.fromNanos() - yardstick.spanNanos() - summary.waits().maxNanos();
        simulation = recording.checkpoints().from(checkpoint -> checkpoint.nowNanos() < leadInNanos);
        boolean hasBackend = recording.setup().backend().isPresent();
        binNanos = view.roundStepNanos(hasBackend ? COLUMNS_PER_LATENCY_BIN : COLUMNS_PER_BIN);
        firstBinNanos = view.fromNanos() - view.fromNanos() % binNanos;
        counts = new long[(int) ExactMath.mulDivUp(view.toNanos() - firstBinNanos, 1, binNanos)][GOODPUT + 1];
        for (int i = 0; hasBackend && i < counts.length; i++) {
            latencies.add(new DurationDistribution(2));
        }
        state = new Series(view);
        served = new Series(view);
        meter = new PeakMeter(yardstick.spanNanos(), 1, (nanos, only, before, after) -> {
            if (inView(nanos)) {
                served.add(nanos, (double) before);
                served.add(nanos, (double) after);
            }
        });

        watched = focus.probe()
                .map(probe -> {
                    ActiveRule layer = simulation.runtime().layers().get(focus.rule());
                    KeyIndex scope = recording.setup().bound().scopes().get(focus.rule());
                    return new Watched(layer.limiter(), layer.slot(probe), scope, scope.key(probe));
                })
                .orElse(null);
        singledOut = focus.probe()
                .filter(probe ->
                        summary.policy().activeRules().get(focus.rule()).keyedBy(Rule.Key.CLIENT))
                .map(probe -> probe.client)
                .orElse(EVERYONE);
    }

    Trace run(Progress progress) {
        simulation.observe(this);
        runTo(view.fromNanos() - 1, progress);
        for (int column = 0; column <= view.columns(); column++) {
            long nanos = Math.min(view.toNanos() - 1, view.nanosAt((double) column / view.columns()));
            if (column == 0) {
                served.add(nanos, (double) meter.trailing(0));
            }
            runTo(nanos, progress);
            served.add(nanos, (double) meter.trailing(0));
            sample(nanos);
        }
        // The last bin is counted whole, and queued attempts in view still need their verdicts.
        runTo(firstBinNanos + counts.length * binNanos - 1, progress);
        simulation.runUntil(() -> undecided == 0, progress);
        marks.sort(Comparator.comparingInt(Trace.Mark::ordinal));
        List<Trace.Bin> bins =
                IntStream.range(0, counts.length).mapToObj(this::bin).toList();
        return new Trace(
                view,
                binNanos,
                bins,
                marks.size() > MOST_MARKS ? Optional.empty() : Optional.of(marks),
                state,
                served,
                edges.size() > view.columns() / COLUMNS_PER_EDGE ? LongList.of() : edges);
    }

    private void runTo(long nanos, Progress progress) {
        simulation.runUntil(nanos, Simulation.ALL, progress);
        meter.advanceTo(nanos);
    }

    private Trace.Bin bin(int index) {
        long[] count = counts[index];
        Optional<Summary.Percentiles> latency =
                latencies.isEmpty() || latencies.get(index).isEmpty()
                        ? Optional.empty()
                        : Optional.of(latencies.get(index).percentiles());
        return new Trace.Bin(
                firstBinNanos + index * binNanos,
                count[0],
                count[1],
                count[2],
                count[FIRST_ATTEMPTS],
                count[WRONG],
                count[GOODPUT],
                latency);
    }

    private boolean inView(long nanos) {
        return nanos >= view.fromNanos() && nanos < view.toNanos();
    }

    private int binAt(long nanos) {
        long intoLast = nanos - firstBinNanos - lastBin * binNanos;
        if (intoLast < 0 || intoLast >= binNanos) {
            lastBin = Math.floorDiv(nanos - firstBinNanos, binNanos);
        }
        return lastBin >= 0 && lastBin < counts.length ? (int) lastBin : -1;
    }

    private boolean isFocused(SimulatedAttempt flight) {
        return watched == null || watched.scope().key(flight) == watched.key();
    }

    private void sample(long nanos) {
        if (watched == null || !inView(nanos)) {
            return;
        }
        state.add(nanos, watched.limiter().gauge(watched.slot(), nanos));
        long edge = watched.limiter().nextEdgeNanos(watched.slot(), nanos);
        // A block moves the end of a window that has not come yet.
        if (!edges.isEmpty() && edges.getLong(edges.size() - 1) > nanos) {
            edges.popLong();
        }
        if (inView(edge) && edges.size() <= view.columns()) {
            edges.add(edge);
        }
    }

    @Override
    public void arriving(SimulatedAttempt flight) {
        undecided += binAt(flight.timeNanos) >= 0 ? 1 : 0;
        if (isFocused(flight)) {
            sample(flight.timeNanos);
        }
    }

    @Override
    public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
        if (isFocused(flight)) {
            sample(nowNanos);
            if (verdict >= 0) {
                meter.add(
                        flight.timeNanos + verdict,
                        0,
                        yardstick.amount(
                                flight.cost,
                                simulation.setup().traffic().calls().get(flight.call)),
                        nowNanos);
            }
        }
        undecided -= binAt(flight.timeNanos) >= 0 ? 1 : 0;
        count(flight.timeNanos, flight.ordinal, flight.attempt == 0, flight.id, verdict);
    }

    @Override
    public int singledOut() {
        return singledOut;
    }

    @Override
    public void decided(Batch batch) {
        for (int row = batch.fromRow; row < batch.toRow; row++) {
            count(batch.requests.timeNanos[row], batch.ids[row], true, batch.ids[row], batch.verdicts[row]);
        }
    }

    private void count(long nanos, int ordinal, boolean first, int id, long verdict) {
        int bin = binAt(nanos);
        if (bin < 0) {
            return;
        }
        boolean differs = first && wrong.get(id);
        counts[bin][Outcome.indexOf(verdict)]++;
        counts[bin][FIRST_ATTEMPTS] += first ? 1 : 0;
        counts[bin][WRONG] += differs ? 1 : 0;
        if (marks.size() <= MOST_MARKS && inView(nanos)) {
            marks.add(new Trace.Mark(nanos, ordinal, Outcome.of(verdict), differs));
        }
    }

    @Override
    public void replied(SimulatedAttempt flight, Reply reply, boolean last, long nowNanos) {
        int bin = latencies.isEmpty() || !reply.waitedForBackend() ? -1 : binAt(nowNanos);
        if (bin >= 0) {
            latencies.get(bin).add(nowNanos - flight.timeNanos);
            counts[bin][GOODPUT] += reply == Reply.SERVED ? 1 : 0;
        }
    }
}
