package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one file is written, as its first megabyte tells.
 *
 * @param separator what stands between cells, which hints at the decimal mark
 */
record Dialect(Format format, char separator, Opener opener, LateFields late) {
    Dialect(Format format, char separator, Opener opener) {
        this(format, separator, opener, LateFields.NONE);
    }

    /** Starts on the file, or on its head. */
    @FunctionalInterface
    interface Opener {
        Records open(InputStream in) throws IOException;
    }

    private static final int MOST_JSON_LINES = 200;
    private static final int MOST_TITLE_LINES = 40;
    private static final int START_BYTES = 4096;
    private static final String JMETER_COLUMNS = "timeStamp,elapsed,label,responseCode,responseMessage,threadName,"
            + "dataType,success,failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect";
    private static final Pattern BALANCER =
            Pattern.compile("(\\w{2,5} )?\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,20}Z \\S++ \\S+:\\d++ \\S++ -?\\d");

    /** The late fields are those that an earlier reading of the log found. */
    static Dialect of(Head head, Settings options, List<String> lateFields) throws IOException {
        Optional<String> logFormat = options.find(LogOptions.LOG_FORMAT);
        if (logFormat.isPresent()) {
            return new Dialect(Format.NGINX, ' ', head.cutAhead(lines -> new TemplateRecords(lines, logFormat.get())));
        }
        String start = head.start(START_BYTES).stripLeading();
        if (start.startsWith("<")) {
            throw new InputException("is XML or HTML, not a log. JMeter results must be saved as CSV");
        }
        if (start.startsWith("{") || start.startsWith("[")) {
            boolean har = start.matches("(?s)\\{\\s*\"log\"\\s*:\\s*\\{.*\"(entries|creator|pages)\"\\s*:.*");
            if (har || start.matches("(?s)(\\[\\s*\\{|\\{[ \t]*[\r\n]).*")) {
                return document(head, har, options, lateFields);
            }
        }
        // A log cut from a longer one may begin with anything, but a header is trusted before a later line is.
        Optional<Dialect> found = byLines(head, options, lateFields, 1);
        if (found.isEmpty()) {
            found = byHeader(head, options, true);
        }
        if (found.isEmpty()) {
            found = byLines(head, options, lateFields, Integer.MAX_VALUE);
        }
        if (found.isEmpty()) {
            found = byHeader(head, options, false);
        }
        return found.orElseThrow(() -> new InputException("is in no format that RateLab knows. It begins "
                + Words.quote(start.lines().findFirst().orElse("")) + ". Expected: " + Format.KNOWN
                + ". For other lines, give their nginx log_format with logFormat (--log-format)"));
    }

    private static Dialect document(Head head, boolean har, Settings options, List<String> lateFields)
            throws IOException {
        JsonDocumentRecords sample = new JsonDocumentRecords(head.stream(), har, List.of(), LateFields.NONE);
        Set<String> names = learnt(sample, sample.cells);
        if (har) {
            Format.HAR.candidates().forEach(column -> names.add(column.name()));
            names.addAll(NonRequests.HAR_COLUMNS);
        }
        Format format = har ? Format.HAR : jsonFormat(List.copyOf(names));
        names.addAll(lateFields);
        LateFields late = LateFields.of(format, List.copyOf(names), options);
        List<String> columns = late.columns();
        return new Dialect(format, ',', in -> new JsonDocumentRecords(in, har, columns, late), late);
    }

    private static Optional<Dialect> byLines(Head head, Settings options, List<String> lateFields, int mostLines)
            throws IOException {
        Lines lines = head.lines();
        CombinedRecords combined = new CombinedRecords(lines);
        boolean iis = false;
        for (int count = 0; count < mostLines && lines.next(); ) {
            String line = Bytes.text(lines.bytes, lines.from, lines.to);
            iis |= line.startsWith("#Software: Microsoft");
            count += line.startsWith("#") ? 0 : 1;
            if (line.startsWith(SpacedRecords.FIELDS_DIRECTIVE)) {
                boolean inMillis = iis || line.contains("sc-win32-status") || line.contains("sc-substatus");
                return Optional.of(new Dialect(
                        inMillis ? Format.IIS : Format.W3C, ' ', in -> SpacedRecords.w3c(head.lines(in), line)));
            }
            if (line.stripLeading().startsWith("{") && line.stripTrailing().endsWith("}")) {
                return Optional.of(jsonLines(head, options, lateFields));
            }
            if (fits(combined)) {
                return Optional.of(new Dialect(Format.COMBINED, ' ', head.cutAhead(CombinedRecords::new)));
            }
            Matcher balancer = BALANCER.matcher(line);
            if (balancer.lookingAt()) {
                return Optional.of(
                        balancer.group(1) != null
                                ? new Dialect(Format.ALB, ' ', head.cutAhead(SpacedRecords::applicationBalancer))
                                : new Dialect(Format.ELB, ' ', head.cutAhead(SpacedRecords::classicBalancer)));
            }
            List<String> jmeter = List.of(JMETER_COLUMNS.split(",", -1));
            if (lines.number == 1 && line.matches("\\d{13},\\d+,.*,(true|false),.*")) {
                return Optional.of(
                        new Dialect(Format.JMETER, ',', in -> new CsvRecords(head.lines(in), ',', 0, jmeter)));
            }
        }
        return Optional.empty();
    }

    private static boolean fits(CombinedRecords combined) {
        try {
            combined.bytes = combined.lines.bytes;
            return combined.cut();
        } catch (Unreadable e) {
            return false;
        }
    }

    private static Dialect jsonLines(Head head, Settings options, List<String> lateFields) throws IOException {
        JsonLineRecords sample = new JsonLineRecords(head.lines(), List.of(), LateFields.NONE);
        Set<String> names = learnt(sample, sample.cells);
        Format format = jsonFormat(List.copyOf(names));
        names.addAll(lateFields);
        LateFields late = LateFields.of(format, List.copyOf(names), options);
        List<String> columns = late.columns();
        return new Dialect(format, ',', head.cutAhead(lines -> new JsonLineRecords(lines, columns, late)), late);
    }

    /** The fields of the first objects. */
    private static Set<String> learnt(Records sample, JsonCells cells) throws IOException {
        try {
            for (int count = 0; count < MOST_JSON_LINES; count++) {
                sample.nextReadable();
            }
        } catch (InputException e) {
            throw sample.locate(e);
        }
        return new LinkedHashSet<>(cells.seen);
    }

    private static Format jsonFormat(List<String> columns) {
        ColumnNames names = new ColumnNames(columns);
        if (names.hasAny("StartUTC", "StartLocal", "DownstreamStatus")) {
            return Format.TRAEFIK;
        }
        if (names.hasAny("ts", "logger") && columns.contains("request.uri")) {
            return Format.CADDY;
        }
        if (columns.contains("metric") && columns.contains("data.time")) {
            return Format.K6_JSON;
        }
        return names.hasAny("time_iso8601", "time_local", "msec", "remote_addr") ? Format.NGINX_JSON : Format.JSON;
    }

    /** The header is the line with the most known names, a time among them; failing that, the first with most cells. */
    private static Optional<Dialect> byHeader(Head head, Settings options, boolean needsTime) throws IOException {
        List<LogColumn> known = new ArrayList<>(options.find(LogOptions.COLUMNS).orElse(List.of()));
        known.addAll(Format.CSV.candidates());
        Dialect best = null;
        long bestScore = needsTime ? 0 : 1;
        for (char separator : ",;\t|".toCharArray()) {
            for (Lines lines = head.lines(); lines.next() && lines.number <= MOST_TITLE_LINES; ) {
                List<String> cells = cells(lines, separator);
                long score = needsTime ? score(cells, known) : names(cells);
                if (score > bestScore) {
                    long line = lines.number;
                    bestScore = score;
                    best = new Dialect(
                            csvFormat(new ColumnNames(cells)),
                            separator,
                            in -> new CsvRecords(head.lines(in), separator, line, cells));
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private static List<String> cells(Lines lines, char separator) throws IOException {
        try {
            return lines.bytes[lines.from] == '{' ? List.of() : CsvRecords.cells(lines, separator);
        } catch (Unreadable e) {
            return List.of();
        }
    }

    /** How many of the cells are filled, if all could be the names of columns. */
    private static long names(List<String> cells) {
        return cells.stream().allMatch(cell -> cell.matches("[^\\p{Cc}\ufffd]{0,60}"))
                ? cells.stream().filter(cell -> !cell.isEmpty()).count()
                : 0;
    }

    private static long score(List<String> cells, List<LogColumn> known) {
        ColumnNames names = new ColumnNames(cells);
        boolean timed = known.stream()
                .anyMatch(column -> LogColumn.Role.TIMES.contains(column.role()) && names.has(column.name()));
        long filled = cells.stream().filter(cell -> !cell.isEmpty()).count();
        return timed
                ? 1000
                                * known.stream()
                                        .filter(column -> names.has(column.name()))
                                        .count()
                        + filled
                : 0;
    }

    private static Format csvFormat(ColumnNames names) {
        if (names.has("metric_name") && names.has("metric_value")) {
            return Format.K6_CSV;
        }
        if (names.has("timeStamp") && names.has("elapsed") && names.hasAny("label", "responseCode")) {
            return Format.JMETER;
        }
        boolean own = names.has("offset_ms") || (names.hasAny("time", "timestamp") && names.hasAny("client", "ip"));
        return own ? Format.NATIVE : Format.CSV;
    }
}
