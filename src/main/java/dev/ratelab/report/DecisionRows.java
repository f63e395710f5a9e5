package dev.ratelab.report;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.ratelab.io.Csv;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Writes one policy's decisions as CSV. Only the two names can need quoting, so numbers go straight into the bytes. */
final class DecisionRows {
    static final String HEADER = "policy,id,attempt,time_ms,client,outcome,delay_ms,remaining,retry_after_ms\n";

    /** A decision is its id, attempt, time, client, verdict, remaining cost and wait. Negative numbers leave cells empty. */
    static final int NUMBERS_EACH = 7;

    private static final byte[][] OUTCOMES = Stream.of(Outcome.values())
            .map(outcome -> outcome.word().getBytes(StandardCharsets.UTF_8))
            .toArray(byte[][]::new);
    private static final int MOST_OTHER_BYTES = 160;
    private static final int CACHED_NAMES = 1 << 16;

    private final OutputStream out;
    private final Traffic traffic;
    private final UnaryOperator<String> cell = Csv.cells();
    private final byte[] policy;
    private final int[] cachedClients = new int[CACHED_NAMES];
    private final byte[][] cachedNames = new byte[CACHED_NAMES][];
    private byte[] rows = new byte[1 << 16];
    private int filled;

    DecisionRows(OutputStream out, RunSetup setup) {
        this.out = out;
        traffic = setup.traffic();
        policy = cell.apply(setup.policy().name()).getBytes(StandardCharsets.UTF_8);
        Arrays.fill(cachedClients, -1);
    }

    void write(long[] numbers, int length) {
        for (int at = 0; at < length; at += NUMBERS_EACH) {
            writeRow(numbers, at);
        }
        flush();
    }

    private void writeRow(long[] numbers, int at) {
        byte[] client = name((int) numbers[at + 3]);
        int mostBytes = policy.length + client.length + MOST_OTHER_BYTES;
        if (filled + mostBytes > rows.length) {
            flush();
            rows = rows.length < mostBytes ? new byte[mostBytes] : rows;
        }
        text(policy);
        number(numbers[at]);
        number(numbers[at + 1]);
        millis(numbers[at + 2]);
        text(client);
        text(OUTCOMES[Outcome.indexOf(numbers[at + 4])]);
        millis(numbers[at + 4]);
        number(numbers[at + 5]);
        millis(numbers[at + 6]);
        rows[filled - 1] = '\n';
    }

    private void text(byte[] text) {
        System.arraycopy(text, 0, rows, filled, text.length);
        filled += text.length;
        rows[filled++] = ',';
    }

    private void number(long value) {
        filled = value < 0 ? filled : NumberOutput.outputLong(value, rows, filled);
        rows[filled++] = ',';
    }

    /** What {@link Durations#millis} gives, whose strings would take most of the time of a row. */
    private void millis(long nanos) {
        number(nanos < 0 ? -1 : nanos / Durations.MILLISECOND);
        int fraction = (int) (nanos % Durations.MILLISECOND);
        if (fraction > 0) {
            // A leading 1 keeps the zeros after the point, and then becomes the point.
            int point = filled - 1;
            filled = NumberOutput.outputInt((int) Durations.MILLISECOND + fraction, rows, point);
            rows[point] = '.';
            while (rows[filled - 1] == '0') {
                filled--;
            }
            rows[filled++] = ',';
        }
    }

    private byte[] name(int client) {
        int at = client % CACHED_NAMES;
        if (cachedClients[at] != client) {
            cachedClients[at] = client;
            cachedNames[at] = cell.apply(traffic.clientName(client)).getBytes(StandardCharsets.UTF_8);
        }
        return cachedNames[at];
    }

    private void flush() {
        try {
            out.write(rows, 0, filled);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        filled = 0;
    }
}
