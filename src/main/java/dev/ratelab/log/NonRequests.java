package dev.ratelab.log;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Tells a format's requests from its other records. */
final class NonRequests {
    /** Chrome and Safari mark with the first four what never reached the network. */
    static final List<String> HAR_COLUMNS = List.of(
            "_fromCache", "_fetchType", "response._transferSize", "response._error", "response.status", "request.url");

    private static final byte[] CADDY_ACCESS = Bytes.of("http.log.access");
    private static final byte[] JMETER_TRANSACTION = Bytes.of("Number of samples in transaction");
    private static final Pattern HTTP = Pattern.compile("(?i)(https?|wss?)://|/");

    /** A JMeter thread's latest result. */
    private record Result(String label, long startNanos, long endNanos, int row) {}

    private final Records records;
    private final Layout layout;
    private final Irregularities irregularities;
    private final int[] columns;
    private final Map<String, Result> latestOfThread = new HashMap<>();

    NonRequests(Records records, Layout layout, Irregularities irregularities) {
        this.records = records;
        this.layout = layout;
        this.irregularities = irregularities;
        List<String> names = switch (layout.format) {
            case CADDY -> List.of("logger");
            case JMETER -> List.of("responseMessage", "URL", "label", "threadName");
            case HAR -> HAR_COLUMNS;
            default -> List.of();
        };
        columns = names.stream().mapToInt(layout.names::find).toArray();
    }

    IntStream columns() {
        return Arrays.stream(columns);
    }

    /** Whether the present record is one that no server received. It is then counted as left out. */
    boolean leavesOutRecord() {
        if (columns.length == 0) {
            return false;
        }
        Optional<String> cause = switch (layout.format) {
            case CADDY -> caddy(columns[0]);
            case JMETER -> jmeter(columns[0], columns[1], columns[2]);
            default -> har(columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]);
        };
        cause.ifPresent(why -> irregularities.leaveOut(records, why));
        return cause.isPresent();
    }

    private Optional<String> caddy(int logger) {
        if (!records.startsWith(logger, CADDY_ACCESS)) {
            throw new Unreadable("is not from Caddy's access logger");
        }
        return Optional.empty();
    }

    private Optional<String> jmeter(int message, int url, int label) {
        if (records.startsWith(message, JMETER_TRANSACTION)) {
            return Optional.of("only a sum of other requests");
        }
        boolean http = url >= 0
                ? HTTP.matcher(text(url)).lookingAt()
                : !text(label).matches("(Debug|JSR223|BeanShell) Sampler.*|JDBC Request.*");
        return http ? Optional.empty() : Optional.of("not an HTTP request");
    }

    private Optional<String> har(int fromCache, int fetchType, int transferSize, int error, int status, int url) {
        if (text(error).contains("BLOCKED_BY_CLIENT")) {
            return Optional.of("blocked by the browser");
        }
        if (text(fromCache).matches("memory|disk|true")
                || text(fetchType).endsWith("Cache")
                || (text(transferSize).equals("0") && text(status).equals("200"))) {
            return Optional.of("taken by the browser from its cache");
        }
        return !records.has(url) || HTTP.matcher(text(url)).lookingAt()
                ? Optional.empty()
                : Optional.of("not an HTTP request");
    }

    /** JMeter writes a row for a request with its redirects or embedded resources, and then a row for each of them. Given
     * the row that the present record would get, this returns that of its parent if it is the first of those.
     */
    int rowFor(int newRow, long startNanos, long durationNanos) {
        if (layout.format != Format.JMETER) {
            return newRow;
        }
        String label = text(columns[2]);
        String thread = text(columns[3]);
        Result before = latestOfThread.get(thread);
        // A part is labelled after its parent, or in older versions by its URL.
        boolean firstPart = before != null
                && (label.equals(before.label + "-0")
                        ? startNanos <= before.endNanos
                        : startNanos == before.startNanos
                                && before.endNanos > startNanos
                                && label.equals(text(columns[1]))
                                && !label.equals(before.label));
        int row = before != null && firstPart ? before.row : newRow;
        if (firstPart) {
            irregularities.leaveOutEarlier(records, "only a sum of other requests");
        }
        latestOfThread.put(thread, new Result(label, startNanos, startNanos + Math.max(0, durationNanos), row));
        return row;
    }

    private String text(int column) {
        return records.has(column) ? records.text(column) : "";
    }
}
