package dev.ratelab.policy;

import dev.ratelab.model.Pseudonyms;

/** A pattern in which {@code *} matches any run of characters. Matching takes one pass, however many stars there are. */
public record Glob(String text) {
    /** Whether it matches its own text and nothing else. */
    public boolean exact() {
        return text.indexOf('*') < 0;
    }

    public boolean matches(String value) {
        int star = text.indexOf('*');
        if (star < 0) {
            return text.equals(value);
        }
        if (!value.regionMatches(0, text, 0, star)) {
            return false;
        }
        int at = star;
        for (int next = text.indexOf('*', star + 1); next >= 0; star = next, next = text.indexOf('*', star + 1)) {
            at = value.indexOf(text.substring(star + 1, next), at);
            if (at < 0) {
                return false;
            }
            at += next - star - 1;
        }
        int tail = text.length() - star - 1;
        return value.length() - at >= tail && value.regionMatches(value.length() - tail, text, star + 1, tail);
    }

    /** An exact name also matches its pseudonym. */
    boolean matchesClient(String name) {
        return exact() ? Pseudonyms.same(text, name) : matches(name);
    }

    @Override
    public String toString() {
        return text;
    }
}
