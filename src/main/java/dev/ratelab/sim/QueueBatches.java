package dev.ratelab.sim;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Queueing;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Requests;
import dev.ratelab.policy.LoneRule;
import java.util.function.Consumer;

/**
 * Takes the arrivals and turns of a lone rule with a timed queue, and gathers the verdicts into batches. It leaves the
 * queue and its timers as the {@link Engine} would, so that can take over at any point.
 */
final class QueueBatches {
    private static final int ROWS = 256;
    private static final int MOST_FETCHED = 16;

    private final LoneRule rule;
    private final Queueing queue;
    private final Turns turns;
    private final Consumer<Batch> out;
    private final Batch settled = new Batch(new Requests(ROWS), new long[ROWS]);
    private final int[] slots = new int[Limiter.FETCHED_AHEAD];

    /** How many left each queue at the last turn, as a guess at the next. */
    private int servedEach;

    QueueBatches(LoneRule rule, Turns turns, Consumer<Batch> out) {
        this.rule = rule;
        this.turns = turns;
        this.out = out;
        queue = (Queueing) rule.limiter();
    }

    /** Offers rows up to the one at which a turn is due, and returns the first that it did not offer. */
    int offer(Requests block, int fromRow, int toRow, int firstId, long turnNanos) {
        long dueNanos = turnNanos;
        int end = Math.min(toRow, fromRow + Limiter.FETCHED_AHEAD);
        if (rule.keyMask() != 0 && block.timeNanos[end - 1] < dueNanos) {
            queue.fetch(block.client, fromRow, end);
        }
        int row = fromRow;
        for (; row < end && block.timeNanos[row] < dueNanos; row++) {
            int key = rule.key(block.client[row]);
            int id = firstId + row - fromRow;
            int cost = block.cost[row];
            long nowNanos = block.timeNanos[row];
            int waiting = queue.waiting(key);
            // Whoever waits has found no permit, and none comes back between turns.
            if (waiting == 0 && queue.decide(key, nowNanos, cost) == 0) {
                settle(block, row, id, 0);
            } else if (!queue.canQueue(key, cost)) {
                settle(block, row, id, Outcome.REFUSED);
            } else {
                int pushedOut = queue.enqueue(key, flip(id), cost);
                queue.waiters().keep(key, block, row);
                if (pushedOut != Queueing.NOBODY) {
                    settleWaiter(pushedOut, nowNanos, Outcome.REFUSED);
                } else if (waiting == 0) {
                    long nanos = queue.nextTurnNanos(key, nowNanos);
                    turns.add(nanos, key);
                    dueNanos = Math.min(dueNanos, nanos);
                }
            }
        }
        return row;
    }

    /** Serves what has room in the queues whose turn this is. */
    void turn(long nowNanos) {
        for (int slot = turns.take(nowNanos); slot != Turns.NONE; ) {
            int count = 0;
            for (; count < slots.length && slot != Turns.NONE; slot = turns.after(slot)) {
                slots[count++] = slot;
            }
            queue.fetchTurns(slots, count, servedEach);
            long served = 0;
            for (int i = 0; i < count; i++) {
                served += serve(slots[i], nowNanos);
            }
            servedEach = (int) Math.min(MOST_FETCHED, (served + count - 1) / count);
        }
    }

    private int serve(int key, long nowNanos) {
        int served = 0;
        for (int ticket = queue.admitNext(key, nowNanos);
                ticket != Queueing.NOBODY;
                ticket = queue.admitNext(key, nowNanos)) {
            settleWaiter(ticket, nowNanos, 0);
            served++;
        }
        if (queue.waiting(key) > 0) {
            turns.add(queue.nextTurnNanos(key, nowNanos), key);
        }
        return served;
    }

    private void settle(Requests block, int row, int id, long verdict) {
        settled.requests.set(settled.toRow, block, row);
        close(id, verdict, block.timeNanos[row]);
    }

    private void settleWaiter(int ticket, long nowNanos, long refused) {
        queue.waiters().restore(settled.requests, settled.toRow);
        close(flip(ticket), (nowNanos - settled.requests.timeNanos[settled.toRow]) | refused, nowNanos);
    }

    private void close(int id, long verdict, long nowNanos) {
        int row = settled.toRow++;
        settled.ids[row] = id;
        settled.verdicts[row] = verdict;
        settled.decidedNanos[row] = nowNanos;
        if (settled.toRow == ROWS) {
            flush();
        }
    }

    /** Passes on the verdicts that have been gathered. */
    void flush() {
        if (settled.toRow > 0) {
            out.accept(settled);
            settled.toRow = 0;
        }
    }

    /** Makes a flight of a waiter that leaves its queue in the event loop. Nothing may be left to flush. */
    void unpack(int ticket, Flight flight) {
        queue.waiters().restore(settled.requests, 0);
        flight.id = flip(ticket);
        flight.ordinal = flight.id;
        flight.load(settled.requests, 0);
        flight.matchedMask = 1;
        flight.fullMask = 0;
        flight.chargedMask = 0;
        flight.heldNanos = 0;
    }

    /** Whether a request joined its queue here. Such tickets are below {@link Queueing#NOBODY}, and so never a flight's. */
    static boolean issued(int ticket) {
        return ticket < Queueing.NOBODY;
    }

    /** Turns an id into its ticket, and back. */
    private static int flip(int value) {
        return Queueing.NOBODY - 1 - value;
    }
}
