package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.RequestBlock;
import java.util.Arrays;
import java.util.List;

/** Every source's open-loop requests, merged by time. At one instant, earlier sources come first. */
public final class RequestStream {
    private final Feed[] feeds;
    private final int leaves;

    // A knockout tournament: node n holds the earlier of nodes 2n and 2n + 1, and feed i is leaf i.
    private final long[] nextNanos;
    private final int[] winner;

    RequestStream(List<Feed> feeds) {
        this.feeds = feeds.toArray(Feed[]::new);
        leaves = Integer.highestOneBit(2 * Math.max(1, feeds.size()) - 1);
        nextNanos = new long[2 * leaves];
        winner = new int[2 * leaves];
        Arrays.fill(nextNanos, Durations.NEVER);
        for (int i = 0; i < feeds.size(); i++) {
            winner[leaves + i] = i;
            replay(i);
        }
    }

    /** Replaces the block's contents with the next requests. It is left empty at the end. */
    public void fill(RequestBlock block) {
        block.size = 0;
        while (!block.full() && nextNanos[1] != Durations.NEVER) {
            int first = winner[1];
            // It keeps its turn until a rival is due. A rival on the left is an earlier source, and wins a tie.
            long lastNanos = Durations.NEVER - 1;
            for (int node = leaves + first; node > 1; node /= 2) {
                lastNanos = ExactMath.min(lastNanos, nextNanos[node ^ 1] - (node & 1));
            }
            feeds[first].emit(block, lastNanos);
            replay(first);
        }
    }

    private void replay(int feed) {
        nextNanos[leaves + feed] = feeds[feed].nextNanos();
        for (int node = (leaves + feed) / 2; node > 0; node /= 2) {
            int child = 2 * node + (int) ((nextNanos[2 * node + 1] - nextNanos[2 * node]) >>> 63);
            nextNanos[node] = nextNanos[child];
            winner[node] = winner[child];
        }
    }

    public void copyFrom(RequestStream other) {
        for (int i = 0; i < feeds.length; i++) {
            feeds[i].copyFrom(other.feeds[i]);
        }
        System.arraycopy(other.nextNanos, 0, nextNanos, 0, nextNanos.length);
        System.arraycopy(other.winner, 0, winner, 0, winner.length);
    }
}
