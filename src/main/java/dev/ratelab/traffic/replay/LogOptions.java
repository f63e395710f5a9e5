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
import dev.ratelab.text.Message;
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
            "moreLogs", new Kind.Several<>(Kinds.TEXT), Message.of("traffic.replay.options.logOptionsMoreLogsHelp"));
    public static final Param<String> KEY =
            Param.optional("key", Kinds.TEXT, Message.of("traffic.replay.options.logOptionsKeyHelp"));
    public static final Param<List<String>> PATHS = Param.optional(
            "paths",
            new Kind.Several<>(new Kind.Phrase<>(
                    Message.of("traffic.replay.options.patternsSuchAsApiOrCssSyntax"), LogOptions::path)),
            Message.of("traffic.replay.options.logOptionsPathsHelp"));
    public static final Param<List<String>> STATUSES = Param.optional(
            "statuses",
            new Kind.Several<>(new Kind.Phrase<>(
                    Message.of("traffic.replay.options.statusesSuchAs4042XxOrSyntax"), LogOptions::status)),
            Message.of("traffic.replay.options.logOptionsStatusesHelp"));
    public static final Param<String> SINCE = Param.optional(
            "since",
            new Kind.Phrase<>(Message.of("traffic.replay.options.dateAndTimeOrDurationSyntax"), LogOptions::moment),
            Message.of("traffic.replay.options.logOptionsSinceHelp"));
    public static final Param<String> BEFORE =
            Param.optional("before", SINCE.kind(), Message.of("traffic.replay.options.logOptionsBeforeHelp"));
    public static final Param<Double> SCALE = Param.withDefault(
            "scale", new Kind.Decimal(0.001, 1000), 1.0, Message.of("traffic.replay.options.logOptionsScaleHelp"));
    public static final Param<WholeSeconds> WHOLE_SECONDS = Param.choice(
            "wholeSeconds", WholeSeconds.BOTH, Message.of("traffic.replay.options.logOptionsWholeSecondsHelp"));
    public static final Param<List<AddressRange>> TRUSTED_PROXIES = Param.optional(
            "trustedProxies", AddressRange.LIST, Message.of("traffic.replay.options.logOptionsTrustedProxiesHelp"));
    public static final Param<Charset> ENCODING = Param.optional(
            "encoding",
            new Kind.Phrase<>(Message.of("traffic.replay.options.nameOfAnEncodingSyntax"), LogOptions::encoding),
            Message.of("traffic.replay.options.logOptionsEncodingHelp"));
    public static final Param<String> LOG_FORMAT =
            Param.optional("logFormat", Kinds.TEXT, Message.of("traffic.replay.options.logOptionsLogFormatHelp"));
    public static final Param<List<LogColumn>> COLUMNS = Param.optional(
            "columns",
            new Kind.Several<>(new Kind.Phrase<>(
                    Message.of("traffic.replay.options.rolesAndColumnsSuchAsTSyntax"), LogColumn::parse)),
            Message.of("traffic.replay.options.logOptionsColumnsHelp"));
    public static final Param<ZoneId> ZONE = Param.optional(
            "zone",
            new Kind.Phrase<>(Message.of("traffic.replay.options.timeZoneSyntax"), LogOptions::zone),
            Message.of("traffic.replay.options.logOptionsZoneHelp"));
    public static final Param<DateOrder> DATE_ORDER =
            Param.choice("dateOrder", DateOrder.AUTO, Message.of("traffic.replay.options.logOptionsDateOrderHelp"));
    public static final Param<DecimalMark> DECIMAL_MARK = Param.choice(
            "decimalMark", DecimalMark.AUTO, Message.of("traffic.replay.options.logOptionsDecimalMarkHelp"));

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
