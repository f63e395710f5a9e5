package dev.ratelab.analysis.worst;

import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.Weighted;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the present traffic got through a policy: the most cost served to {@link WorstCaseKey} in a span of any length. */
public final class Achieved {
    /** Every served request is held, so larger traffic is left out. */
    public static final long MOST_REQUESTS = 20_000_000;

    private static final int SPANS_PER_BOUND = 24;

    final RunSetup setup;
    final WorstCaseKey oneKey;

    /** Each key's services by time. The busiest key comes first. */
    private final List<Services> keys;

    /** One key's stretch of two columns that all share. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares them.
    private record Services(long key, long[] times, int[] each, int from, int to, long total) {
        static Services sorted(long key, long[] times, int[] costs, int from, int to) {
            long total = 0;
            boolean inOrder = true;
            for (int i = from; i < to; i++) {
                total += costs[i];
                inOrder &= i == from || times[i - 1] <= times[i];
            }
            if (!inOrder) {
                it.unimi.dsi.fastutil.Arrays.quickSort(from, to, (a, b) -> Long.compare(times[a], times[b]), (a, b) -> {
                    LongArrays.swap(times, a, b);
                    IntArrays.swap(costs, a, b);
                });
            }
            return new Services(key, times, costs, from, to, total);
        }

        /** The peak, or the record if that is higher. It follows the shortest run that would beat the record, which seldom does. */
        long peak(long spanNanos, long record) {
            long peak = record;
            long held = 0;
            for (int first = from, last = from; last < to; last++) {
                held += each[last];
                while (held - each[first] > peak) {
                    held -= each[first++];
                }
                if (held > peak && times[last] - times[first] < spanNanos) {
                    while (first > from && times[last] - times[first - 1] < spanNanos) {
                        held += each[--first];
                    }
                    peak = held;
                }
            }
            return peak;
        }
    }

    /** Lists what is served as it comes, since grouping it by key afterwards misses the cache far less. */
    private static final class Served implements Observer.Bulk {
        private final WorstCaseKey oneKey;
        private final LongArrayList nanos = new LongArrayList();
        private final IntArrayList ids = new IntArrayList();
        private final IntArrayList costs = new IntArrayList();

        /** Keys that are mixed with paths are mostly unused, so they are numbered as they turn up. */
        private final boolean sparse;

        private final Long2IntOpenHashMap idsByKey = new Long2IntOpenHashMap();
        private final LongArrayList keysById = new LongArrayList();
        private final SimulatedAttempt row = new SimulatedAttempt();

        Served(WorstCaseKey oneKey, int callers) {
            this.oneKey = oneKey;
            sparse = oneKey.count() > callers;
        }

        @Override
        public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
            long key = verdict < 0 ? WorstCaseKey.NONE : oneKey.of(attempt);
            if (key == WorstCaseKey.NONE) {
                return;
            }
            if (sparse && !idsByKey.containsKey(key)) {
                idsByKey.put(key, keysById.size());
                keysById.add(key);
            }
            nanos.add(attempt.timeNanos + verdict);
            ids.add(sparse ? idsByKey.get(key) : (int) key);
            costs.add(attempt.cost);
        }

        @Override
        public void decided(Batch batch) {
            batch.tellOneByOne(this, row);
        }

        Stream<Services> byKey() {
            int count = sparse ? keysById.size() : (int) oneKey.count();
            int[] starts = new int[count + 1];
            ids.forEach((int id) -> starts[id]++);
            Arrays.parallelPrefix(starts, Integer::sum);
            long[] times = new long[nanos.size()];
            int[] each = new int[times.length];
            for (int i = times.length - 1; i >= 0; i--) {
                int at = --starts[ids.getInt(i)];
                times[at] = nanos.getLong(i);
                each[at] = costs.getInt(i);
            }
            return IntStream.range(0, count)
                    .filter(id -> starts[id] < starts[id + 1])
                    .mapToObj(id -> Services.sorted(
                            sparse ? keysById.getLong(id) : id, times, each, starts[id], starts[id + 1]));
        }
    }

    public Achieved(RunSetup setup, Progress progress) {
        this.setup = setup;
        oneKey = new WorstCaseKey(setup);
        Served served = new Served(oneKey, setup.traffic().callers());
        Simulation simulation = new Simulation(setup);
        simulation.observe(served);
        simulation.run(progress);
        keys = served.byKey()
                .sorted(Comparator.comparingLong(services -> -services.total))
                .toList();
    }

    /** The most that is served in a span, and the key that gets it. */
    record Peak(long key, long cost) {}

    Peak peak(long spanNanos) {
        Peak peak = new Peak(WorstCaseKey.NONE, 0);
        for (int i = 0; i < keys.size() && keys.get(i).total > peak.cost(); i++) {
            long cost = keys.get(i).peak(spanNanos, peak.cost());
            peak = cost > peak.cost() ? new Peak(keys.get(i).key, cost) : peak;
        }
        return peak;
    }

    public long in(long spanNanos) {
        return peak(spanNanos).cost();
    }

    /** The peak in each of these ascending spans. A key's peak in a longer span rules most keys out of the shorter. */
    long[] in(long[] spansNanos, Progress progress) {
        long[] peaks = new long[spansNanos.length];
        long peak = 0;
        for (int from = 0; from < peaks.length; from += SPANS_PER_BOUND) {
            int to = Math.min(peaks.length, from + SPANS_PER_BOUND);
            long record = peak;
            long[] bounds = keys.stream()
                    .takeWhile(key -> key.total > record)
                    .mapToLong(key -> key.peak(spansNanos[to - 1], record))
                    .toArray();
            for (int span = from; span < to; span++) {
                for (int i = 0; i < bounds.length; i++) {
                    peak = bounds[i] > peak ? keys.get(i).peak(spansNanos[span], peak) : peak;
                }
                peaks[span] = peak;
                progress.advanced(0);
            }
        }
        return peaks;
    }

    /** The cost of the dearest open-loop request, or of any that closed-loop users may send; at least 1. */
    public static long largestCost(Traffic traffic) {
        long largest = 1;
        for (Source source : traffic.recipe().sources()) {
            for (Weighted<Long> cost : source.settings().get(Source.COST)) {
                largest = source.hidden() ? largest : Math.max(largest, cost.value());
            }
        }
        if (traffic.recipe().sources().stream()
                .anyMatch(source -> source.settings().has(Source.LOG))) {
            for (RequestBlock block : traffic.blocks()) {
                largest = Math.max(
                        largest, Arrays.stream(block.cost, 0, block.size).max().orElse(1));
            }
        }
        return largest;
    }
}
