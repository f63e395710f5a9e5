package dev.ratelab.model.net;

import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kind;
import dev.ratelab.text.Message;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.text.WordUtils;

/** The name of a request header, written {@code header:X-API-Key}. */
public record HeaderName(String name) {
    public static final Kind<HeaderName> KIND =
            new Kind.Text<>(Message.of("model.fields.headerNameSyntax"), HeaderName::parse);

    private static final String PREFIX = "header:";

    /** How nginx, Caddy, HAR, Traefik, W3C and others name the column that holds a request header. */
    private static final Pattern COLUMN = Pattern.compile(
            "(?i)http_(\\w+)|(?:[\\w.]*[._])?headers?[._]([\\w-]+)|request_(\\w+-[\\w-]+|authorization)|cs\\(([\\w-]+)\\)|(x[-_][\\w-]+|authorization)");

    public static HeaderName parse(String typed) {
        String text = typed.strip();
        boolean hasPrefix = text.regionMatches(true, 0, PREFIX, 0, PREFIX.length());
        InputException.checkText(hasPrefix, "model.values.notHeader", text);
        String name = text.substring(PREFIX.length()).strip();
        boolean valid = name.length() <= 100 && name.matches("[A-Za-z0-9]+(-[A-Za-z0-9]+)*");
        InputException.checkText(valid, "model.values.badHeaderName", name);
        return new HeaderName(name);
    }

    /** The header that a log's column or an nginx variable holds, if its name says so. */
    public static Optional<HeaderName> ofColumn(String column) {
        Matcher parts = COLUMN.matcher(column.strip());
        return IntStream.rangeClosed(1, parts.matches() ? parts.groupCount() : 0)
                .mapToObj(parts::group)
                .filter(name -> name != null && name.matches("[A-Za-z0-9]+([-_][A-Za-z0-9]+)*"))
                .findFirst()
                .map(name -> new HeaderName(
                        WordUtils.capitalize(name.replace('_', '-'), '-').replaceFirst("\\bApi\\b", "API")));
    }

    public boolean sameAs(HeaderName other) {
        return name.equalsIgnoreCase(other.name);
    }

    public String lowerCase() {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public String toString() {
        return PREFIX + name;
    }
}
