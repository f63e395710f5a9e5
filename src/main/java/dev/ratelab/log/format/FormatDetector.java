package dev.ratelab.log.format;

import dev.ratelab.log.records.CombinedRecords;
import dev.ratelab.log.records.CsvRecords;
import dev.ratelab.log.records.CsvSplitter;
import dev.ratelab.log.records.JsonDocumentRecords;
import dev.ratelab.log.records.JsonFields;
import dev.ratelab.log.records.JsonLineRecords;
import dev.ratelab.log.records.LineRecords;
import dev.ratelab.log.records.Lines;
import dev.ratelab.log.records.LogInput;
import dev.ratelab.log.records.Records;
import dev.ratelab.log.records.SpacedRecords;
import dev.ratelab.log.records.TemplateRecords;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;

/** Finds out how a file is written by looking at its sample. */
public final class FormatDetector {
    /** Chrome and Safari use the first four to mark requests that never reached the network. */
    private static final List<String> HAR_EXTRA_FIELDS =
            List.of("_fromCache", "_fetchType", "response._transferSize", "response._error");

    private static final List<String> JMETER_DEFAULT_COLUMNS =
            List.of(("timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,failureMessage,"
                            + "bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect")
                    .split(","));
    private static final Pattern BALANCER =
            Pattern.compile("(\\w{2,5} )?\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,20}Z \\S++ \\S+:\\d++ \\S++ -?\\d");
    private static final int SAMPLED_JSON_OBJECTS = 200;
    private static final int MOST_TITLE_LINES = 40;
    private static final int START_BYTES = 4096;

    private final LogInput input;
    private final Settings options;
    private final List<String> lateFields;

    /** The late fields are the JSON fields that an earlier reading found after the sample. */
    public FormatDetector(LogInput input, Settings options, List<String> lateFields) {
        this.input = input;
        this.options = options;
        this.lateFields = lateFields;
    }

    public DetectedFormat detect() throws IOException {
        Optional<String> template = options.find(LogOptions.LOG_FORMAT);
        if (template.isPresent()) {
            return inParallel(LogFormat.NGINX, lines -> new TemplateRecords(lines, template.get()));
        }
        String start = input.start(START_BYTES).stripLeading();
        if (start.startsWith("<")) {
            throw InputException.of("log.format.xml");
        }
        boolean har = start.matches("(?s)\\{\\s*\"log\"\\s*:\\s*\\{.*\"(entries|creator|pages)\"\\s*:.*");
        if (har || start.matches("(?s)(\\[\\s*\\{|\\{[ \t]*[\r\n]).*")) {
            return jsonDocument(har);
        }
        // A log that was cut from a longer one may begin with anything. Even so, a header counts for more than a later
        // line.
        List<IOSupplier<Optional<DetectedFormat>>> clues = List.of(
                () -> byLines(1), () -> byHeader(true), () -> byLines(Integer.MAX_VALUE), () -> byHeader(false));
        for (IOSupplier<Optional<DetectedFormat>> clue : clues) {
            Optional<DetectedFormat> found = clue.get();
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw InputException.of(
                "log.format.unknown", Words.quote(start.lines().findFirst().orElse("")), LogFormat.KNOWN);
    }

    private DetectedFormat inParallel(LogFormat format, Function<Lines, LineRecords> records) {
        return new DetectedFormat(format, ' ', in -> input.inParallel(in, records));
    }

    /** The format of the first line that has a known one. */
    private Optional<DetectedFormat> byLines(int mostLines) throws IOException {
        Lines lines = input.lines(input.sample());
        boolean iis = false;
        for (int count = 0; count < mostLines && lines.next(); ) {
            String line = lines.text();
            iis |= line.startsWith("#Software: Microsoft");
            count += line.startsWith("#") ? 0 : 1;
            if (line.startsWith(SpacedRecords.FIELDS_DIRECTIVE)) {
                iis |= line.contains("sc-win32-status") || line.contains("sc-substatus");
                return Optional.of(new DetectedFormat(
                        iis ? LogFormat.IIS : LogFormat.W3C, ' ', in -> SpacedRecords.w3c(input.lines(in), line)));
            }
            if (line.stripLeading().startsWith("{") && line.stripTrailing().endsWith("}")) {
                return Optional.of(jsonLines());
            }
            if (CombinedRecords.fits(lines)) {
                return Optional.of(inParallel(LogFormat.COMBINED, CombinedRecords::new));
            }
            Matcher balancer = BALANCER.matcher(line);
            if (balancer.lookingAt()) {
                return Optional.of(
                        balancer.group(1) != null
                                ? inParallel(LogFormat.ALB, SpacedRecords::applicationBalancer)
                                : inParallel(LogFormat.ELB, SpacedRecords::classicBalancer));
            }
            if (lines.number() == 1 && line.matches("\\d{13},\\d+,.*,(true|false),.*")) {
                return Optional.of(csv(LogFormat.JMETER, ',', 0, JMETER_DEFAULT_COLUMNS));
            }
        }
        return Optional.empty();
    }

    private DetectedFormat jsonDocument(boolean har) throws IOException {
        List<String> names =
                fieldsOfSample(watcher -> new JsonDocumentRecords(input.sample(), har, List.of(), watcher));
        if (har) {
            LogFormat.HAR.candidates().forEach(column -> names.add(column.name()));
            names.addAll(HAR_EXTRA_FIELDS);
        }
        LogFormat format = har ? LogFormat.HAR : jsonFormat(names);
        LateFields late = new LateFields(format, names, lateFields, options);
        return new DetectedFormat(
                format, ',', in -> new JsonDocumentRecords(in, har, late.columns(), late), Optional.of(late));
    }

    private DetectedFormat jsonLines() throws IOException {
        List<String> names =
                fieldsOfSample(watcher -> new JsonLineRecords(input.lines(input.sample()), List.of(), watcher));
        LogFormat format = jsonFormat(names);
        LateFields late = new LateFields(format, names, lateFields, options);
        return new DetectedFormat(
                format,
                ',',
                in -> input.inParallel(in, lines -> new JsonLineRecords(lines, late.columns(), late)),
                Optional.of(late));
    }

    private static List<String> fieldsOfSample(Function<JsonFields.Watcher, Records> opener) throws IOException {
        Set<String> paths = new LinkedHashSet<>();
        Records sample = opener.apply((path, hasValue) -> paths.add(path));
        for (int count = 0; count < SAMPLED_JSON_OBJECTS; count++) {
            sample.nextReadable();
        }
        return new ArrayList<>(paths);
    }

    private static LogFormat jsonFormat(List<String> fields) {
        ColumnNames names = new ColumnNames(fields);
        if (names.hasAny("StartUTC", "StartLocal", "DownstreamStatus")) {
            return LogFormat.TRAEFIK;
        }
        if (names.hasAny("ts", "logger") && fields.contains("request.uri")) {
            return LogFormat.CADDY;
        }
        if (fields.contains("metric") && fields.contains("data.time")) {
            return LogFormat.K6_JSON;
        }
        return names.hasAny("time_iso8601", "time_local", "msec", "remote_addr")
                ? LogFormat.NGINX_JSON
                : LogFormat.JSON;
    }

    /** Tries each separator on each of the first lines, and takes the line that looks most like a CSV header. */
    private Optional<DetectedFormat> byHeader(boolean needsTime) throws IOException {
        List<LogColumn> known = new ArrayList<>(LogOptions.columns(options));
        known.addAll(LogFormat.CSV.candidates());
        DetectedFormat best = null;
        long bestScore = needsTime ? 0 : 1;
        for (char separator : ",;\t|".toCharArray()) {
            Lines lines = input.lines(input.sample());
            CsvSplitter splitter = new CsvSplitter(lines, separator);
            while (lines.next() && lines.number() <= MOST_TITLE_LINES) {
                List<String> cells = lines.text().startsWith("{") ? List.of() : splitter.texts();
                long score = needsTime ? scoreByKnownNames(cells, known) : scoreByWidth(cells);
                if (score > bestScore) {
                    bestScore = score;
                    best = csv(csvFormat(new ColumnNames(cells)), separator, lines.number(), cells);
                }
            }
        }
        return Optional.ofNullable(best);
    }

    private DetectedFormat csv(LogFormat format, char separator, long headerLine, List<String> names) {
        return new DetectedFormat(
                format, separator, in -> new CsvRecords(input.lines(in), separator, headerLine, names));
    }

    /** Zero unless a time is among the names. Known names count first, and the number of filled cells breaks a tie. */
    private static long scoreByKnownNames(List<String> cells, List<LogColumn> known) {
        ColumnNames names = new ColumnNames(cells);
        List<LogColumn> found =
                known.stream().filter(column -> names.has(column.name())).toList();
        boolean hasTime = found.stream().anyMatch(column -> LogColumn.Role.TIMES.contains(column.role()));
        return hasTime ? 1000L * found.size() + filled(cells) : 0;
    }

    /** Zero unless every cell could be the name of a column. */
    private static long scoreByWidth(List<String> cells) {
        return cells.stream().allMatch(cell -> cell.matches("[^\\p{Cc}\ufffd]{0,60}")) ? filled(cells) : 0;
    }

    private static long filled(List<String> cells) {
        return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    private static LogFormat csvFormat(ColumnNames names) {
        if (names.has("metric_name") && names.has("metric_value")) {
            return LogFormat.K6_CSV;
        }
        if (names.has("timeStamp") && names.has("elapsed") && names.hasAny("label", "responseCode")) {
            return LogFormat.JMETER;
        }
        boolean own = names.has("offset_ms") || (names.hasAny("time", "timestamp") && names.hasAny("client", "ip"));
        return own ? LogFormat.NATIVE : LogFormat.CSV;
    }
}
