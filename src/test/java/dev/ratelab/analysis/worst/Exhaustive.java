package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The true worst case of a limiter whose times are a few nanoseconds, by trying every sequence of requests. It knows
 * nothing of openings or greed: it walks the graph of limiter states, sending any cost or letting a nanosecond pass.
 */
final class Exhaustive {
    /** Requests that may be refused at one instant before more of them are taken to change nothing. */
    private static final int REFUSALS = 1;

    private final Spec<Algorithm> spec;
    private final int maxCost;
    private final int lookAhead;
    private final Limiter.Context context = new Limiter.Context(1, Traffic.epochNanos(Traffic.DEFAULT_START));

    Exhaustive(Spec<Algorithm> spec, int maxCost, int lookAhead) {
        this.spec = spec;
        this.maxCost = maxCost;
        this.lookAhead = lookAhead;
    }

    private record Path(Limiter limiter, long served, int refusals) {}

    /** The most served in a span of each length from 0 to the longest, over all that begin before the given time. */
    long[] most(int longest, int latestStart) {
        long[] most = new long[longest + 1];
        boolean delays = Proofs.drain(Rule.of(spec)).isPresent()
                || (Rule.of(spec).shape() instanceof Shape.Window window && window.maxWaitNanos() > 0);
        for (int from = 0; from < latestStart; from++) {
            // What a queue has served by some time is only known from a walk that ends there.
            for (int span = delays ? 1 : longest; span <= longest; span++) {
                long[] served = walk(from, from + span);
                for (int length = delays ? span : 1; length <= span; length++) {
                    most[length] = Math.max(most[length], served[from + length - 1]);
                }
            }
        }
        return most;
    }

    /** The most that requests up to each instant can get served between these times. */
    private long[] walk(int from, int until) {
        long[] served = new long[until];
        Collection<Path> paths = List.of(new Path(fresh(), 0, 0));
        for (int now = 0; now < until; now++) {
            Map<List<Object>, Path> best = new HashMap<>();
            Deque<Path> open = new ArrayDeque<>();
            paths.forEach(path -> open.add(new Path(path.limiter(), path.served(), 0)));
            while (!open.isEmpty()) {
                Path path = open.poll();
                List<Object> state = fingerprint(path, now);
                if (best.containsKey(state) && best.get(state).served() >= path.served()) {
                    continue;
                }
                best.put(state, path);
                for (int cost = 1; cost <= maxCost; cost++) {
                    Limiter next = fresh();
                    next.copyFrom(path.limiter());
                    long verdict = next.decide(0, now, cost);
                    boolean counts = verdict >= 0 && now + verdict >= from && now + verdict < until;
                    if (verdict >= 0 || path.refusals() < REFUSALS) {
                        open.add(new Path(
                                next, path.served() + (counts ? cost : 0), path.refusals() + (verdict < 0 ? 1 : 0)));
                    }
                }
            }
            paths = best.values();
            served[now] = paths.stream().mapToLong(Path::served).max().orElseThrow();
        }
        return served;
    }

    private Limiter fresh() {
        return spec.type().create(spec.settings(), context);
    }

    /** Two states are alike if they show the same from now on. Counts past the limit are all alike. */
    private List<Object> fingerprint(Path path, int now) {
        List<Object> state =
                new ArrayList<>(List.of(path.refusals(), path.limiter().view().stateBytes(0) > 0));
        double full = spec.type().gauge(spec.settings()).full();
        for (int time = now; time <= now + lookAhead; time++) {
            double gauge = path.limiter().view().gauge(0, time);
            state.add(spec.settings().get(Algorithm.COUNT_REJECTED) ? Math.min(full, gauge) : gauge);
            state.add(path.limiter().remaining(0, time));
            state.add(path.limiter().view().nextEdgeNanos(0, time));
        }
        return state;
    }
}
