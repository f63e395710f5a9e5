package dev.ratelab.log.records;

import java.util.List;

/**
 * The common and combined formats of Apache and nginx. A virtual host may come first, and a forwarded address may
 * follow. A line that is cut off after its status still counts.
 */
public final class CombinedRecords extends LineRecords {
    private static final String COLUMNS = "remote_addr remote_user time_local request status host body_bytes_sent"
            + " http_referer http_user_agent http_x_forwarded_for";

    private static final int ADDRESS = 0;
    private static final int USER = 1;
    private static final int TIME = 2;
    private static final int REQUEST = 3;
    private static final int STATUS = 4;
    private static final int HOST = 5;
    private static final int SIZE = 6;
    private static final int REFERER = 7;
    private static final int FORWARDED = 9;

    public CombinedRecords(Lines lines) {
        super(lines);
        setColumns(List.of(COLUMNS.split(" ")));
    }

    /** Whether the current line is in this format. */
    public static boolean fits(Lines lines) {
        CombinedRecords records = new CombinedRecords(lines);
        records.bytes = lines.bytes;
        try {
            return records.split();
        } catch (UnreadableException e) {
            return false;
        }
    }

    @Override
    boolean split() {
        int end = lines.to;
        int start = Bytes.skipBlanks(bytes, lines.from, end);
        int quote = Bytes.findQuote(bytes, start, end);
        // Apache writes an empty user as "".
        if (quote + 3 < end && bytes[quote + 1] == '"' && bytes[quote + 3] == '[') {
            quote = Bytes.findQuote(bytes, quote + 2, end);
        }
        int firstGap = findGap(start, end);
        int open = Bytes.find(bytes, firstGap, quote, '[');
        if (quote == end || open > quote - 3 || bytes[quote - 2] != ']') {
            throw new UnreadableException("log.records.notCombined");
        }
        splitCaller(start, firstGap, open - 1);
        set(TIME, open + 1, quote - 2);
        int close = Bytes.findQuote(bytes, quote + 1, end);
        // Old servers do not escape a quote inside the request.
        while (close < end && !statusFollows(close + 1, end)) {
            close = Bytes.findQuote(bytes, close + 1, end);
        }
        if (close == end) {
            throw new UnreadableException("log.records.noStatus");
        }
        set(REQUEST, quote + 1, close);
        set(STATUS, close + 2, close + 5);
        if (lastWanted >= SIZE) {
            splitRest(Math.min(close + 6, end), end);
        }
        return true;
    }

    private void splitCaller(int start, int firstGap, int end) {
        int secondGap = findGap(Math.min(firstGap + 1, end), end);
        boolean hasHost = secondGap + 3 < end && bytes[secondGap + 1] == '-' && bytes[secondGap + 2] == ' ';
        set(HOST, start, hasHost ? firstGap : start);
        set(ADDRESS, hasHost ? firstGap + 1 : start, hasHost ? secondGap : firstGap);
        int user = Math.min(secondGap + (hasHost ? 3 : 1), end);
        set(USER, user, bytes[user] == '"' ? user : end);
    }

    /** Where a field ends. Behind a proxy, the address may be a list that has a space after each comma. */
    private int findGap(int start, int end) {
        int gap = Bytes.find(bytes, start, end, ' ');
        while (gap > start && gap < end && bytes[gap - 1] == ',') {
            gap = Bytes.find(bytes, gap + 1, end, ' ');
        }
        return gap;
    }

    private boolean statusFollows(int at, int end) {
        boolean spaced = at + 3 < end && bytes[at] == ' ' && (at + 4 == end || bytes[at + 4] == ' ');
        return spaced && Bytes.isDigit(bytes[at + 1]) && Bytes.isDigit(bytes[at + 2]) && Bytes.isDigit(bytes[at + 3]);
    }

    private void splitRest(int start, int end) {
        int at = Bytes.find(bytes, start, end, ' ');
        set(SIZE, start, at);
        int column = REFERER;
        for (; column <= FORWARDED && at + 1 < end && bytes[at + 1] == '"'; column++) {
            int close = Bytes.findQuote(bytes, at + 2, end);
            set(column, at + 2, close);
            at = close + 1;
        }
        clearFrom(column);
    }
}
