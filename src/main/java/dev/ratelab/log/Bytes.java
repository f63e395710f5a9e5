package dev.ratelab.log;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Searches and compares stretches of bytes, eight at a time where that pays. */
final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Bytes() {}

    static long word(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    /** Fewer than eight bytes as a word whose rest is zero. */
    static long shortWord(byte[] bytes, int at, int length) {
        if (at + Long.BYTES <= bytes.length) {
            return word(bytes, at) & ~(-1L << (length << 3));
        }
        return word(Arrays.copyOf(Arrays.copyOfRange(bytes, at, at + length), Long.BYTES), 0);
    }

    /** Where the character first is, or {@code to} if it is nowhere. */
    static int find(byte[] bytes, int from, int to, int wanted) {
        long pattern = wanted * ONES;
        int at = from;
        for (int last = Math.min(to - 1, bytes.length - Long.BYTES); at <= last; at += Long.BYTES) {
            long difference = word(bytes, at) ^ pattern;
            long zeros = (difference - ONES) & ~difference & HIGH_BITS;
            if (zeros != 0) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(zeros) >>> 3));
            }
        }
        while (at < to && bytes[at] != (byte) wanted) {
            at++;
        }
        return Math.min(at, to);
    }

    /** Where the first quote is that no backslash escapes, or {@code to}. */
    static int findQuote(byte[] bytes, int from, int to) {
        for (int at = find(bytes, from, to, '"'); at < to; at = find(bytes, at + 1, to, '"')) {
            int run = at;
            while (run > from && bytes[run - 1] == '\\') {
                run--;
            }
            if ((at - run) % 2 == 0) {
                return at;
            }
        }
        return to;
    }

    static int skipBlanks(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && isBlank(bytes[at])) {
            at++;
        }
        return at;
    }

    /** The end of the stretch without the blanks that close it. */
    static int trimEnd(byte[] bytes, int from, int to) {
        int at = to;
        while (at > from && isBlank(bytes[at - 1])) {
            at--;
        }
        return at;
    }

    private static boolean isBlank(byte value) {
        return value == ' ' || value == '\t' || value == '\r' || value == '\n';
    }

    static boolean isDigit(byte value) {
        return value >= '0' && value <= '9';
    }

    /** A plain loop, since prefixes are a few bytes long and most differ at once. */
    static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
        if (to - from < prefix.length) {
            return false;
        }
        int i = 0;
        while (i < prefix.length && bytes[from + i] == prefix[i]) {
            i++;
        }
        return i == prefix.length;
    }

    static byte[] of(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    static String text(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, StandardCharsets.UTF_8);
    }

    static boolean isUtf8(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= 0) {
            at++;
        }
        return at == to || Arrays.equals(of(text(bytes, from, to)), Arrays.copyOfRange(bytes, from, to));
    }
}
