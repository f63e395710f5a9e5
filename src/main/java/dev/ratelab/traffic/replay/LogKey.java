package dev.ratelab.traffic.replay;

import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.traffic.replay.LogColumn.Role;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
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

        Map<Role, String> given = new EnumMap<>(Role.class);
        LogOptions.columns(source).forEach(column -> given.putIfAbsent(column.role(), column.name()));
        String address = given.getOrDefault(Role.IP, "");
        String byColumns =
                given.getOrDefault(Role.CLIENT, FORWARDED.matcher(address).matches() ? address : "client");
        String column = source.find(LogOptions.KEY).map(String::strip).orElse(byColumns);
        if (FORWARDED.matcher(column).matches() || column.equalsIgnoreCase(given.get(Role.FORWARDED))) {
            return new LogKey(column, Kind.FORWARDED);
        }
        boolean namedLikeAddress =
                ADDRESS.matcher(column).matches() && HeaderName.ofColumn(column).isEmpty();
        if (namedLikeAddress || column.equalsIgnoreCase(given.get(Role.IP))) {
            return new LogKey(column, Kind.ADDRESS);
        }
        boolean usual = column.equalsIgnoreCase("client") && !source.has(LogOptions.KEY);
        return new LogKey(column, usual ? Kind.USUAL : Kind.CHOSEN);
    }

    /** The request header that the column holds, if it holds one that names clients. */
    public Optional<HeaderName> header() {
        return kind == Kind.CHOSEN ? HeaderName.ofColumn(column) : Optional.empty();
    }

    /** Whether the column holds this header, as {@code http_x_api_key} and {@code api_key} both hold X-API-Key. */
    public boolean holds(HeaderName wanted) {
        UnaryOperator<String> letters = name -> name.toLowerCase(Locale.ROOT).replaceAll("^x-|[^a-z0-9]", "");
        return header().map(wanted::sameAs).orElse(letters.apply(column).equals(letters.apply(wanted.name())));
    }
}
