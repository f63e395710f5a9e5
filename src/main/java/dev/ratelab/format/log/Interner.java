package dev.ratelab.format.log;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** Numbers distinct keys in the order they first come. A key is a few stretches of bytes, and no text is made of it. */
final class Interner {
    private static final byte BETWEEN = (byte) 0xff;

    /** Differs from run to run, so that no log can be written to make its keys collide. Ids do not depend on it. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private byte[] key = new byte[256];
    private int keyLength;

    /** Each entry is a word of its id and length, then the key's words. */
    private long[] pool = new long[1024];

    private int poolUsed = 1;

    /** Each slot is a key's hash and its place in the pool, or zero. */
    private long[] slots = new long[1024];

    private int size;

    /** Adds a part to the key being built. */
    void add(byte[] bytes, int from, int to) {
        reserve(to - from);
        System.arraycopy(bytes, from, key, keyLength, to - from);
        keyLength += to - from;
        key[keyLength++] = BETWEEN;
    }

    void add(int small) {
        reserve(2);
        key[keyLength++] = (byte) small;
        key[keyLength++] = (byte) (small >> 8);
        key[keyLength++] = BETWEEN;
    }

    private void reserve(int length) {
        if (keyLength + length + 2 * Long.BYTES > key.length) {
            key = Arrays.copyOf(key, 2 * (keyLength + length + Long.BYTES));
        }
    }

    /** Ends the key and gives its id, which for a new key is the number of keys before it. */
    int finish() {
        int words = (keyLength + 7) >>> 3;
        Bytes.clearWord(key, keyLength);
        keyLength = 0;
        long mixed = seed;
        for (int i = 0; i < words; i++) {
            mixed = (mixed ^ Bytes.word(key, i << 3)) * 0x9e3779b97f4a7c15L;
            mixed ^= mixed >>> 29;
        }
        int hash = (int) ((mixed * 0xbf58476d1ce4e5b9L) >>> 32);
        int mask = slots.length - 1;
        int slot = hash & mask;
        for (; slots[slot] != 0; slot = (slot + 1) & mask) {
            int entry = (int) slots[slot];
            if ((int) (slots[slot] >>> 32) == hash && holdsKey(entry, words)) {
                return (int) (pool[entry] >>> 32);
            }
        }
        return insert(slot, hash, words);
    }

    private boolean holdsKey(int entry, int words) {
        if ((int) pool[entry] != words) {
            return false;
        }
        for (int i = 0; i < words; i++) {
            if (pool[entry + 1 + i] != Bytes.word(key, i << 3)) {
                return false;
            }
        }
        return true;
    }

    private int insert(int slot, int hash, int words) {
        pool = LongArrays.grow(pool, poolUsed + 1 + words);
        slots[slot] = (long) hash << 32 | poolUsed;
        pool[poolUsed++] = (long) size << 32 | words;
        for (int i = 0; i < words; i++) {
            pool[poolUsed++] = Bytes.word(key, i << 3);
        }
        if (++size > slots.length / 2) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (long each : old) {
                int at = (int) (each >>> 32) & (slots.length - 1);
                while (each != 0 && slots[at] != 0) {
                    at = (at + 1) & (slots.length - 1);
                }
                slots[at] |= each;
            }
        }
        return size - 1;
    }
}
