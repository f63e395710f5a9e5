package dev.ratelab.log;

/** A place in the bytes of some JSON, which moves on a token at a time. What is skipped is only checked for its brackets. */
final class JsonText {
    static final String CUT_OFF = "is cut off before its JSON object ends";

    private static final String MALFORMED = "is not a JSON object";

    byte[] bytes = {};
    int at;

    /** The last key or plain value that was passed, without its quotes. */
    int textFrom;

    int textTo;
    private int end;

    /** Where the value of this field of the object that begins here is. */
    int findField(byte[] text, int from, int to, String name) {
        start(text, from, to);
        expect('{');
        while (true) {
            key();
            if (textIs(Bytes.of(name))) {
                return at;
            }
            skipValue();
            expect(',');
        }
    }

    void start(byte[] text, int from, int to) {
        bytes = text;
        at = from;
        end = to;
    }

    String text() {
        return Bytes.text(bytes, textFrom, textTo);
    }

    void key() {
        if (peek() != '"') {
            throw new Unreadable(MALFORMED);
        }
        string();
        expect(':');
    }

    void skipValue() {
        if (peek() != '{' && bytes[at] != '[') {
            scalar();
            return;
        }
        int depth = 0;
        do {
            byte next = peek();
            if (next == '"') {
                string();
            } else {
                depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
                at++;
            }
        } while (depth > 0);
    }

    void scalar() {
        if (bytes[at] == '"') {
            string();
            return;
        }
        textFrom = at;
        while (at < end && bytes[at] > '"' && bytes[at] != ',' && bytes[at] != '}' && bytes[at] != ']') {
            at++;
        }
        textTo = at;
        if (textFrom == textTo) {
            throw new Unreadable(MALFORMED);
        }
    }

    private void string() {
        textFrom = at + 1;
        textTo = Bytes.findQuote(bytes, textFrom, end);
        if (textTo == end) {
            throw new Unreadable(CUT_OFF);
        }
        at = textTo + 1;
    }

    boolean textIs(byte[] word) {
        return textTo - textFrom == word.length && Bytes.startsWith(bytes, textFrom, textTo, word);
    }

    /** The next byte that is not white space. */
    byte peek() {
        for (; at < end; at++) {
            if (bytes[at] > ' ' || bytes[at] < 0) {
                return bytes[at];
            }
        }
        throw new Unreadable(CUT_OFF);
    }

    boolean take(char wanted) {
        boolean found = peek() == wanted;
        at += found ? 1 : 0;
        return found;
    }

    void expect(char wanted) {
        if (!take(wanted)) {
            throw new Unreadable(MALFORMED);
        }
    }
}
