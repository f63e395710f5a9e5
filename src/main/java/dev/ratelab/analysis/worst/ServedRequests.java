package dev.ratelab.analysis.worst;

import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.field.Part;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.Weighted;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** What the present traffic got through a policy. It gives the most cost served to one key in a span of any length. */
public final class ServedRequests {
    /** Every served request is kept in memory, so larger traffic is left out. */
    static final long MOST_REQUESTS = 20_000_000;

    private static final int SPANS_PER_BOUND = 24;

    final RunSetup setup;
    private final WorstCaseKey keys;

    /** When each request was served and what it cost, sorted by key and then by time. */
    private final long[] servedNanos;

    private final int[] costs;

    /** The key with the highest total comes first. */
    private final List<KeyRows> busiest;

    private record KeyRows(int key, int from, int to, long total) {}

    /** The most cost that is served in a span, and the key that gets it. */
    record Peak(int key, long cost) {}

    ServedRequests(RunSetup setup, Progress progress) {
        this.setup = setup;
        keys = new WorstCaseKey(setup);
        // Listing first and grouping afterwards misses the processor's cache far less often than a list for each key.
        IntArrayList listedKeys = new IntArrayList();
        LongArrayList listedNanos = new LongArrayList();
        IntArrayList listedCosts = new IntArrayList();
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                int key = verdict < 0 ? WorstCaseKey.NONE : keys.of(attempt);
                if (key != WorstCaseKey.NONE) {
                    listedKeys.add(key);
                    listedNanos.add(attempt.timeNanos + verdict);
                    listedCosts.add(attempt.cost);
                }
            }
        });
        simulation.run(progress);
        int[] starts = new int[listedKeys.intStream().max().orElse(0) + 2];
        listedKeys.forEach((int key) -> starts[key]++);
        Arrays.parallelPrefix(starts, Integer::sum);
        servedNanos = new long[listedKeys.size()];
        costs = new int[listedKeys.size()];
        for (int i = costs.length - 1; i >= 0; i--) {
            int row = --starts[listedKeys.getInt(i)];
            servedNanos[row] = listedNanos.getLong(i);
            costs[row] = listedCosts.getInt(i);
        }
        busiest = IntStream.range(0, starts.length - 1)
                .filter(key -> starts[key] < starts[key + 1])
                .mapToObj(key -> sortByTime(key, starts[key], starts[key + 1]))
                .sorted(Comparator.comparingLong(rows -> -rows.total()))
                .toList();
    }

    /** Delays can change the order of a key's requests. A merge sort takes little time if they have not. */
    private KeyRows sortByTime(int key, int from, int to) {
        IntComparator byTime = (a, b) -> Long.compare(servedNanos[a], servedNanos[b]);
        it.unimi.dsi.fastutil.Arrays.mergeSort(from, to, byTime, (a, b) -> {
            LongArrays.swap(servedNanos, a, b);
            IntArrays.swap(costs, a, b);
        });
        long total = Arrays.stream(costs, from, to).asLongStream().sum();
        return new KeyRows(key, from, to, total);
    }

    /** Adds the wanted keys' attempts to a witness. A secret name gets a pseudonym that fits the same patterns. */
    void record(Witness witness, IntPredicate wantsKey, long shiftNanos, Policy given, Progress progress) {
        Traffic traffic = setup.traffic();
        UnaryOperator<String> pseudonyms = Policy.pseudonyms(List.of(given));
        Function<Integer, LogRows.Caller> describe = id -> new LogRows.Caller(
                traffic.clientName(traffic.client(id), pseudonyms),
                traffic.origin(id).toString(),
                traffic.tier(id));
        Map<Integer, LogRows.Caller> callers = new HashMap<>();
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt attempt) {
                int key = keys.of(attempt);
                if (wantsKey.test(key)) {
                    // A request that no limit meets still takes its turn on the balancer, but must not add to the peak.
                    int cost = key == WorstCaseKey.NONE ? 0 : attempt.cost;
                    LogRows.Caller caller = callers.computeIfAbsent(attempt.caller, describe);
                    Operation operation = traffic.operations().get(attempt.operation);
                    witness.add(attempt.timeNanos + shiftNanos, cost, caller, operation, attempt.durationNanos);
                }
            }
        });
        simulation.run(progress);
    }

    /** A key's peak, or {@code toBeat} if that is higher. It tracks the fewest requests that would beat the peak. */
    private long peak(KeyRows rows, long spanNanos, long toBeat) {
        long peak = toBeat;
        long held = 0;
        for (int first = rows.from(), last = first; last < rows.to(); last++) {
            held += costs[last];
            while (held - costs[first] > peak) {
                held -= costs[first++];
            }
            if (held > peak && servedNanos[last] - servedNanos[first] < spanNanos) {
                while (first > rows.from() && servedNanos[last] - servedNanos[first - 1] < spanNanos) {
                    held += costs[--first];
                }
                peak = held;
            }
        }
        return peak;
    }

    Peak peak(long spanNanos) {
        Peak peak = new Peak(WorstCaseKey.NONE, 0);
        for (int i = 0; i < busiest.size() && busiest.get(i).total() > peak.cost(); i++) {
            long cost = peak(busiest.get(i), spanNanos, peak.cost());
            peak = cost > peak.cost() ? new Peak(busiest.get(i).key(), cost) : peak;
        }
        return peak;
    }

    long in(long spanNanos) {
        return peak(spanNanos).cost();
    }

    /** The peak in each of these ascending spans. Most keys are skipped, because a longer span's peak bounds them. */
    long[] in(long[] spansNanos, Progress progress) {
        long[] peaks = new long[spansNanos.length];
        long peak = 0;
        for (int from = 0; from < peaks.length; from += SPANS_PER_BOUND) {
            int to = Math.min(peaks.length, from + SPANS_PER_BOUND);
            long toBeat = peak;
            long[] bounds = busiest.stream()
                    .takeWhile(rows -> rows.total() > toBeat)
                    .mapToLong(rows -> peak(rows, spansNanos[to - 1], toBeat))
                    .toArray();
            for (int span = from; span < to; span++) {
                for (int i = 0; i < bounds.length; i++) {
                    peak = bounds[i] > peak ? peak(busiest.get(i), spansNanos[span], peak) : peak;
                }
                peaks[span] = peak;
                progress.advanced(0);
            }
        }
        return peaks;
    }

    /** The highest cost in a log, or in any source's mix at any time. It is at least 1. */
    public static long largestCost(Traffic traffic) {
        List<Source> sources = traffic.recipe().sources();
        long largest = sources.stream()
                .flatMap(source -> source.timeline().stream())
                .map(Part.Stage::settings)
                .filter(stage -> !stage.get(Source.HIDDEN))
                .flatMap(stage -> stage.get(Source.COST).stream())
                .map(Weighted::value)
                .reduce(1L, Math::max);
        if (sources.stream().anyMatch(source -> source.settings().has(Source.LOG))) {
            for (RequestBlock block : traffic.blocks()) {
                largest = Arrays.stream(block.cost, 0, block.size).reduce((int) largest, Math::max);
            }
        }
        return largest;
    }
}
