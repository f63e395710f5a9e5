package dev.ratelab.log;

/** A place in the text of one date and time, which moves on over its numbers, words and marks. */
final class TimeText {
    private static final String FILLERS = "mon tue wed thu fri sat sun st  nd  rd  th  of  at  t   ";

    byte[] bytes = {};
    int start;
    int at;
    int end;

    void begin(byte[] text, int from, int to) {
        bytes = text;
        start = from;
        at = from;
        end = to;
    }

    boolean atDigit() {
        return at < end && Bytes.isDigit(bytes[at]);
    }

    boolean atLetter() {
        return at < end && isLetter(bytes[at]);
    }

    int number(int mostDigits) {
        int from = at;
        int value = 0;
        while (at < end && at - from < mostDigits && Bytes.isDigit(bytes[at])) {
            value = 10 * value + bytes[at++] - '0';
        }
        if (at == from) {
            throw notATime();
        }
        return value;
    }

    /** Passes a word, and returns its place in a list that gives each word's first three letters and a space. */
    int word(String list) {
        int found = peekWord(list);
        if (found < 0) {
            throw notATime();
        }
        while (atLetter()) {
            at++;
        }
        return found;
    }

    private int peekWord(String list) {
        int first = letter(at);
        int second = letter(at + 1);
        int third = second == ' ' ? ' ' : letter(at + 2);
        for (int i = 0; i < list.length(); i += 4) {
            if (list.charAt(i) == first && list.charAt(i + 1) == second && list.charAt(i + 2) == third) {
                return i / 4;
            }
        }
        return -1;
    }

    private int letter(int index) {
        return index < end && isLetter(bytes[index]) ? bytes[index] | 0x20 : ' ';
    }

    void skipFillers() {
        while (at < end && !Bytes.isDigit(bytes[at])) {
            if (!isLetter(bytes[at])) {
                at++;
            } else if (peekWord(FILLERS) >= 0) {
                word(FILLERS);
            } else {
                return;
            }
        }
    }

    /** Bytes past ASCII count too, since some systems put a narrow space before AM and PM. */
    void skipSpaces() {
        while (at < end && bytes[at] <= ' ') {
            at++;
        }
    }

    boolean take(char wanted) {
        boolean found = at < end && (isLetter(bytes[at]) ? bytes[at] | 0x20 : bytes[at]) == wanted;
        at += found ? 1 : 0;
        return found;
    }

    private static boolean isLetter(byte value) {
        return (value | 0x20) >= 'a' && (value | 0x20) <= 'z';
    }

    static Unreadable notATime() {
        return new Unreadable("is not a time such as 2026-03-01 10:00:00 or 2026-03-01T11:00:00+01:00");
    }
}
