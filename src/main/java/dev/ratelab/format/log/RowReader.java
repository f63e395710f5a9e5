package dev.ratelab.format.log;

import dev.ratelab.model.Call;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.LogColumn.Role;
import dev.ratelab.traffic.LogOptions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a row of each record that is a request. It holds for as long as the file's columns stay the same. */
final class RowReader {
    /** The status of a request that a load test sent and got no response to. */
    static final int NO_RESPONSE = 599;

    private static final long NONE = -1;
    private static final byte[] K6_REQUEST = Bytes.of("http_reqs");
    private static final byte[] K6_DURATION = Bytes.of("http_req_duration");
    private static final byte[] K6_DECLARATION = Bytes.of("Metric");
    private static final byte[] CADDY_ACCESS = Bytes.of("http.log.access");
    private static final byte[] JMETER_TRANSACTION = Bytes.of("Number of samples in transaction");

    final Layout layout;
    final Senders senders;
    final Times times;

    /** The column being read, for a complaint about its value. */
    int reading = Records.NO_COLUMN;

    private final Records records;
    private final RowStore store;
    private final Calls calls;
    private final Decimals decimals;
    private final int offsetColumn;
    private final int timeColumn;
    private final int endColumn;
    private final int dateColumn;
    private final int statusColumn;
    private final int costColumn;

    /** The columns that tell a request from the format's other records. */
    private final int kindColumn;

    private final int metricColumn;
    private final int valueColumn;
    private final byte[] dateAndTime = new byte[64];
    private boolean awaitsDuration;

    /** The samples give the values in some columns of the file's first records. */
    RowReader(
            Records records,
            Dialect dialect,
            Settings options,
            RowStore store,
            Function<int[], Stream<String>> samples) {
        this.records = records;
        this.store = store;
        layout = new Layout(dialect.format(), records.columns, options);
        senders = new Senders(records, layout, store);
        calls = new Calls(records, layout, store);
        offsetColumn = layout.of(Role.OFFSET_MS);
        timeColumn = layout.of(Role.TIME);
        endColumn = layout.of(Role.END);
        dateColumn = layout.of(Role.DATE);
        statusColumn = layout.of(Role.STATUS);
        costColumn = layout.of(Role.COST);
        boolean k6Json = layout.format == Format.K6_JSON;
        kindColumn = switch (layout.format) {
            case K6_JSON -> layout.names.find("type");
            case CADDY -> layout.names.find("logger");
            case JMETER -> layout.names.find("responseMessage");
            default -> Records.NO_COLUMN;
        };
        metricColumn = layout.format.isK6() ? layout.names.find(k6Json ? "metric" : "metric_name") : Records.NO_COLUMN;
        valueColumn =
                layout.format.isK6() ? layout.names.find(k6Json ? "data.value" : "metric_value") : Records.NO_COLUMN;
        int[] dates = {dateColumn, timeColumn, endColumn};
        int[] numbers = IntStream.concat(IntStream.of(offsetColumn, costColumn), Arrays.stream(layout.durations))
                .toArray();
        times = new Times(options, () -> samples.apply(dates));
        decimals =
                new Decimals(options.get(LogOptions.DECIMAL_MARK), dialect.separator(), () -> samples.apply(numbers));
        BitSet wanted = layout.wanted();
        IntStream.of(kindColumn, metricColumn, valueColumn)
                .filter(column -> column >= 0)
                .forEach(wanted::set);
        records.want(wanted);
        records.skipsK6Timings = layout.format.isK6();
    }

    void read() {
        if ((kindColumn >= 0 || metricColumn >= 0) && !isRequest()) {
            return;
        }
        long durationNanos = durationNanos();
        long timeNanos;
        if (offsetColumn >= 0) {
            timeNanos = offsetNanos();
        } else if (timeColumn >= 0 && endColumn >= 0 && records.has(timeColumn) && records.has(endColumn)) {
            long startNanos = moment(timeColumn);
            timeNanos = Math.max(startNanos, moment(endColumn));
            durationNanos = timeNanos - startNanos;
        } else if (endColumn >= 0 && !records.has(timeColumn)) {
            timeNanos = moment(endColumn);
        } else {
            timeNanos = moment(timeColumn) + (endColumn >= 0 ? Math.max(0, durationNanos) : 0);
        }
        int status = status();
        int cost = cost();
        reading = Records.NO_COLUMN;
        store.add(timeNanos, senders.callerId(), calls.callId(status), cost);
        if (durationNanos != NONE) {
            store.setLastDuration(durationNanos);
        }
        awaitsDuration = true;
    }

    private boolean isRequest() {
        if (layout.format == Format.JMETER) {
            return !records.startsWith(kindColumn, JMETER_TRANSACTION);
        }
        if (layout.format == Format.CADDY) {
            if (!records.startsWith(kindColumn, CADDY_ACCESS)) {
                throw new Unreadable("is not from Caddy's access logger");
            }
            return true;
        }
        if (!records.has(metricColumn) || !(records.has(valueColumn) || records.is(kindColumn, K6_DECLARATION))) {
            throw new Unreadable("is not a k6 metric and its value");
        }
        if (!records.has(valueColumn)) {
            return false;
        }
        // k6 writes a request's duration as a metric of its own, straight after the request.
        if (awaitsDuration && records.is(metricColumn, K6_DURATION)) {
            store.setLastDuration(Math.max(0, lengthNanos(valueColumn, 6)));
            reading = Records.NO_COLUMN;
            awaitsDuration = false;
        }
        boolean request = records.is(metricColumn, K6_REQUEST);
        awaitsDuration &= !request;
        return request;
    }

    private long offsetNanos() {
        require(offsetColumn);
        long nanos = withUnit(offsetColumn, 6);
        if (Math.abs(nanos) > Limits.SIMULATED_NANOS) {
            throw new InputException("offset_ms " + Words.quote(records.text(offsetColumn))
                    + " is past the limit of 10 years; if it is a Unix time, name the column time");
        }
        return nanos;
    }

    private void require(int column) {
        if (!records.has(column)) {
            reading = Records.NO_COLUMN;
            throw new Unreadable("has no " + layout.name(column));
        }
    }

    private long moment(int column) {
        require(column);
        reading = column;
        int from = records.from[column];
        int length = records.to[column] - from;
        if (records.has(dateColumn)
                && length > 2
                && (records.bytes[from + 1] == ':' || records.bytes[from + 2] == ':')) {
            int dateLength = records.to[dateColumn] - records.from[dateColumn];
            if (dateLength + 1 + length <= dateAndTime.length) {
                System.arraycopy(records.bytes, records.from[dateColumn], dateAndTime, 0, dateLength);
                dateAndTime[dateLength] = ' ';
                System.arraycopy(records.bytes, from, dateAndTime, dateLength + 1, length);
                return times.read(dateAndTime, 0, dateLength + 1 + length);
            }
        }
        return times.read(records.bytes, from, from + length);
    }

    private long durationNanos() {
        long total = NONE;
        for (int column : layout.durations) {
            if (records.has(column)) {
                long nanos = lengthNanos(column, layout.durationPower);
                if (nanos < 0 && layout.format == Format.NATIVE) {
                    throw new Unreadable("is negative");
                }
                // Balancers and browsers write -1 for a step that never happened.
                total = Math.max(0, total) + Math.max(0, nanos);
            }
        }
        return total;
    }

    private long lengthNanos(int column, int power) {
        long nanos = withUnit(column, power);
        if (nanos > Limits.SIMULATED_NANOS) {
            throw new Unreadable("is past the limit of 10 years");
        }
        return nanos;
    }

    /** Nanoseconds from a bare number in the column's unit, or from one with its own, such as 12ms. */
    private long withUnit(int column, int power) {
        if (records.bytes[records.to[column] - 1] != 's') {
            return number(column, power);
        }
        reading = column;
        try {
            return Durations.parse(records.text(column));
        } catch (InputException e) {
            throw new Unreadable("is not a duration");
        }
    }

    private int status() {
        if (!records.has(statusColumn)) {
            return layout.format.isBalancer() ? NO_RESPONSE : Call.DEFAULT.status();
        }
        reading = statusColumn;
        int status = 0;
        int at = records.from[statusColumn];
        for (; at < records.to[statusColumn] && status < 1000 && Bytes.isDigit(records.bytes[at]); at++) {
            status = 10 * status + records.bytes[at] - '0';
        }
        if (layout.format.isClientSide() && (status < 100 || status > 999)) {
            return NO_RESPONSE;
        }
        if (at == records.from[statusColumn] || status > 999) {
            throw new Unreadable("is not a status such as 200");
        }
        return status;
    }

    private int cost() {
        if (!records.has(costColumn)) {
            return 1;
        }
        long millionths = number(costColumn, 6);
        if (millionths % 1_000_000 != 0 || millionths <= 0 || millionths / 1_000_000 > Limits.COST) {
            throw new Unreadable("is not a whole number from 1 to " + Numbers.grouped(Limits.COST));
        }
        return (int) (millionths / 1_000_000);
    }

    private long number(int column, int power) {
        reading = column;
        return decimals.read(records.bytes, records.from[column], records.to[column], power);
    }
}
