package dev.ratelab.model;

import java.util.Arrays;
import java.util.function.BiPredicate;

/** Things that fall due, each described by two ints. The earliest comes first, and ties go by when they were added. */
public final class EventQueue {
    private static final int CHILDREN = 4;

    // This is a heap in three arrays, because no library collection holds such entries without boxing them.
    // Unused places hold the latest possible time, so a node's four children are compared without a bounds check.
    private long[] due = {Durations.NEVER};
    private long[] order = {Long.MAX_VALUE};
    private long[] content = {0};
    private int size;
    private long added;

    /** When the first entry is due, or {@link Durations#NEVER}. */
    public long nextDue() {
        return due[0];
    }

    public int size() {
        return size;
    }

    public int subject() {
        return (int) (content[0] >>> 32);
    }

    public int detail() {
        return (int) content[0];
    }

    /** Adds an entry. Neither the time nor the detail may be negative. */
    public void add(long dueAt, int subject, int detail) {
        if (size + CHILDREN >= due.length) {
            resize(size + size / 2 + 4 * CHILDREN);
        }
        int at = size++;
        while (at > 0 && due[(at - 1) / CHILDREN] > dueAt) {
            move((at - 1) / CHILDREN, at);
            at = (at - 1) / CHILDREN;
        }
        due[at] = dueAt;
        order[at] = added++;
        content[at] = (long) subject << 32 | detail;
    }

    public void removeFirst() {
        int last = --size;
        int at = 0;
        for (long child = 1; child < last; child = (long) CHILDREN * at + 1) {
            int eldest = (int) child;
            int first = earlier(earlier(eldest, eldest + 1), earlier(eldest + 2, eldest + 3));
            if (earlier(first, last) == last) {
                break;
            }
            move(first, at);
            at = first;
        }
        move(last, at);
        due[last] = Durations.NEVER;
        order[last] = Long.MAX_VALUE;
    }

    /** Removes the entries whose subject and detail pass the test. The others keep their order. */
    public void removeIf(BiPredicate<Integer, Integer> test) {
        EventQueue old = new EventQueue();
        old.copyFrom(this);
        copyFrom(new EventQueue());
        for (; old.size > 0; old.removeFirst()) {
            if (!test.test(old.subject(), old.detail())) {
                add(old.nextDue(), old.subject(), old.detail());
            }
        }
    }

    /** The place of the earlier of two entries. It uses arithmetic, because a branch would be mispredicted half the time. */
    private int earlier(int a, int b) {
        long lead = due[b] - due[a];
        if (lead == 0) {
            lead = order[b] - order[a];
        }
        return a ^ ((a ^ b) & (int) (lead >> 63));
    }

    private void move(int from, int to) {
        due[to] = due[from];
        order[to] = order[from];
        content[to] = content[from];
    }

    private void resize(int capacity) {
        due = Arrays.copyOf(due, capacity);
        order = Arrays.copyOf(order, capacity);
        content = Arrays.copyOf(content, capacity);
        Arrays.fill(due, size, capacity, Durations.NEVER);
        Arrays.fill(order, size, capacity, Long.MAX_VALUE);
    }

    public void copyFrom(EventQueue other) {
        due = other.due;
        order = other.order;
        content = other.content;
        size = other.size;
        added = other.added;
        resize(size + CHILDREN);
    }

    public long heapBytes() {
        return 3L * size * Long.BYTES;
    }
}
