package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.store.StoreFaults;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Fits a witness to the faults of a shared store: it uses some and avoids others. The search itself assumes a healthy
 * store.
 *
 * @param earliestNanos the time of the policy's last change, before which a witness does not begin
 */
record FaultEffects(Settings settings, int nodes, long earliestNanos) {
    private static final int FEW_REQUESTS = 1000;
    private static final int MOST_REQUESTS = 1_000_000;
    private static final int TOKENS_SHOWN = 100;

    /** A way to get any number of requests through from this time on, and how many requests it takes to show that. */
    record Loophole(long fromNanos, Message why, int requests) {
        Loophole(long fromNanos, String whyKey) {
            this(fromNanos, Message.of(whyKey), FEW_REQUESTS);
        }
    }

    static FaultEffects of(Policy policy) {
        Settings cluster = policy.settings().group(Policy.CLUSTER);
        return new FaultEffects(
                cluster.group(Cluster.FAULTS),
                cluster.get(Cluster.NODES).intValue(),
                WorstCaseSearch.lastChangeNanos(policy).orElse(0L));
    }

    /**
     * The policy that a healthy store would need to behave alike. An EXPIRE that comes a round trip late lengthens the
     * window.
     */
    Policy asKept(Policy policy) {
        return settings.get(StoreFaults.UPDATE) != StoreFaults.Update.INCR_EXPIRE
                ? policy
                : policy.withRules(policy.rules().stream().map(this::lengthened).toList());
    }

    private Rule lengthened(Rule rule) {
        Settings own = rule.limiter().settings();
        return rule.with(rule.limiter()
                .with(own.with(Algorithm.WINDOW, own.get(Algorithm.WINDOW) + settings.get(StoreFaults.LATENCY))));
    }

    Optional<Loophole> loophole(List<Rule> rules) {
        if (settings.get(StoreFaults.DOWN_FOR) > 0 && settings.get(StoreFaults.FAIL) == StoreFaults.Failure.OPEN) {
            return Optional.of(new Loophole(settings.get(StoreFaults.DOWN_FROM), "analysis.worst.notes.storeDown"));
        }
        if (rules.stream()
                .anyMatch(rule -> rule.settings().find(Rule.COST).orElse(1L)
                        > rule.gauge().full())) {
            return Optional.empty();
        }
        long healthyNanos = Math.max(earliestNanos, upNanos());
        if (settings.get(StoreFaults.UPDATE) == StoreFaults.Update.READ_WRITE
                && settings.get(StoreFaults.LATENCY) > 0) {
            return Optional.of(new Loophole(healthyNanos, "analysis.worst.notes.race"));
        }
        return skewed(rules, shape -> shape instanceof Shape.Bucket)
                ? Optional.of(
                        new Loophole(healthyNanos, Message.of("analysis.worst.notes.skew"), requestsToEarn(rules)))
                : Optional.empty();
    }

    /** Each round over the nodes earns the tokens that refill in one skew. */
    private int requestsToEarn(List<Rule> buckets) {
        double leastPerNano = buckets.stream()
                .flatMap(rule -> rule.stated().stream())
                .mapToDouble(Rate::perNano)
                .min()
                .orElseThrow();
        double rounds = TOKENS_SHOWN / (settings.get(StoreFaults.SKEW) * leastPerNano);
        return (int) Math.max(FEW_REQUESTS, Math.min(MOST_REQUESTS, rounds * nodes));
    }

    /** How many times {@link #adapt} may repeat a request. */
    int mostCopies() {
        return settings.get(StoreFaults.SKEW) > 0 ? nodes : 1;
    }

    private boolean skewed(List<Rule> rules, Predicate<Shape> test) {
        return settings.get(StoreFaults.SKEW) > 0
                && nodes > 1
                && rules.stream().map(Rule::shape).allMatch(test);
    }

    private long upNanos() {
        return settings.get(StoreFaults.DOWN_FOR) == 0
                ? 0
                : settings.get(StoreFaults.DOWN_FROM) + settings.get(StoreFaults.DOWN_FOR);
    }

    /**
     * With skew, the fastest node opens each window early. So a span covers this much more of the clock than its
     * length.
     */
    long leadNanos(List<Rule> rules) {
        return skewed(rules, shape -> shape instanceof Shape.Window window && !window.slides())
                ? settings.get(StoreFaults.SKEW)
                : 0;
    }

    /**
     * Moves a witness past the last change and any outage, and makes it use the skew. The witness must be for the span
     * plus {@link #leadNanos}, and {@code startNanos} is when its greedy part begins.
     */
    Witness adapt(Witness healthy, long startNanos, List<Rule> rules) {
        if ((settings.given().isEmpty() && earliestNanos == 0) || healthy.size() == 0) {
            return healthy;
        }
        long leadNanos = leadNanos(rules);
        long lateNanos = atStartingPhase(earliestNanos, rules);
        if (lateNanos + healthy.timeNanos(healthy.size() - 1) >= settings.get(StoreFaults.DOWN_FROM)) {
            lateNanos = atStartingPhase(Math.max(earliestNanos, upNanos()), rules);
        }
        Witness witness = new Witness(healthy.request());
        for (int row = 0; row < healthy.size(); row++) {
            long nanos = healthy.timeNanos(row);
            boolean early = leadNanos > 0 && nanos >= startNanos;
            // A copy for each node in turn reaches both the slowest clock and the fastest.
            for (int copy = 0; copy < (early ? nodes : 1); copy++) {
                witness.add(lateNanos + (early ? Math.max(startNanos, nanos - leadNanos) : nanos), healthy.cost(row));
            }
        }
        return witness;
    }

    /** The first time from this one at which every rule's period has the same phase as at time zero. */
    private static long atStartingPhase(long leastNanos, List<Rule> rules) {
        return Witness.nextAtPhase(
                leastNanos,
                0,
                rules.stream().flatMap(rule -> rule.shape().stated().stream()).map(Rate::periodNanos));
    }
}
