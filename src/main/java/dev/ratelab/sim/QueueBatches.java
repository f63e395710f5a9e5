package dev.ratelab.sim;

import dev.ratelab.limiter.Queueing;
import dev.ratelab.limiter.Waiters;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.product.aspnet.Heartbeat;
import dev.ratelab.runtime.LoneRule;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Takes the arrivals and turns of a lone rule with a timed queue, and gathers the verdicts into batches. They come in the
 * {@link Engine}'s order, and it leaves the queue and its timers as that would, so that it can take over at any point.
 *
 * <p>Which way a request goes cannot be predicted, so each step lists the rows or keys for the next without a branch.
 */
final class QueueBatches {
    private static final int ROWS = 256;

    /** Fewer requests than this, between two heartbeats or at one turn, are not worth a batch of their own. */
    private static final int FEW = 16;

    private final LoneRule rule;
    private final Heartbeat queue;
    private final Waiters waiters;
    private final Turns turns;
    private final Consumer<Batch> out;
    private final RequestBlock requests = new RequestBlock(2 * ROWS);
    private final Batch settled = new Batch(requests, new long[2 * ROWS]);

    /** By row of the block on offer. */
    private final long[] verdicts = new long[Simulation.BLOCK];

    private final int[] rows = new int[ROWS];
    private final int[] askers = new int[ROWS];
    private final int[] keys = new int[ROWS];
    private final int[] served = new int[ROWS];
    private final int[] places = new int[ROWS];
    private final long[] turnNanos = new long[ROWS];

    /** For each who is served at a turn, how its key differs from the one before. All zero between turns. */
    private int[] keySteps = {};

    QueueBatches(LoneRule rule, Turns turns, Consumer<Batch> out) {
        this.rule = rule;
        this.turns = turns;
        this.out = out;
        queue = (Heartbeat) rule.limiter();
        waiters = queue.waiters();
    }

    /** Offers some rows that come before this time, and returns the first that it did not offer. */
    int offer(RequestBlock block, int fromRow, int toRow, int firstId, long beforeNanos) {
        int idOfRowZero = firstId - fromRow;
        // The block goes in fixed stretches, so that each is fetched once however often it is broken off.
        int mostEnd = Math.min(toRow, fromRow - fromRow % ROWS + ROWS);
        if (fromRow % ROWS == 0 && rule.keyMask() != 0) {
            queue.fetch(block.client, fromRow, mostEnd);
        }
        // A queue that begins has no turn before the next heartbeat.
        long beatNanos = Heartbeat.beatAtOrAfter(block.timeNanos[fromRow] + 1);
        int end = endBefore(block, fromRow, mostEnd, Math.min(beforeNanos, beatNanos));
        int passed = end - fromRow < FEW ? passWhileFree(block, fromRow, mostEnd, idOfRowZero, beforeNanos) : fromRow;
        if (passed > fromRow) {
            return passed;
        }
        int begun = join(block, decide(block, fromRow, end), idOfRowZero);
        awaitTurns(begun, block.timeNanos[end - 1]);
        settle(block, fromRow, end, idOfRowZero);
        return end;
    }

    private static int endBefore(RequestBlock block, int fromRow, int toRow, long nanos) {
        int end = block.timeNanos[toRow - 1] < nanos ? toRow : fromRow;
        while (end < toRow && block.timeNanos[end] < nanos) {
            end++;
        }
        return end;
    }

    /** Takes sparse traffic across heartbeats, up to a row without a permit. That can ask again, since refusals take nothing. */
    private int passWhileFree(RequestBlock block, int fromRow, int toRow, int idOfRowZero, long beforeNanos) {
        int row = fromRow;
        for (; row < toRow && block.timeNanos[row] < beforeNanos; row++) {
            if (queue.decide(rule.key(block.client[row]), block.timeNanos[row], 1) != 0) {
                break;
            }
            int at = settled.toRow++;
            requests.set(at, block, row);
            settled.ids[at] = idOfRowZero + row;
            settled.verdicts[at] = 0;
            settled.decidedNanos[at] = block.timeNanos[row];
        }
        flushIfFull();
        return row;
    }

    /** Lists the {@link #rows} that get no permit. Whoever waits has found none, and none comes back between turns. */
    private int decide(RequestBlock block, int fromRow, int toRow) {
        int asking = 0;
        int refused = 0;
        for (int row = fromRow; row < toRow; row++) {
            int behindOthers = -waiters.size(rule.key(block.client[row])) >>> 31;
            askers[asking] = row;
            rows[refused] = row;
            asking += 1 - behindOthers;
            refused += behindOthers;
        }
        for (int i = 0; i < asking; i++) {
            int row = askers[i];
            verdicts[row] = queue.decide(rule.key(block.client[row]), block.timeNanos[row], 1);
        }
        for (int i = 0; i < asking; i++) {
            rows[refused] = askers[i];
            refused += (int) (verdicts[askers[i]] >>> 63);
        }
        return refused;
    }

    /**
     * Lists the {@link #keys} whose queues begin. A row stays refused if its queue is full. Where the newest go first it
     * joins all the same, and the refusal is for the oldest, which leaves when the row is settled.
     */
    private int join(RequestBlock block, int count, int idOfRowZero) {
        int begun = 0;
        int pushes = queue.newestFirst() ? 1 : 0;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            int key = rule.key(block.client[row]);
            int size = waiters.size(key);
            int room = (size - queue.queueLimit()) >>> 31;
            waiters.write(waiters.add(key, room | pushes), flip(idOfRowZero + row), block, row);
            verdicts[row] = Outcome.REFUSED + room * (Outcome.PENDING - Outcome.REFUSED);
            keys[begun] = key;
            begun += (size - 1) >>> 31;
        }
        return begun;
    }

    private void settle(RequestBlock block, int fromRow, int toRow, int idOfRowZero) {
        int count = 0;
        for (int row = fromRow; row < toRow; row++) {
            rows[count] = row;
            // Every verdict is above the code for pending.
            count += (int) ((Outcome.PENDING - verdicts[row]) >>> 63);
        }
        int at = settled.toRow;
        for (int i = 0; i < count; i++) {
            int row = rows[i];
            settled.verdicts[at + i] = verdicts[row];
            settled.decidedNanos[at + i] = block.timeNanos[row];
            if (queue.newestFirst() && verdicts[row] == Outcome.REFUSED) {
                int key = rule.key(block.client[row]);
                settled.ids[at + i] = flip(waiters.read(waiters.remove(key, false), requests, at + i));
                waiters.tidy(key);
            } else {
                settled.ids[at + i] = idOfRowZero + row;
                requests.set(at + i, block, row);
            }
        }
        settled.toRow += count;
        flushIfFull();
    }

    private void awaitTurns(int count, long nowNanos) {
        for (int i = 0; i < count; i++) {
            turnNanos[i] = queue.nextTurnNanos(keys[i], nowNanos);
        }
        turns.addAll(turnNanos, keys, count);
    }

    /** Serves what has room in the queues whose turn this is. */
    void turn(long nowNanos) {
        IntArrayList due = turns.take(nowNanos);
        for (int from = 0; from < due.size(); from += ROWS) {
            int count = Math.min(ROWS, due.size() - from);
            due.getElements(from, keys, 0, count);
            queue.fetch(keys, 0, count);
            queue.takeTurns(keys, 0, count, nowNanos, served);
            int total = listServed(count);
            for (int done = 0, key = 0; done < total; done += ROWS) {
                key = serve(key, done, Math.min(ROWS, total - done), nowNanos);
            }
            awaitTurns(keepWaiting(count), nowNanos);
        }
    }

    /** Fills {@link #keySteps}, and returns how many are served. */
    private int listServed(int count) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += served[i];
        }
        keySteps = IntArrays.grow(keySteps, total + 1, 0);
        int at = 0;
        int lastKey = 0;
        for (int i = 0; i < count; i++) {
            keySteps[at] += keys[i] - lastKey;
            lastKey = keys[i];
            at += served[i];
        }
        keySteps[total] = 0;
        return total;
    }

    /** Serves some of those listed, and returns the last one's key. */
    private int serve(int lastKey, int first, int count, long nowNanos) {
        int key = lastKey;
        for (int i = 0; i < count; i++) {
            key += keySteps[first + i];
            places[i] = waiters.remove(key, queue.newestFirst());
        }
        Arrays.fill(keySteps, first, first + count, 0);

        boolean apart = count >= FEW;
        if (apart) {
            flush();
        }
        int at = settled.toRow;
        for (int i = 0; i < count; i++) {
            settled.ids[at + i] = flip(waiters.read(places[i], requests, at + i));
            settled.verdicts[at + i] = nowNanos - requests.timeNanos[at + i];
        }
        Arrays.fill(settled.decidedNanos, at, at + count, nowNanos);
        settled.toRow += count;
        settled.servedTogether = apart;
        if (apart || settled.toRow >= ROWS) {
            flush();
        }
        return key;
    }

    /** Keeps the {@link #keys} that still have waiters, and returns how many they are. */
    private int keepWaiting(int count) {
        int waiting = 0;
        for (int i = 0; i < count; i++) {
            int key = keys[i];
            waiters.tidy(key);
            keys[waiting] = key;
            waiting += -waiters.size(key) >>> 31;
        }
        return waiting;
    }

    private void flushIfFull() {
        if (settled.toRow >= ROWS) {
            flush();
        }
    }

    /** Passes on the verdicts that have been gathered. */
    void flush() {
        if (settled.toRow > 0) {
            out.accept(settled);
            settled.toRow = 0;
            settled.servedTogether = false;
        }
    }

    /** Makes a flight of a waiter that leaves its queue in the event loop. Nothing may be left to flush. */
    void unpack(int ticket, SimulatedAttempt flight) {
        waiters.read(queue.lastLeft(), requests, 0);
        flight.id = flip(ticket);
        flight.ordinal = flight.id;
        flight.load(requests, 0);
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
