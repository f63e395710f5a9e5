package dev.ratelab.traffic.replay;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Instants;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.RequestPaths;
import dev.ratelab.model.Words;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;

/** The fields of a source that say how its log is read, which of its requests are kept, and at what pace. */
public final class LogOptions {
    /** How 01/02/2026 is read. */
    public enum DateOrder {
        AUTO,
        DAY_FIRST,
        MONTH_FIRST
    }

    /** Which mark comes before decimals. The other groups thousands. */
    public enum DecimalMark {
        AUTO,
        POINT,
        COMMA
    }

    /** Where requests fall in a second, if the log does not say. */
    public enum WholeSeconds {
        BOTH,
        SPREAD,
        AT_ONCE
    }

    public static final Param<List<String>> MORE_LOGS = Param.optional(
            "moreLogs", new Kind.Several<>(Kinds.TEXT), "More files of the same log, such as rotated ones.");
    public static final Param<String> KEY = Param.optional(
            "key",
            Kinds.TEXT,
            "What names a client: address, user, forwarded, or any column. Without it, the client column or the address.");
    public static final Param<List<String>> PATHS = Param.optional(
            "paths",
            new Kind.Several<>(new Kind.Phrase<>("patterns such as `/api/*` or `!*.css`", LogOptions::path)),
            "Keeps requests whose path fits one of these. A pattern after ! leaves requests out.");
    public static final Param<List<String>> STATUSES = Param.optional(
            "statuses",
            new Kind.Several<>(new Kind.Phrase<>("statuses such as `404`, `2xx` or `!429`", LogOptions::status)),
            "Keeps requests with one of these statuses. A status after ! leaves requests out.");
    public static final Param<String> SINCE = Param.optional(
            "since",
            new Kind.Phrase<>("date and time, or duration", LogOptions::moment),
            "Leaves out requests before this time, or this long after the log begins.");
    public static final Param<String> BEFORE = Param.optional(
            "before", SINCE.kind(), "Leaves out requests from this time on, or from this long after the log begins.");
    public static final Param<Double> SCALE = Param.withDefault(
            "scale", new Kind.Decimal(0.001, 1000), 1.0, "Multiplies the rate: 2 replays the log in half its time.");
    public static final Param<WholeSeconds> WHOLE_SECONDS = Param.choice(
            "wholeSeconds",
            WholeSeconds.BOTH,
            "If a file's times are whole seconds: spread each second's requests over it, send them at once, or do both and give results as a range.");
    public static final Param<List<AddressRange>> TRUSTED_PROXIES = Param.optional(
            "trustedProxies",
            AddressRange.LIST,
            "Proxies with public addresses that the key forwarded passes over, besides those that the policies trust.");
    public static final Param<Charset> ENCODING = Param.optional(
            "encoding",
            new Kind.Phrase<>("name of an encoding", LogOptions::encoding),
            "How the text is encoded, such as GBK or windows-1252. Without it, what its byte-order mark says, or UTF-8.");
    public static final Param<String> LOG_FORMAT = Param.optional(
            "logFormat",
            Kinds.TEXT,
            "The nginx log_format that wrote the log. Without it, the content tells the format.");
    public static final Param<List<LogColumn>> COLUMNS = Param.optional(
            "columns",
            new Kind.Several<>(new Kind.Phrase<>("roles and columns such as `time=created_at`", LogColumn::parse)),
            "Which columns or JSON fields hold what, where their names do not tell.");
    public static final Param<ZoneId> ZONE = Param.optional(
            "zone",
            new Kind.Phrase<>("time zone", LogOptions::zone),
            "The zone of times that state none, such as Europe/Berlin or +02:00. Without it, UTC.");
    public static final Param<DateOrder> DATE_ORDER =
            Param.choice("dateOrder", DateOrder.AUTO, "How to read 01/02/2026, if the log's other dates do not tell.");
    public static final Param<DecimalMark> DECIMAL_MARK = Param.choice(
            "decimalMark", DecimalMark.AUTO, "How to read 1,500 and 1.500, if the log's other numbers do not tell.");

    /** A change to one of these means parsing the log again. */
    public static final List<Param<?>> READING =
            List.of(KEY, TRUSTED_PROXIES, LOG_FORMAT, COLUMNS, ENCODING, ZONE, DATE_ORDER, DECIMAL_MARK);

    public static final List<Param<?>> FILTERS = List.of(PATHS, STATUSES, SINCE, BEFORE);

    public static final List<Param<?>> ALL = List.of(
            MORE_LOGS,
            KEY,
            TRUSTED_PROXIES,
            PATHS,
            STATUSES,
            SINCE,
            BEFORE,
            SCALE,
            WHOLE_SECONDS,
            LOG_FORMAT,
            COLUMNS,
            ENCODING,
            ZONE,
            DATE_ORDER,
            DECIMAL_MARK);

    private LogOptions() {}

    private static String path(String text) {
        String pattern = text.strip();
        if (!pattern.matches("!?[/*][^?]*")) {
            throw new InputException(
                    Words.quote(pattern) + " can match no path; begin it with / or *, and leave out the query");
        }
        return pattern.startsWith("!")
                ? "!" + RequestPaths.normalise(pattern.substring(1))
                : RequestPaths.normalise(pattern);
    }

    private static String status(String text) {
        String status = text.strip().toLowerCase(Locale.ROOT);
        if (!status.matches("!?[1-9](\\d\\d|\\dx|xx)")) {
            throw new InputException(Words.quote(status) + " is not a status such as 404, 2xx or !429");
        }
        return status;
    }

    private static String moment(String text) {
        String moment = text.strip();
        if (isDate(moment)) {
            Instants.parse(moment);
        } else if (moment.contains(":") || moment.contains("/")) {
            throw new InputException(
                    Words.quote(moment) + " is neither a time such as 2026-03-01 10:00 nor a duration such as 2h");
        } else {
            Durations.parse(moment);
        }
        return moment;
    }

    /** Whether a value of {@link #SINCE} or {@link #BEFORE} is a date, and not a duration. */
    public static boolean isDate(String moment) {
        return moment.indexOf('-') > 0;
    }

    private static ZoneId zone(String text) {
        try {
            return ZoneId.of(text.strip());
        } catch (DateTimeException e) {
            throw new InputException(Words.quote(text) + " is not a time zone such as Europe/Berlin, UTC or +02:00");
        }
    }

    private static Charset encoding(String text) {
        try {
            return Charset.forName(text.strip());
        } catch (IllegalArgumentException e) {
            throw new InputException(Words.quote(text) + " is not an encoding such as GBK, Shift_JIS or windows-1252");
        }
    }
}
