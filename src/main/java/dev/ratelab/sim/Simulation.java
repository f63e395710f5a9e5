package dev.ratelab.sim;

import dev.ratelab.model.Durations;
import dev.ratelab.model.HeapGuard;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.runtime.LoneRule;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.traffic.RequestStream;
import java.util.function.BooleanSupplier;

/**
 * One policy meeting its traffic in virtual time. It can stop at any time or attempt and be copied there, which is all
 * that rewinding, zooming and explaining need.
 */
public final class Simulation {
    /** For a bound on attempts that is no bound. */
    public static final long ALL = Long.MAX_VALUE;

    static final int BLOCK = 1024;

    private static final int STRIDE = 1 << 16;

    private final RunSetup setup;
    private final RequestStream stream;
    private final Engine engine;
    private final RequestBlock block = new RequestBlock(BLOCK);
    private final Batch batch = new Batch(block, block.timeNanos);
    private int row;
    private int nextId;
    private long nowNanos;

    public Simulation(RunSetup setup) {
        this.setup = setup;
        stream = setup.traffic().stream();
        engine = new Engine(setup);
        stream.fill(block);
    }

    public RunSetup setup() {
        return setup;
    }

    public PolicyRuntime runtime() {
        return engine.gate;
    }

    public void observe(Observer observer) {
        engine.observer = observer;
    }

    /** How many attempts have arrived. */
    public int arrivals() {
        return engine.arrivals;
    }

    /** How many open-loop requests have arrived, which is the id of the next. */
    public int nextId() {
        return nextId;
    }

    /** The time of the last thing that happened. */
    public long nowNanos() {
        return nowNanos;
    }

    public long count(Outcome outcome) {
        return engine.outcomes[outcome.ordinal()];
    }

    public boolean finished() {
        return block.size == 0 && engine.nextNanos() == Durations.NEVER;
    }

    /** Runs to the end, and lets queues drain. */
    public void run(Progress progress) {
        runUntil(Durations.NEVER, ALL, progress);
    }

    /** Runs everything up to and including this time, but stops before an arrival that would exceed this many. */
    public void runUntil(long untilNanos, long mostArrivals, Progress progress) {
        long lastNanos = Math.min(untilNanos, Durations.NEVER - 1);
        while (true) {
            int before = engine.arrivals;
            int stop = (int) Math.min(mostArrivals, (long) before + STRIDE);
            runSome(lastNanos, stop);
            RunSizeGuard.check(setup.traffic(), engine.arrivals, nextId, nowNanos);
            HeapGuard.checkRoom();
            progress.advanced((long) engine.arrivals - before);
            if (engine.arrivals < stop || engine.arrivals >= mostArrivals) {
                return;
            }
        }
    }

    /** Runs a little at a time until the condition holds or the run ends. */
    public void runUntil(BooleanSupplier done, Progress progress) {
        while (!done.getAsBoolean() && !finished()) {
            runUntil(Durations.NEVER, arrivals() + 256L, progress);
        }
    }

    /** Takes the quickest way that the policy and the observer allow. */
    private void runSome(long lastNanos, int stop) {
        int singledOut = engine.observer instanceof Observer.Bulk bulk ? bulk.singledOut() : Observer.Bulk.EVERYONE;

        LoneRule lone = engine.gate.lone();
        if (engine.tracks()) {
            runTracked(lastNanos, stop);
        } else if (lone != null && singledOut != Observer.Bulk.EVERYONE) {
            runBatches(lastNanos, stop, lone, singledOut);
        } else {
            runUntracked(lastNanos, stop);
        }
    }

    private void runBatches(long lastNanos, int stop, LoneRule rule, int singledOut) {
        while (block.size > 0 && engine.arrivals < stop && block.timeNanos[row] <= lastNanos) {
            if (block.client[row] == singledOut) {
                offerUntracked();
                continue;
            }
            batch.fromRow = row;
            batch.toRow = batchEnd(lastNanos, stop, singledOut);
            for (int at = row, id = nextId; at < batch.toRow; at++, id++) {
                batch.ids[at] = id;
            }
            rule.limiter().decideAll(block, row, batch.toRow, rule.keyMask(), batch.verdicts);
            engine.record(batch);
            passRows(batch.toRow);
        }
    }

    /** Moves past rows that have been offered in one go. */
    private void passRows(int toRow) {
        engine.arrivals += toRow - row;
        nextId += toRow - row;
        row = toRow - 1;
        nowNanos = block.timeNanos[row];
        nextRow();
    }

    private int rowsEnd(int stop) {
        return row + Math.min(block.size - row, stop - engine.arrivals);
    }

    private int batchEnd(long lastNanos, int stop, int singledOut) {
        int mostEnd = rowsEnd(stop);
        if (singledOut == Observer.Bulk.NOBODY && block.timeNanos[mostEnd - 1] <= lastNanos) {
            return mostEnd;
        }
        int end = row + 1;
        while (end < mostEnd && block.timeNanos[end] <= lastNanos && block.client[end] != singledOut) {
            end++;
        }
        return end;
    }

    private void offerUntracked() {
        nowNanos = block.timeNanos[row];
        engine.offerUntracked(block, row, nextId++);
        nextRow();
    }

    private void runUntracked(long lastNanos, int stop) {
        while (block.size > 0 && engine.arrivals < stop && block.timeNanos[row] <= lastNanos) {
            offerUntracked();
        }
    }

    private void runTracked(long lastNanos, int stop) {
        while (true) {
            long eventNanos = engine.nextNanos();
            long requestNanos = block.size == 0 ? Durations.NEVER : block.timeNanos[row];
            boolean event = eventNanos <= requestNanos;
            long nanos = Math.min(eventNanos, requestNanos);
            if (nanos > lastNanos || (engine.arrivals >= stop && (!event || engine.nextIsArrival()))) {
                return;
            }
            nowNanos = nanos;
            if (event) {
                engine.runNext();
            } else {
                engine.offer(block, row, nextId++);
                nextRow();
            }
        }
    }

    private void nextRow() {
        if (++row == block.size) {
            stream.fill(block);
            row = 0;
        }
    }

    /** Moves to where another simulation of the same setup is. The observer stays. */
    public void copyFrom(Simulation other) {
        stream.copyFrom(other.stream);
        engine.copyFrom(other.engine);
        block.copyFrom(other.block);
        row = other.row;
        nextId = other.nextId;
        nowNanos = other.nowNanos;
    }

    public Simulation copy() {
        Simulation copy = new Simulation(setup);
        copy.copyFrom(this);
        return copy;
    }

    /** About what a copy takes on the heap. */
    public long heapBytes() {
        return engine.heapBytes() + 32L * BLOCK;
    }
}
