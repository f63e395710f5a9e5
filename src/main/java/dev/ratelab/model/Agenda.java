package dev.ratelab.model;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;

/** Things that fall due, each described by two ints. The earliest comes first, and ties go by when they were added. */
public final class Agenda {
    private static final int WIDTH = 3;

    // A binary heap of (due, order added, both ints), since no collection holds those without boxing.
    private long[] heap = new long[16 * WIDTH];
    private int size;
    private long added;

    /** When the first entry is due, or {@link Durations#NEVER}. */
    public long nextDue() {
        return size == 0 ? Durations.NEVER : heap[0];
    }

    public int size() {
        return size;
    }

    public int subject() {
        return (int) (heap[2] >>> 32);
    }

    public int detail() {
        return (int) heap[2];
    }

    public void add(long due, int subject, int detail) {
        heap = LongArrays.grow(heap, (size + 1) * WIDTH);
        int at = size++;
        while (at > 0 && heap[(at - 1) / 2 * WIDTH] > due) {
            move((at - 1) / 2, at);
            at = (at - 1) / 2;
        }
        heap[at * WIDTH] = due;
        heap[at * WIDTH + 1] = added++;
        heap[at * WIDTH + 2] = (long) subject << 32 | detail;
    }

    public void removeFirst() {
        int last = --size;
        int at = 0;
        for (int child = 1; child < last; child = 2 * at + 1) {
            if (child + 1 < last && before(child + 1, child)) {
                child++;
            }
            if (!before(child, last)) {
                break;
            }
            move(child, at);
            at = child;
        }
        move(last, at);
    }

    public void copyFrom(Agenda other) {
        heap = Arrays.copyOf(other.heap, other.size * WIDTH);
        size = other.size;
        added = other.added;
    }

    public long heapBytes() {
        return (long) size * WIDTH * Long.BYTES;
    }

    private boolean before(int a, int b) {
        long first = heap[a * WIDTH];
        long second = heap[b * WIDTH];
        return first < second || (first == second && heap[a * WIDTH + 1] < heap[b * WIDTH + 1]);
    }

    private void move(int from, int to) {
        heap[to * WIDTH] = heap[from * WIDTH];
        heap[to * WIDTH + 1] = heap[from * WIDTH + 1];
        heap[to * WIDTH + 2] = heap[from * WIDTH + 2];
    }
}
