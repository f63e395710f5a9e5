package dev.ratelab.analysis.worst;

import dev.ratelab.model.Progress;
import dev.ratelab.model.Requests;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.Weighted;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the present traffic got through a policy: the most cost served to one client in a span of any length. */
public final class Achieved {
    /** Every served request is held, so larger traffic is left out. */
    public static final long MOST_REQUESTS = 20_000_000;

    private static final int SPANS_PER_BOUND = 24;

    /** Each client's services by time. The busiest client comes first. */
    private final List<Services> clients;

    /** One client's stretch of two columns that all share. */
    @SuppressWarnings("ArrayRecordComponent") // Nothing compares them.
    private record Services(long[] times, int[] each, int from, int to, long total) {
        static Services sorted(long[] times, int[] costs, int from, int to) {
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
            return new Services(times, costs, from, to, total);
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

    /** Lists what is served as it comes, since grouping it by client afterwards misses the cache far less. */
    private static final class Served implements Observer.Bulk {
        private final long countedRules;
        private final LongArrayList nanos = new LongArrayList();
        private final IntArrayList clients = new IntArrayList();
        private final IntArrayList costs = new IntArrayList();

        Served(List<Rule> rules) {
            countedRules = IntStream.range(0, rules.size())
                    .filter(i -> !rules.get(i).dryRun() && !rules.get(i).lendsPermits())
                    .mapToLong(i -> 1L << i)
                    .sum();
        }

        @Override
        public void decided(Flight flight, long verdict, long nowNanos) {
            if (countedRules == 0 || (flight.matchedMask & countedRules) != 0) {
                add(flight.timeNanos, verdict, flight.client, flight.cost);
            }
        }

        @Override
        public void decided(Batch batch) {
            Requests block = batch.requests;
            for (int row = batch.fromRow; row < batch.toRow; row++) {
                add(block.timeNanos[row], batch.verdicts[row], block.client[row], block.cost[row]);
            }
        }

        private void add(long arrivalNanos, long verdict, int client, int cost) {
            if (verdict >= 0) {
                nanos.add(arrivalNanos + verdict);
                clients.add(client);
                costs.add(cost);
            }
        }

        Stream<Services> byClient(int count) {
            int[] starts = new int[count + 1];
            clients.forEach((int client) -> starts[client]++);
            Arrays.parallelPrefix(starts, Integer::sum);
            long[] times = new long[nanos.size()];
            int[] each = new int[times.length];
            for (int i = times.length - 1; i >= 0; i--) {
                int at = --starts[clients.getInt(i)];
                times[at] = nanos.getLong(i);
                each[at] = costs.getInt(i);
            }
            return IntStream.range(0, count)
                    .filter(client -> starts[client] < starts[client + 1])
                    .mapToObj(client -> Services.sorted(times, each, starts[client], starts[client + 1]));
        }
    }

    /** If the policy limits any rate, requests that meet no such rule are not counted: an allowed client's, for one. */
    public Achieved(Setup setup, Progress progress) {
        Served served = new Served(setup.policy().activeRules());
        Simulation simulation = new Simulation(setup);
        simulation.observe(served);
        simulation.run(progress);
        clients = served.byClient(setup.traffic().clients())
                .sorted(Comparator.comparingLong(services -> -services.total))
                .toList();
    }

    public long in(long spanNanos) {
        long peak = 0;
        for (int i = 0; i < clients.size() && clients.get(i).total > peak; i++) {
            peak = clients.get(i).peak(spanNanos, peak);
        }
        return peak;
    }

    /** The peak in each of these ascending spans. A client's peak in a longer span rules most clients out of the shorter. */
    long[] in(long[] spansNanos, Progress progress) {
        long[] peaks = new long[spansNanos.length];
        long peak = 0;
        for (int from = 0; from < peaks.length; from += SPANS_PER_BOUND) {
            int to = Math.min(peaks.length, from + SPANS_PER_BOUND);
            long record = peak;
            long[] bounds = clients.stream()
                    .takeWhile(client -> client.total > record)
                    .mapToLong(client -> client.peak(spansNanos[to - 1], record))
                    .toArray();
            for (int span = from; span < to; span++) {
                for (int i = 0; i < bounds.length; i++) {
                    peak = bounds[i] > peak ? clients.get(i).peak(spansNanos[span], peak) : peak;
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
            for (Requests block : traffic.blocks()) {
                largest = Math.max(
                        largest, Arrays.stream(block.cost, 0, block.size).max().orElse(1));
            }
        }
        return largest;
    }
}
