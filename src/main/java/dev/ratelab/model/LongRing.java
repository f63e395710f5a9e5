package dev.ratelab.model;

/** A queue of longs that never shrinks. fastutil's queue does, and so would allocate after every quiet period. */
public final class LongRing {
    private long[] values = new long[16];
    private int head;
    private int size;

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public long first() {
        return values[head];
    }

    public long removeFirst() {
        long value = values[head];
        head = (head + 1) & (values.length - 1);
        size--;
        return value;
    }

    public void addLast(long value) {
        if (size == values.length) {
            grow();
        }
        values[(head + size++) & (values.length - 1)] = value;
    }

    private void grow() {
        long[] grown = new long[(int) Math.min(Integer.MAX_VALUE, 2L * size)];
        System.arraycopy(values, head, grown, 0, size - head);
        System.arraycopy(values, 0, grown, size - head, head);
        values = grown;
        head = 0;
    }

    public void copyFrom(LongRing other) {
        values = other.values.clone();
        head = other.head;
        size = other.size;
    }
}
