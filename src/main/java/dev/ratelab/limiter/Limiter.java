package dev.ratelab.limiter;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.RequestBlock;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The state of one rule for all its keys. It has no clock, lock or statistics: time is an argument, in nanoseconds
 * after the scenario's start, and keys are dense integers.
 *
 * <p>Each request ends in {@link #charge} or {@link #refuse}, at times that never go back. Every other method only
 * looks, at that time or any later one, but may rearrange the state, so no two threads may look at once.
 */
public abstract class Limiter implements LimiterView {
    /** A wait that depends on when other requests finish. */
    public static final long UNKNOWN = Long.MAX_VALUE - 1;

    /** This many keys' state fits the fastest cache. */
    public static final int FETCHED_AHEAD = 64;

    private static final int CACHED_CELLS = 1 << 16;

    /** How many keys there are, whether {@link #growTo} may add to them, and the Unix time of time zero. */
    public record Context(int keys, boolean grows, long startEpochNanos) {
        public Context(int keys, long startEpochNanos) {
            this(keys, false, startEpochNanos);
        }
    }

    /** A fixed number of values per key, all zero until its first request. */
    public long[] cells;

    /** A list per key, for the limiters that need one. */
    public final Rows rows;

    private final int width;
    private final boolean hasRows;

    /** Keeps the compiler from dropping {@link #fetch}. */
    public long fetched;

    public Limiter(Context context, int cellsPerKey, boolean hasRows) {
        width = cellsPerKey;
        cells = new long[context.keys() * cellsPerKey];
        this.hasRows = hasRows;
        rows = new Rows(hasRows ? context.keys() : 0);
    }

    public final int keys() {
        return cells.length / width;
    }

    /** Makes room for more keys, for rules whose keys are only found as requests come. */
    public void growTo(int keys) {
        cells = Arrays.copyOf(cells, keys * width);
        rows.growTo(hasRows ? keys : 0);
    }

    /** Drops a key's state, so that another key can take its place. */
    public void forget(int key) {
        Arrays.fill(cells, key * width, (key + 1) * width, 0);
        if (hasRows) {
            rows.clear(key);
        }
    }

    /** A hint that these keys are about to be decided. */
    public void fetch(int[] keys, int from, int to) {
        if (cells.length > CACHED_CELLS) {
            long sum = 0;
            for (int i = from; i < to; i++) {
                sum += cells[keys[i] * width];
            }
            fetched += sum;
        }
        if (hasRows) {
            fetched += rows.fetch(keys, from, to);
        }
    }

    /** Whether a request of this cost has room now. */
    public boolean fits(int key, long nowNanos, long cost) {
        return cost <= remaining(key, nowNanos);
    }

    /** Counts a request that fits, and returns how long it must wait before it is served. */
    public abstract long charge(int key, long nowNanos, long cost);

    /** Notes a request that the policy refused. It had room here if only another rule was full. */
    public void refuse(int key, long nowNanos, long cost, boolean hadRoom) {}

    /** Whether {@link #refuse} charges. */
    public boolean countsRejected() {
        return false;
    }

    /** Gives back what was charged at an earlier time, if that still counts. Only fixed windows can. */
    public void refund(int key, long nowNanos, long cost, long chargedNanos) {}

    /** Gives back the room of a request whose response has finished. Only a limit on concurrency holds any. */
    public void release(int key, long cost) {}

    /** Takes on what every key has spent under the limiter that this new one replaces. It needs as many keys. */
    public void takeOver(Limiter previous, long nowNanos) {
        if (previous.getClass() == getClass()) {
            copyFrom(previous);
        }
    }

    /** Decides a request that meets no other rule, and returns its verdict. */
    public long decide(int key, long nowNanos, long cost) {
        return decideInSteps(key, nowNanos, cost);
    }

    /** Decides these rows of a block, each under its client's key and the mask, and writes each verdict to the same row. */
    public void decideAll(RequestBlock block, int fromRow, int toRow, int keyMask, long[] verdicts) {
        for (int from = fromRow; from < toRow; from += FETCHED_AHEAD) {
            int to = Math.min(toRow, from + FETCHED_AHEAD);
            if (keyMask != 0) {
                fetch(block.client, from, to);
            }
            for (int row = from; row < to; row++) {
                verdicts[row] = decide(block.client[row] & keyMask, block.timeNanos[row], block.cost[row]);
            }
        }
    }

    public final long decideInSteps(int key, long nowNanos, long cost) {
        if (fits(key, nowNanos, cost)) {
            return charge(key, nowNanos, cost);
        }
        refuse(key, nowNanos, cost, false);
        return Outcome.REFUSED;
    }

    /** The cost that fits now. Where a request's size does not decide that, it is how many of cost 1 would pass. */
    public abstract long remaining(int key, long nowNanos);

    /** The shortest wait after which this cost fits if nothing else arrives: 0, {@link #UNKNOWN} or never. */
    public final long waitNanos(int key, long nowNanos, long cost) {
        return fits(key, nowNanos, cost) ? 0 : shortfallNanos(key, nowNanos, cost);
    }

    /** {@link #waitNanos} for a cost that does not fit now. */
    public abstract long shortfallNanos(int key, long nowNanos, long cost);

    /** The wait until the whole allowance of this size is back if nothing else arrives, as headers report it. */
    public long resetNanos(int key, long nowNanos, long full) {
        return waitNanos(key, nowNanos, full);
    }

    /** The quantity that {@link Algorithm#gauge} names. */
    @Override
    public abstract double gauge(int key, long nowNanos);

    /** The first window edge or batch refill after now, or never. */
    @Override
    public long nextEdgeNanos(int key, long nowNanos) {
        return Durations.NEVER;
    }

    /** The state as a picture can show it. */
    @Override
    public abstract Mechanism mechanism(int key, long nowNanos);

    /** Writes out the quantities that {@link #fits} compares, read through the same methods. */
    @Override
    public abstract void explain(int key, long nowNanos, long cost, Calculation working);

    /** The most that a store has had to keep for this key, at eight bytes a number; 0 if it never had any state. */
    @Override
    public final long stateBytes(int key) {
        boolean used = mostHeld(key) > 0;
        for (int i = key * width; i < (key + 1) * width; i++) {
            used |= cells[i] != 0;
        }
        return used ? storedNumbers(key) * Long.BYTES : 0;
    }

    /** The most entries that the key's list has had. */
    public long mostHeld(int key) {
        return rows.mostHeld(key);
    }

    public long storedNumbers(int key) {
        return width;
    }

    /** Takes on the state of a limiter with the same settings. */
    public void copyFrom(Limiter other) {
        if (keys() != other.keys()) {
            growTo(other.keys());
        }
        System.arraycopy(other.cells, 0, cells, 0, cells.length);
        rows.copyFrom(other.rows);
    }

    /** What a copy of this limiter takes on the heap. */
    public long heapBytes() {
        return (long) cells.length * Long.BYTES + rows.heapBytes();
    }

    /** The queue in which requests can wait for room, if this kind of limiter has one. Its limit may be 0. */
    public @Nullable WaitQueue queue() {
        return null;
    }

    /** What describes this limiter's state. */
    public final LimiterView view() {
        return this;
    }
}
