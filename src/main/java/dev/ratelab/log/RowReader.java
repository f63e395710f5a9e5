package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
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

    /** No server takes this many milliseconds over most requests, or so few nanoseconds. */
    private static final long MOST_TYPICAL_MILLIS = 10_000;

    final Layout layout;
    final Senders senders;
    final Times times;

    /** The column being read, for a complaint about its value. */
    int reading = Records.NO_COLUMN;

    private final Records records;
    private final RowStore store;
    private final Irregularities irregularities;
    private final NonRequests nonRequests;
    private final Calls calls;
    private final int durationPower;
    private final Decimals decimals;
    private final int offsetColumn;
    private final int timeColumn;
    private final int endColumn;
    private final int dateColumn;
    private final int statusColumn;
    private final int costColumn;

    /** The columns that tell k6's requests from its other metrics. */
    private final int kindColumn;

    private final int metricColumn;
    private final int valueColumn;
    private final byte[] dateAndTime = new byte[64];
    private boolean awaitsDuration;

    /** The column of a duration that cannot be read. It is reported only once the record is known to be a request. */
    private int unusableDuration;

    /** The samples give the values in some columns of the file's first records. */
    RowReader(
            Records records,
            Dialect dialect,
            Settings options,
            RowStore store,
            Irregularities irregularities,
            Function<int[], Stream<String>> samples) {
        this.records = records;
        this.store = store;
        layout = new Layout(dialect.format(), records.columns, options);
        this.irregularities = irregularities;
        nonRequests = new NonRequests(records, layout, irregularities);
        senders = new Senders(records, layout, store, options);
        calls = new Calls(records, layout, store);
        offsetColumn = layout.of(Role.OFFSET_MS);
        timeColumn = layout.of(Role.TIME);
        endColumn = layout.of(Role.END);
        dateColumn = layout.of(Role.DATE);
        statusColumn = layout.of(Role.STATUS);
        costColumn = layout.of(Role.COST);
        boolean k6Json = layout.format == Format.K6_JSON;
        kindColumn = k6Json ? layout.names.find("type") : Records.NO_COLUMN;
        boolean unitIsOpen = layout.format == Format.CADDY
                && options.find(LogOptions.COLUMNS).orElse(List.of()).stream()
                        .noneMatch(column -> Role.DURATIONS.contains(column.role()));
        durationPower = unitIsOpen ? caddyPower(samples.apply(layout.durations).toList()) : layout.durationPower;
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
        IntStream.concat(IntStream.of(kindColumn, metricColumn, valueColumn), nonRequests.columns())
                .filter(column -> column >= 0)
                .forEach(wanted::set);
        records.want(wanted);
        records.skipsK6Timings = layout.format.isK6();
    }

    /** Caddy writes seconds with decimals, or if its duration_format says so whole milliseconds or nanoseconds. */
    private int caddyPower(List<String> durations) {
        if (!durations.stream().allMatch(text -> text.matches("\\d{1,18}"))) {
            return layout.durationPower;
        }
        long[] sorted = durations.stream().mapToLong(Long::parseLong).sorted().toArray();
        if (sorted.length == 0) {
            return layout.durationPower;
        }
        boolean nanos = sorted[sorted.length / 2] >= MOST_TYPICAL_MILLIS;
        irregularities.remark(
                "durations are whole numbers, so they are read as " + (nanos ? "nanoseconds" : "milliseconds")
                        + "; --columns duration_s=duration, or duration_ms, duration_us or duration_ns, gives their unit");
        return nanos ? 0 : 6;
    }

    void read() {
        for (int i = 0; i < layout.substitutes.size(); i += 2) {
            int substitute = layout.substitutes.getInt(i + 1);
            if (!records.has(layout.substitutes.getInt(i)) && records.has(substitute)) {
                records.set(layout.substitutes.getInt(i), records.from[substitute], records.to[substitute]);
            }
        }
        if (metricColumn >= 0 ? !isK6Request() : nonRequests.leavesOutRecord()) {
            return;
        }
        unusableDuration = Records.NO_COLUMN;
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
        if (unusableDuration >= 0) {
            irregularities.assume(records, unusableDuration, "the duration cannot be read and is taken as 0");
        }
        int status = status();
        int cost = cost();
        reading = Records.NO_COLUMN;
        int row = nonRequests.rowFor(store.size(), timeNanos, durationNanos);
        if (row < store.size()) {
            store.replace(row, timeNanos, senders.callerId(), calls.callId(status));
        } else {
            store.add(timeNanos, senders.callerId(), calls.callId(status), cost);
        }
        if (durationNanos != NONE) {
            store.setDuration(row, durationNanos);
        }
        irregularities.noteTime(records, timeNanos);
        awaitsDuration = true;
    }

    private boolean isK6Request() {
        if (!records.has(metricColumn) || !(records.has(valueColumn) || records.is(kindColumn, K6_DECLARATION))) {
            throw new Unreadable("is not a k6 metric and its value");
        }
        if (!records.has(valueColumn)) {
            return false;
        }
        // k6 writes a request's duration as a metric of its own, straight after the request.
        if (awaitsDuration && records.is(metricColumn, K6_DURATION)) {
            store.setDuration(store.size() - 1, Math.max(0, lengthNanos(valueColumn, 6)));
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
        if (Math.abs(nanos) > InputLimits.SIMULATED_NANOS) {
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
                try {
                    long nanos = lengthNanos(column, durationPower);
                    if (nanos < 0 && layout.format == Format.NATIVE) {
                        throw new Unreadable("is negative");
                    }
                    // Balancers and browsers write -1 for a step that never happened.
                    total = Math.max(0, total) + Math.max(0, nanos);
                } catch (Unreadable value) {
                    unusableDuration = column;
                }
            }
        }
        return total;
    }

    private long lengthNanos(int column, int power) {
        long nanos = withUnit(column, power);
        if (nanos > InputLimits.SIMULATED_NANOS) {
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
            return layout.format.isBalancer() ? NO_RESPONSE : Operation.DEFAULT.status();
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
            irregularities.assume(records, statusColumn, "the status cannot be read and is taken as 200");
            return Operation.DEFAULT.status();
        }
        return status;
    }

    private int cost() {
        if (!records.has(costColumn)) {
            return 1;
        }
        long millionths;
        try {
            millionths = number(costColumn, 6);
        } catch (Unreadable value) {
            millionths = NONE;
        }
        if (millionths < 0) {
            irregularities.assume(records, costColumn, "the cost cannot be read and is taken as 1");
            return 1;
        }
        if (millionths > InputLimits.COST * 1_000_000L) {
            throw new InputException("the cost " + Words.quote(records.text(costColumn)) + " is past the limit of "
                    + Numbers.grouped(InputLimits.COST));
        }
        if (millionths % 1_000_000 != 0) {
            irregularities.assume(records, costColumn, "the cost is not a whole number and is rounded up");
        }
        return (int) ExactMath.mulDivUp(millionths, 1, 1_000_000);
    }

    private long number(int column, int power) {
        reading = column;
        return decimals.read(records.bytes, records.from[column], records.to[column], power);
    }
}
