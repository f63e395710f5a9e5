package dev.ratelab.traffic.replay;

import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.HeaderName;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The column that a source's options choose to name the clients of its log. */
public record LogKey(String column, Kind kind) {
    /** What the column holds. */
    public enum Kind {
        /** The log's own client column, or its address. */
        USUAL,
        ADDRESS,
        /** A list of forwarded addresses. */
        FORWARDED,
        /** Anything else, such as an API key or a user. It is treated as a secret. */
        CHOSEN
    }

    private static final Pattern FORWARDED =
            Pattern.compile("(?i)xff|.*(forwarded([-_]?for)?|x[-_]real[-_]ip|cf[-_]connecting[-_]ip)\\)?");
    private static final Pattern ADDRESS =
            Pattern.compile("(?i)(.*[._-])?(client|remote|source)?(ip|addr|address)|ClientHost");

    public static LogKey of(Settings source) {

        Function<LogColumn.Role, Optional<String>> given = role -> LogOptions.columns(source).stream()
                .filter(column -> column.role() == role)
                .map(LogColumn::name)
                .findFirst();
        String column = source.find(LogOptions.KEY)
                .map(String::strip)
                .or(() -> given.apply(LogColumn.Role.CLIENT))
                .or(() -> given.apply(LogColumn.Role.IP).filter(FORWARDED.asMatchPredicate()))
                .orElse("client");
        Predicate<LogColumn.Role> plays =
                role -> given.apply(role).filter(column::equalsIgnoreCase).isPresent();
        if (FORWARDED.matcher(column).matches() || plays.test(LogColumn.Role.FORWARDED)) {
            return new LogKey(column, Kind.FORWARDED);
        }
        if ((ADDRESS.matcher(column).matches() && HeaderName.ofColumn(column).isEmpty())
                || plays.test(LogColumn.Role.IP)) {
            return new LogKey(column, Kind.ADDRESS);
        }
        return new LogKey(
                column, column.equalsIgnoreCase("client") && !source.has(LogOptions.KEY) ? Kind.USUAL : Kind.CHOSEN);
    }

    /** The request header that the column holds, if it holds one that names clients. */
    public Optional<HeaderName> header() {
        return kind == Kind.CHOSEN ? HeaderName.ofColumn(column) : Optional.empty();
    }

    /** Whether the column holds this header, as {@code http_x_api_key} and {@code api_key} both hold X-API-Key. */
    public boolean holds(HeaderName wanted) {
        UnaryOperator<String> letters = name -> name.toLowerCase(Locale.ROOT).replaceAll("^x-|[^a-z0-9]", "");
        return header().map(wanted::sameAs)
                .orElseGet(() -> letters.apply(column).equals(letters.apply(wanted.name())));
    }
}
