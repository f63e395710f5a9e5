package dev.ratelab.text;

/** Things that many messages count. Each language has its own wording for one of them and for several. */
public enum Counted {
    REQUESTS("text.general.requests"),
    ATTEMPTS("text.general.attempts"),
    CLIENTS("text.general.clients"),
    KEYS("text.general.keys"),
    LINES("text.general.lines"),
    ROWS("text.general.rows");

    private final String key;

    Counted(String key) {
        this.key = key;
    }

    /** For example, "1 request" or "2,000 requests". */
    public Message of(long count) {
        return Message.of(key, count);
    }
}
