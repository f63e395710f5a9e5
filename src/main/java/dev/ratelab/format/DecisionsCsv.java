package dev.ratelab.format;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A row for every attempt and policy, written as the run goes. A queued attempt's row comes when it has its verdict. */
public final class DecisionsCsv implements Observer {
    private static final String HEADER = "policy,id,attempt,time_ms,client,outcome,delay_ms,remaining,retry_after_ms\n";
    private static final byte[][] OUTCOMES = Stream.of(Outcome.values())
            .map(outcome -> outcome.word().getBytes(StandardCharsets.UTF_8))
            .toArray(byte[][]::new);
    private static final int MOST_OTHER_BYTES = 160;
    private static final int CACHED_NAMES = 1 << 16;

    private final OutputStream out;
    private final Gate gate;
    private final Traffic traffic;

    // Only the two names can need quoting, so the rest goes straight into the text, with no string per number.
    private byte[] rows = new byte[1 << 16];
    private int filled;
    private final UnaryOperator<String> cell = Csv.cells();
    private final byte[] policy;
    private final int[] cachedClients = new int[CACHED_NAMES];
    private final byte[][] cachedNames = new byte[CACHED_NAMES][];

    /** What remained when each queued attempt arrived, by ticket. */
    private final Int2LongMap remainingOnArrival = new Int2LongOpenHashMap();

    private DecisionsCsv(OutputStream out, Simulation simulation) {
        this.out = out;
        gate = simulation.gate();
        traffic = simulation.setup().traffic();
        policy = cell.apply(simulation.setup().policy().name()).getBytes(StandardCharsets.UTF_8);
        Arrays.fill(cachedClients, -1);
    }

    public static void save(Path file, Scenario scenario, Traffic traffic, Progress progress) {
        Disk.checkNotAnInput(file, ScenarioFile.logsOf(scenario));
        Disk.save(file, out -> {
            out.write(HEADER.getBytes(StandardCharsets.UTF_8));
            for (Policy policy : scenario.policies()) {
                Simulation simulation = new Simulation(Setup.of(scenario, traffic, policy));
                DecisionsCsv csv = new DecisionsCsv(out, simulation);
                simulation.observe(csv);
                simulation.run(progress);
                csv.flush();
            }
        });
    }

    @Override
    public void queued(Flight flight) {
        remainingOnArrival.put(flight.ticket, gate.remaining(flight, flight.timeNanos));
    }

    @Override
    public void decided(Flight flight, long verdict, long nowNanos) {
        long remaining = remainingOnArrival.containsKey(flight.ticket)
                ? remainingOnArrival.remove(flight.ticket)
                : gate.remaining(flight, nowNanos);
        long waitNanos = verdict < 0 ? gate.retryAfterNanos(flight, nowNanos) : Durations.NEVER;
        byte[] client = name(flight.client);
        int mostBytes = policy.length + client.length + MOST_OTHER_BYTES;
        if (filled + mostBytes > rows.length) {
            flush();
            rows = rows.length < mostBytes ? new byte[mostBytes] : rows;
        }
        text(policy);
        number(flight.id);
        number(flight.attempt);
        millis(flight.timeNanos);
        text(client);
        text(OUTCOMES[Outcome.indexOf(verdict)]);
        millis(verdict);
        number(remaining);
        millis(waitNanos < Limiter.UNKNOWN ? waitNanos : -1);
        rows[filled - 1] = '\n';
    }

    private void text(byte[] text) {
        System.arraycopy(text, 0, rows, filled, text.length);
        filled += text.length;
        rows[filled++] = ',';
    }

    /** A negative number leaves the cell empty. */
    private void number(long value) {
        filled = value < 0 ? filled : NumberOutput.outputLong(value, rows, filled);
        rows[filled++] = ',';
    }

    private void millis(long nanos) {
        filled = nanos < 0 ? filled : Durations.writeMillis(nanos, rows, filled);
        rows[filled++] = ',';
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
