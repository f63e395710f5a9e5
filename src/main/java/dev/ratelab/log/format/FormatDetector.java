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
import dev.ratelab.log.records.ParallelRecords;
import dev.ratelab.log.records.Records;
import dev.ratelab.log.records.SpacedRecords;
import dev.ratelab.log.records.TemplateRecords;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds out how a file is written by looking at its sample. */
public final class FormatDetector {
    /**
     * How one file is written.
     *
     * @param separator what stands between cells, which is a hint about the decimal mark
     * @param opener makes records of the file's whole text or of its sample
     * @param late null unless the format is JSON
     */
    public record Detected(
            LogInput input,
            LogFormat format,
            char separator,
            Function<InputStream, Records> opener,
            @Nullable LateFields late) {
        /** The values that the file's sample has in these columns. */
        public List<String> samples(int... columns) {
            List<String> values = new ArrayList<>();
            Records records = opener.apply(input.sample());
            records.want(columns);
            try {
                for (int count = 0; count < MOST_SAMPLED_RECORDS && records.nextReadable(); count++) {
                    for (int column : records.wanted) {
                        if (column < records.columns.size() && records.has(column)) {
                            values.add(records.text(column));
                        }
                    }
                }
            } catch (IOException | InputException e) {
                // This is reported when the reading of the whole file comes to the same place.
            }
            return values;
        }
    }

    /** These tell whether a request in a HAR file reached the network. Chrome and Safari add the first four. */
    public static final List<String> HAR_DELIVERY_FIELDS = List.of(
            "_fromCache", "_fetchType", "response._transferSize", "response._error", "response.status", "request.url");

    private static final String JMETER_COLUMNS = "timeStamp,elapsed,label,responseCode,responseMessage,"
            + "threadName,dataType,success,failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,"
            + "Connect";
    private static final Pattern BALANCER =
            Pattern.compile("(\\w{2,5} )?\\d{4}-\\d\\d-\\d\\dT[\\d:.]{8,20}Z \\S++ \\S+:\\d++ \\S++ -?\\d");
    private static final int MOST_SAMPLED_RECORDS = 50_000;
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

    public Detected detect() throws IOException {
        if (options.has(LogOptions.LOG_FORMAT)) {
            return inParallel(LogFormat.NGINX, lines -> new TemplateRecords(lines, options.get(LogOptions.LOG_FORMAT)));
        }
        String start = input.start(START_BYTES).stripLeading();
        InputException.check(!start.startsWith("<"), "log.format.xml");
        boolean har = start.matches("(?s)\\{\\s*\"log\"\\s*:\\s*\\{.*\"(entries|creator|pages)\"\\s*:.*");
        if (har || start.matches("(?s)(\\[\\s*\\{|\\{[ \t]*[\r\n]).*")) {
            return jsonDocument(har);
        }
        // A log that was cut from a longer one may begin with anything, but a header counts for more than a later line.
        Detected found = byLines(1);
        found = found != null ? found : byHeader(true);
        found = found != null ? found : byLines(Integer.MAX_VALUE);
        found = found != null ? found : byHeader(false);
        if (found == null) {
            String firstLine = start.lines().findFirst().orElse("");
            throw InputException.of("log.format.unknown", Words.quote(firstLine), LogFormat.KNOWN);
        }
        return found;
    }

    private Detected inParallel(LogFormat format, Function<Lines, LineRecords> records) {
        return new Detected(input, format, ' ', in -> new ParallelRecords(in, input.lineEnd, records), null);
    }

    /** The format of the first line that has a known one. */
    private @Nullable Detected byLines(int mostLines) throws IOException {
        Lines lines = input.lines(input.sample());
        boolean iis = false;
        for (int count = 0; count < mostLines && lines.next(); ) {
            String line = lines.text();
            Matcher balancer = BALANCER.matcher(line);
            iis |= line.startsWith("#Software: Microsoft");
            count += line.startsWith("#") ? 0 : 1;
            if (line.startsWith(SpacedRecords.FIELDS_DIRECTIVE)) {
                iis |= line.contains("sc-win32-status") || line.contains("sc-substatus");
                LogFormat format = iis ? LogFormat.IIS : LogFormat.W3C;
                return new Detected(input, format, ' ', in -> new SpacedRecords(input.lines(in), line), null);
            } else if (line.strip().startsWith("{") && line.strip().endsWith("}")) {
                return jsonLines();
            } else if (CombinedRecords.fits(lines)) {
                return inParallel(LogFormat.COMBINED, CombinedRecords::new);
            } else if (balancer.lookingAt()) {
                boolean classic = balancer.group(1) == null;
                String header = classic ? SpacedRecords.CLASSIC_BALANCER : SpacedRecords.APPLICATION_BALANCER;
                return inParallel(classic ? LogFormat.ELB : LogFormat.ALB, batch -> new SpacedRecords(batch, header));
            } else if (lines.number == 1 && line.matches("\\d{13},\\d+,.*,(true|false),.*")) {
                return csv(LogFormat.JMETER, ',', 0, List.of(JMETER_COLUMNS.split(",")));
            }
        }
        return null;
    }

    private Detected jsonDocument(boolean har) throws IOException {
        List<String> names = sampleFields(watcher -> new JsonDocumentRecords(input.sample(), har, List.of(), watcher));
        if (har) {
            names.addAll(LogFormat.HAR.candidateNames(role -> true));
            names.addAll(HAR_DELIVERY_FIELDS);
        }
        LogFormat format = har ? LogFormat.HAR : jsonFormat(names);
        LateFields late = new LateFields(format, names, lateFields, options);
        return new Detected(input, format, ',', in -> new JsonDocumentRecords(in, har, late.columns, late), late);
    }

    private Detected jsonLines() throws IOException {
        Lines sample = input.lines(input.sample());
        List<String> names = sampleFields(watcher -> new JsonLineRecords(sample, List.of(), watcher));
        LateFields late = new LateFields(jsonFormat(names), names, lateFields, options);
        Function<Lines, LineRecords> records = lines -> new JsonLineRecords(lines, late.columns, late);
        return new Detected(input, jsonFormat(names), ',', in -> new ParallelRecords(in, input.lineEnd, records), late);
    }

    private static List<String> sampleFields(Function<JsonFields.Watcher, Records> opener) throws IOException {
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
        } else if (names.hasAny("ts", "logger") && fields.contains("request.uri")) {
            return LogFormat.CADDY;
        } else if (fields.contains("metric") && fields.contains("data.time")) {
            return LogFormat.K6_JSON;
        }
        boolean nginx = names.hasAny("time_iso8601", "time_local", "msec", "remote_addr");
        return nginx ? LogFormat.NGINX_JSON : LogFormat.JSON;
    }

    /** Tries each separator on each of the first lines, and takes the line that looks most like a CSV header. */
    private @Nullable Detected byHeader(boolean needsTime) throws IOException {
        List<LogColumn> known = new ArrayList<>(LogOptions.columns(options));
        known.addAll(LogFormat.CSV.candidates());
        Detected best = null;
        long bestScore = needsTime ? 0 : 1;
        for (char separator : ",;\t|".toCharArray()) {
            Lines lines = input.lines(input.sample());
            CsvSplitter splitter = new CsvSplitter(lines, separator);
            while (lines.next() && lines.number <= MOST_TITLE_LINES) {
                List<String> cells = lines.text().startsWith("{") ? List.of() : splitter.texts();
                long score = needsTime ? scoreByKnownNames(cells, known) : scoreByWidth(cells);
                if (score > bestScore) {
                    bestScore = score;
                    best = csv(csvFormat(new ColumnNames(cells)), separator, lines.number, cells);
                }
            }
        }
        return best;
    }

    private Detected csv(LogFormat format, char separator, long line, List<String> names) {
        Function<InputStream, Records> opener = in -> new CsvRecords(input.lines(in), separator, line, names);
        return new Detected(input, format, separator, opener, null);
    }

    /** Zero unless a time is among the names. Known names count first, and the number of filled cells breaks a tie. */
    private static long scoreByKnownNames(List<String> cells, List<LogColumn> known) {
        ColumnNames names = new ColumnNames(cells);
        List<LogColumn> found = new ArrayList<>(known);
        found.removeIf(column -> !names.has(column.name()));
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
        } else if (names.has("timeStamp") && names.has("elapsed") && names.hasAny("label", "responseCode")) {
            return LogFormat.JMETER;
        }
        boolean own = names.has("offset_ms") || (names.hasAny("time", "timestamp") && names.hasAny("client", "ip"));
        return own ? LogFormat.NATIVE : LogFormat.CSV;
    }
}
