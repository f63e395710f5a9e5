package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** How one policy treated each client, stored by column so that a million rows stay small. */
public final class ClientTable {
    private final Summary summary;
    private final Traffic traffic;
    private final int[] attempts;
    private final int[] rejected;
    private final int[] caller;
    private final long[] peak;
    private final long[] lockOutNanos;

    private ClientTable(Setup setup, long spanNanos, Progress progress) {
        traffic = setup.traffic();
        int clients = traffic.clients();
        attempts = new int[clients];
        rejected = new int[clients];
        caller = new int[clients];
        peak = new long[clients];
        lockOutNanos = new long[clients];
        long[] lockedSince = new long[clients];
        Arrays.fill(lockedSince, -1);
        PeakMeter offered = new PeakMeter(
                spanNanos, clients, (nanos, client, before, after) -> peak[client] = Math.max(peak[client], after));
        Simulation simulation = new Simulation(setup);
        Tally tally = new Tally(setup, spanNanos);
        simulation.observe(tally.and(new Observer() {
            @Override
            public void arriving(Flight flight) {
                attempts[flight.client]++;
                caller[flight.client] = flight.caller;
                offered.add(flight.timeNanos, flight.client, 1, flight.timeNanos);
            }

            @Override
            public void decided(Flight flight, long verdict, long nowNanos) {
                int client = flight.client;
                if (lockedSince[client] >= 0) {
                    lockOutNanos[client] =
                            Math.max(lockOutNanos[client], verdict < 0 ? nowNanos - lockedSince[client] : 0);
                }
                rejected[client] += verdict < 0 ? 1 : 0;
                lockedSince[client] = verdict >= 0 ? -1 : lockedSince[client] >= 0 ? lockedSince[client] : nowNanos;
            }
        }));
        simulation.run(progress);
        summary = tally.summary(simulation);
    }

    public static ClientTable of(Setup setup, long spanNanos, Progress progress) {
        return new ClientTable(setup, spanNanos, progress);
    }

    /** What the table can be sorted by. */
    public enum Column {
        CLIENT,
        TIER,
        KIND,
        REQUESTS,
        PEAK_RATE,
        REJECTED,
        SHARE_REJECTED,
        LOCK_OUT
    }

    public Summary summary() {
        return summary;
    }

    /** The clients that sent anything and whose name or tier holds the text, in order. Ties keep the order of ids. */
    public int[] rows(String search, Column by, boolean descending) {
        String wanted = search.strip().toLowerCase(Locale.ROOT);
        int[] rows = IntStream.range(0, attempts.length)
                .filter(client -> attempts[client] > 0)
                .filter(client -> wanted.isEmpty()
                        || name(client).toLowerCase(Locale.ROOT).contains(wanted)
                        || tier(client).toLowerCase(Locale.ROOT).contains(wanted))
                .toArray();
        IntComparator order = order(by, rows);
        IntArrays.stableSort(rows, descending ? order.reversed() : order);
        return rows;
    }

    private IntComparator order(Column by, int[] rows) {
        return switch (by) {
            case CLIENT -> byText(rows, this::name);
            case TIER -> byText(rows, this::tier);
            case KIND -> (a, b) -> Boolean.compare(abusive(a), abusive(b));
            case REQUESTS -> (a, b) -> Integer.compare(attempts[a], attempts[b]);
            case PEAK_RATE -> (a, b) -> Long.compare(peak[a], peak[b]);
            case REJECTED -> (a, b) -> Integer.compare(rejected[a], rejected[b]);
            case SHARE_REJECTED -> (a, b) -> Double.compare(shareRejected(a), shareRejected(b));
            case LOCK_OUT -> (a, b) -> Long.compare(lockOutNanos[a], lockOutNanos[b]);
        };
    }

    /** Alphabetical, except that a closing number counts as a number: user-9 comes before user-10. */
    private IntComparator byText(int[] rows, IntFunction<String> text) {
        String[] keys = new String[attempts.length];
        for (int client : rows) {
            String name = text.apply(client).toLowerCase(Locale.ROOT);
            int stem = name.length();
            while (stem > 0 && Character.isDigit(name.charAt(stem - 1))) {
                stem--;
            }
            keys[client] = name.substring(0, stem) + (char) (name.length() - stem) + name.substring(stem);
        }
        return (a, b) -> keys[a].compareTo(keys[b]);
    }

    public String name(int client) {
        return traffic.clientName(client);
    }

    public String tier(int client) {
        return traffic.tier(caller[client]);
    }

    public boolean abusive(int client) {
        return traffic.abusive(caller[client]);
    }

    public long attempts(int client) {
        return attempts[client];
    }

    public long rejected(int client) {
        return rejected[client];
    }

    public double shareRejected(int client) {
        return Summary.share(rejected[client], attempts[client]);
    }

    /** The most attempts that the client sent in one peak span. */
    public long peak(int client) {
        return peak[client];
    }

    /** The longest time from the first to the last of an unbroken run of rejections. */
    public long lockOutNanos(int client) {
        return lockOutNanos[client];
    }
}
