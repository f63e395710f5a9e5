package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.store.StoreFaults;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a request uses the faults of a shared store, or gets round them. The search itself meets a sound store. */
record FaultEffects(Settings settings, int nodes) {
    private static final int FEW_REQUESTS = 1000;
    private static final int MOST_REQUESTS = 1_000_000;
    private static final int TOKENS_SHOWN = 100;

    /** A way to get any number through from this time on, and how many requests show it. */
    record Loophole(long fromNanos, String why, int requests) {
        Loophole(long fromNanos, String why) {
            this(fromNanos, why, FEW_REQUESTS);
        }
    }

    static FaultEffects of(Policy policy) {
        Settings cluster = policy.settings().group(Policy.CLUSTER);
        return new FaultEffects(
                cluster.group(Cluster.FAULTS), cluster.get(Cluster.NODES).intValue());
    }

    /** The policy as a sound store would have to keep it. An EXPIRE that comes a round trip late lengthens the window. */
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
            return Optional.of(
                    new Loophole(settings.get(StoreFaults.DOWN_FROM), "any number pass while the store is down"));
        }
        if (rules.stream()
                .anyMatch(rule -> rule.settings().find(Rule.COST).orElse(1L)
                        > rule.gauge().full())) {
            return Optional.empty();
        }
        if (settings.get(StoreFaults.UPDATE) == StoreFaults.Update.READ_WRITE
                && settings.get(StoreFaults.LATENCY) > 0) {
            return Optional.of(new Loophole(
                    upNanos(), "requests that come together all read the same count, so any number of them pass"));
        }
        return skewed(rules, TokenBucket.class)
                ? Optional.of(new Loophole(
                        upNanos(),
                        "each step from a slow clock to a fast one earns tokens, so enough requests get any number through",
                        requestsToEarn(rules)))
                : Optional.empty();
    }

    /** One round of the nodes earns the tokens of one skew. */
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

    private boolean skewed(List<Rule> rules, Class<? extends Algorithm> type) {
        return settings.get(StoreFaults.SKEW) > 0
                && nodes > 1
                && rules.stream()
                        .allMatch(rule -> type.isInstance(rule.limiter().type()));
    }

    private long upNanos() {
        return settings.get(StoreFaults.DOWN_FOR) == 0
                ? 0
                : settings.get(StoreFaults.DOWN_FROM) + settings.get(StoreFaults.DOWN_FOR);
    }

    /** How much of the clock a span covers beyond its own length, since the fastest node opens each window early. */
    long leadNanos(List<Rule> rules) {
        return skewed(rules, FixedWindow.class) ? settings.get(StoreFaults.SKEW) : 0;
    }

    /** A witness for a span and its {@link #leadNanos}, sent as this store needs. Its run begins at this time. */
    Witness adapt(Witness sound, long startNanos, List<Rule> rules) {
        if (settings.given().isEmpty() || sound.size() == 0) {
            return sound;
        }
        long leadNanos = leadNanos(rules);
        long lateNanos =
                sound.timeNanos(sound.size() - 1) < settings.get(StoreFaults.DOWN_FROM) ? 0 : pastOutage(rules);
        Witness witness = new Witness(sound.request());
        for (int row = 0; row < sound.size(); row++) {
            long nanos = sound.timeNanos(row);
            boolean early = leadNanos > 0 && nanos >= startNanos;
            // A copy for each node in turn reaches both the slowest clock and the fastest.
            for (int copy = 0; copy < (early ? nodes : 1); copy++) {
                witness.add(lateNanos + (early ? Math.max(startNanos, nanos - leadNanos) : nanos), sound.cost(row));
            }
        }
        return witness;
    }

    /** The least common multiple. */
    static BigInteger commonPeriodNanos(Stream<Long> periodsNanos) {
        return periodsNanos
                .map(BigInteger::valueOf)
                .reduce(BigInteger.ONE, (a, b) -> a.multiply(b).divide(a.gcd(b)));
    }

    /** The first time after the outage at which every rule's period stands as it does at time zero, if that is near enough. */
    private long pastOutage(List<Rule> rules) {
        BigInteger common = commonPeriodNanos(rules.stream()
                .flatMap(rule -> rule.limiter().type().stated(rule.limiter().settings()).stream())
                .map(Rate::periodNanos));
        BigInteger up = BigInteger.valueOf(upNanos());
        BigInteger nanos = up.add(up.negate().mod(common));
        return nanos.compareTo(BigInteger.valueOf(InputLimits.SIMULATED_NANOS / 4)) <= 0 ? nanos.longValue() : 0;
    }
}
