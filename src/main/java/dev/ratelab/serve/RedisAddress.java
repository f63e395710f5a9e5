package dev.ratelab.serve;

import dev.ratelab.model.InputException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/** Where a Redis is, and how to log in. The password never appears in its text or in an error about it. */
public record RedisAddress(
        String host, int port, int database, boolean tls, Optional<String> user, Optional<String> password) {
    /** Gives the password where the URI has none, which keeps it out of the process list and the shell's history. */
    public static final String PASSWORD_VARIABLE = "RATELAB_REDIS_PASSWORD";

    private static final int USUAL_PORT = 6379;

    // Not java.net.URI, which finds no host in redis://my_redis and quotes the whole text when it complains.
    private static final Pattern SYNTAX = Pattern.compile(
            "(?i)redis(?<tls>s?)://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
                    + "(?:\\[(?<v6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,9})?)?");

    public static RedisAddress parse(String text) {
        Matcher parts = SYNTAX.matcher(text.strip());
        InputException.check(parts.matches(), "serve.redis.notAUri");
        String host = Objects.requireNonNullElse(parts.group("v6"), parts.group("host"));
        int port = NumberUtils.toInt(parts.group("port"), USUAL_PORT);
        InputException.check(port >= 1 && port <= 65_535, "serve.redis.badPort");
        int database = NumberUtils.toInt(parts.group("database"), 0);
        Optional<String> password =
                decoded(parts.group("password")).or(() -> Optional.ofNullable(System.getenv(PASSWORD_VARIABLE)));
        return new RedisAddress(
                host, port, database, !parts.group("tls").isEmpty(), decoded(parts.group("user")), password);
    }

    /** A user or password as a URI writes it; empty if there is none. */
    public static Optional<String> decoded(@Nullable String part) {
        try {
            return Optional.ofNullable(part)
                    .filter(text -> !text.isEmpty())
                    .map(text -> URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8));
        } catch (IllegalArgumentException e) {
            throw InputException.of("serve.redis.badEscape");
        }
    }

    @Override
    public String toString() {
        return (tls ? "rediss://" : "redis://") + (host.contains(":") ? "[" + host + "]" : host) + ":" + port
                + (database == 0 ? "" : "/" + database);
    }
}
