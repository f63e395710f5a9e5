package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RequestBlock;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;

/** Every source's open-loop requests, merged by time. At one instant, earlier sources come first. */
public final class RequestStream {
    /** How far one run has come through the requests of one source. */
    interface Cursor {
        /** When the next request comes or the source changes, or never. */
        long nextNanos();

        /** Adds requests until the block is full or the next comes after this time. It may add none at a change. */
        void emit(RequestBlock block, long lastNanos);

        /** Moves to the place of another cursor of the same source. */
        void copyFrom(Cursor other);
    }

    private final Map<String, Cursor> bySource;
    private final Cursor[] cursors;

    // A tournament tree. Cursor i is the node leaves + i, and node n holds the earlier of the nodes 2n and 2n + 1.
    private final int leaves;
    private final long[] nextNanos;
    private final int[] winner;

    RequestStream(Map<String, Cursor> bySource) {
        this.bySource = bySource;
        cursors = bySource.values().toArray(Cursor[]::new);
        leaves = Integer.highestOneBit(2 * Math.max(1, cursors.length) - 1);
        nextNanos = new long[2 * leaves];
        winner = new int[2 * leaves];
        Arrays.fill(nextNanos, Durations.NEVER);
        for (int i = 0; i < cursors.length; i++) {
            winner[leaves + i] = i;
            updateTree(i);
        }
    }

    /** Replaces the block's contents with the next requests. The block is left empty at the end. */
    public void fill(RequestBlock block) {
        fill(block, Durations.NEVER);
    }

    /** The same, but only with requests before this time. Unless the block is full, the stream has then reached it. */
    public void fill(RequestBlock block, long untilNanos) {
        block.size = 0;
        while (!block.full() && nextNanos[1] < untilNanos) {
            int first = winner[1];
            // This source goes on until another is due. One on the left is an earlier source, so it wins a tie.
            long lastNanos = untilNanos - 1;
            for (int node = leaves + first; node > 1; node /= 2) {
                lastNanos = ExactMath.min(lastNanos, nextNanos[node ^ 1] - (node & 1));
            }
            cursors[first].emit(block, lastNanos);
            updateTree(first);
        }
    }

    private void updateTree(int cursor) {
        nextNanos[leaves + cursor] = cursors[cursor].nextNanos();
        for (int node = (leaves + cursor) / 2; node > 0; node /= 2) {
            // The sign bit picks the earlier child without a branch.
            int child = 2 * node + (int) ((nextNanos[2 * node + 1] - nextNanos[2 * node]) >>> 63);
            nextNanos[node] = nextNanos[child];
            winner[node] = winner[child];
        }
    }

    /** Moves to the place of another stream of this traffic, or of the traffic that it was edited from. */
    public void copyFrom(RequestStream other) {
        bySource.forEach(
                (name, cursor) -> Optional.ofNullable(other.bySource.get(name)).ifPresent(cursor::copyFrom));
        for (int i = 0; i < cursors.length; i++) {
            updateTree(i);
        }
    }
}
