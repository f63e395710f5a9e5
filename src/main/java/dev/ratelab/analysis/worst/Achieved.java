package dev.ratelab.analysis.worst;

import dev.ratelab.model.Progress;
import dev.ratelab.model.Requests;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.Weighted;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** What the present traffic got through a policy: the most cost served to one client in a span of any length. */
public final class Achieved {
    /** Every served request is held, so larger traffic is left out. */
    public static final long MOST_REQUESTS = 20_000_000;

    private static final int SPANS_PER_BOUND = 24;

    /** Each client's services by time. The busiest client comes first. */
    private final List<Services> clients;

    private static final class Services {
        final LongArrayList nanos = new LongArrayList(2);
        final LongArrayList costs = new LongArrayList(2);
        long total;

        void sort() {
            long[] times = nanos.elements();
            if (IntStream.range(1, nanos.size()).anyMatch(i -> times[i] < times[i - 1])) {
                LongArrays.quickSort(times, costs.elements(), 0, nanos.size());
            }
        }

        /** The peak, or the record if that is higher. It follows the shortest run that would beat the record, which seldom does. */
        long peak(long spanNanos, long record) {
            long[] times = nanos.elements();
            long[] each = costs.elements();
            long peak = record;
            long held = 0;
            for (int first = 0, last = 0; last < nanos.size(); last++) {
                held += each[last];
                while (held - each[first] > peak) {
                    held -= each[first++];
                }
                if (held > peak && times[last] - times[first] < spanNanos) {
                    while (first > 0 && times[last] - times[first - 1] < spanNanos) {
                        held += each[--first];
                    }
                    peak = held;
                }
            }
            return peak;
        }
    }

    /** If the policy limits any rate, requests that meet no such rule are not counted: an allowed client's, for one. */
    public Achieved(Setup setup, Progress progress) {
        Int2ObjectMap<Services> byClient = new Int2ObjectOpenHashMap<>();
        List<Rule> rules = setup.policy().activeRules();
        long limitsRate = IntStream.range(0, rules.size())
                .filter(i -> !rules.get(i).dryRun() && !rules.get(i).lendsPermits())
                .mapToLong(i -> 1L << i)
                .sum();
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void decided(Flight flight, long verdict, long nowNanos) {
                if (verdict >= 0 && (limitsRate == 0 || (flight.matchedMask & limitsRate) != 0)) {
                    Services services = byClient.computeIfAbsent(flight.client, unused -> new Services());
                    services.nanos.add(flight.timeNanos + verdict);
                    services.costs.add(flight.cost);
                    services.total += flight.cost;
                }
            }
        });
        simulation.run(progress);
        byClient.values().forEach(Services::sort);
        clients = byClient.values().stream()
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
