package dev.ratelab.traffic;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A method and a path, written "POST /login", or the path alone for GET. */
public record Endpoint(String method, String path) {
    private static final Pattern SYNTAX = Pattern.compile("(?:([A-Za-z]+)\\s+)?(/\\S*)");

    static Endpoint parse(String text) {
        Matcher parts = SYNTAX.matcher(text);
        InputException.check(parts.matches(), "traffic.source.badEndpoint", Words.quote(text));
        return new Endpoint(Objects.requireNonNullElse(parts.group(1), "GET").toUpperCase(Locale.ROOT), parts.group(2));
    }

    @Override
    public String toString() {
        return method + " " + path;
    }
}
