package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.SummaryCollector;
import dev.ratelab.analysis.tune.study.RoundNumbers;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Backend;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.pattern.Poisson;
import dev.ratelab.traffic.pattern.TrafficPattern;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The backend's p99 as random load rises, and a limit that keeps it short of where that starts to climb.
 *
 * @param kneePerSecond the load from which the p99 stays above twice that of the lightest, or over 1% of requests fail
 * @param limit a global bucket at 70 to 80% of the knee
 */
public record LoadRamp(List<Step> steps, double kneePerSecond, Spec<Algorithm> limit) {
    private static final int STEPS = 26;

    /** The steps rise by this share of what the workers can do. */
    private static final double RISE = 0.05;

    private static final double CLIMB = 2;
    private static final double MOST_FAILED = 0.01;

    /** One rate, without a limiter and behind the proposed one. */
    public record Step(double perSecond, long p99Nanos, double failedShare, long limitedP99Nanos) {
        public boolean failing() {
            return failedShare > MOST_FAILED;
        }
    }

    public static LoadRamp of(Scenario scenario, Traffic traffic, Progress progress) {
        Settings backend = scenario.settings()
                .find(Scenario.BACKEND)
                .orElseThrow(() -> new InputException("a load ramp needs a scenario with a backend"));
        long serviceNanos = backend.find(Backend.TIME).orElseGet(() -> meanDurationNanos(traffic));
        long workers = backend.get(Backend.WORKERS);
        double[] rates = IntStream.rangeClosed(1, STEPS)
                .mapToDouble(step -> step * RISE * workers * Durations.SECOND / serviceNanos)
                .toArray();
        Load load = new Load(
                backend.with(Backend.TIME, serviceNanos), traffic.recipe().seed(), progress);
        List<Summary> bare = Arrays.stream(rates)
                .parallel()
                .mapToObj(rate -> load.run(rate, Policy.NO_LIMITER))
                .toList();
        double knee = knee(rates, bare);
        Spec<Algorithm> limit = new Spec<>(
                new TokenBucket(),
                Settings.NONE.with(TokenBucket.CAPACITY, 2 * workers).with(TokenBucket.REFILL, threeQuartersOf(knee)));
        Policy policy = policy("", limit);
        return new LoadRamp(
                IntStream.range(0, STEPS)
                        .parallel()
                        .mapToObj(i -> new Step(
                                rates[i],
                                p99(bare.get(i)),
                                bare.get(i).fate().lostShare(),
                                p99(load.run(rates[i], policy))))
                        .toList(),
                knee,
                limit);
    }

    private record Load(Settings backend, long seed, Progress progress) {
        Summary run(double perSecond, Policy policy) {
            // Enough for a p99, and for a large pool to fill many times over.
            long requests = Math.min(4_000_000, Math.max(40_000, 50 * backend.get(Backend.WORKERS)));
            long nanos = (long) Math.min((double) InputLimits.SIMULATED_NANOS, requests / perSecond * Durations.SECOND);
            Settings pattern = Settings.NONE.with(
                    TrafficPattern.RATE,
                    Rate.of(Math.max(1, Math.round(perSecond * nanos / Durations.SECOND)), Math.max(1, nanos)));
            Source source =
                    new Source(Settings.NONE.with(Source.PATTERN, new Spec<TrafficPattern>(new Poisson(), pattern)));
            Traffic traffic = new Traffic(
                    new Traffic.Recipe(List.of(source), seed, Optional.empty(), Optional.of(Math.max(1, nanos))),
                    unused -> {
                        throw new IllegalStateException("a ramp reads no log");
                    });
            return SummaryCollector.run(RunSetup.of(traffic, policy, Optional.of(backend)), 1, progress);
        }
    }

    private static long p99(Summary summary) {
        return summary.latency().orElseThrow().p99Nanos();
    }

    private static long meanDurationNanos(Traffic traffic) {
        LongSummaryStatistics durations = new LongSummaryStatistics();
        for (RequestBlock block : traffic.blocks()) {
            Arrays.stream(block.durationNanos, 0, block.size).forEach(durations);
        }
        if (durations.getCount() == 0) {
            traffic.crowds()
                    .forEach(crowd -> durations.accept(crowd.source().settings().get(Source.DURATION)));
        }
        if (durations.getAverage() < 1) {
            throw new InputException("a load ramp needs to know how long requests take; give the backend a time");
        }
        return Math.round(durations.getAverage());
    }

    private static double knee(double[] rates, List<Summary> runs) {
        double[] strain = runs.stream()
                .mapToDouble(run -> Math.max(
                        p99(run) / (CLIMB * p99(runs.get(0))), run.fate().lostShare() / MOST_FAILED))
                .toArray();
        int calm = rates.length - 1;
        while (calm >= 0 && strain[calm] > 1) {
            calm--;
        }
        if (calm < 0 || calm == rates.length - 1) {
            throw new InputException(
                    calm < 0
                            ? "over 1% of requests fail even at a twentieth of the backend's capacity; raise its timeout or queue"
                            : "the backend's p99 does not climb within the ramp");
        }
        return rates[calm] + (rates[calm + 1] - rates[calm]) * (1 - strain[calm]) / (strain[calm + 1] - strain[calm]);
    }

    /** The roundest rate from 70 to 80% of this one. */
    private static Rate threeQuartersOf(double perSecond) {
        long periodNanos = perSecond >= 10 ? Durations.SECOND : perSecond >= 0.2 ? Durations.MINUTE : Durations.HOUR;
        double count = perSecond * periodNanos / Durations.SECOND;
        BigDecimal least = BigDecimal.valueOf(0.7 * count);
        BigDecimal most = BigDecimal.valueOf(0.8 * count);
        return new Rate(
                RoundNumbers.twoFigures(least, most)
                        .min(Comparator.comparingInt(BigDecimal::precision)
                                .thenComparingDouble(each -> Math.abs(each.doubleValue() - 0.75 * count)))
                        .orElseThrow(),
                periodNanos);
    }

    private static Policy policy(String name, Spec<Algorithm> limit) {
        return Policy.of(name, List.of(new Rule(Rule.of(limit).settings().with(Rule.KEY, List.of(Rule.Key.GLOBAL)))));
    }

    public Rate rate() {
        return limit.settings().get(TokenBucket.REFILL);
    }

    public double limitPerSecond() {
        return rate().perNano() * Durations.SECOND;
    }

    /** The scenario with the proposed limit as one more policy. */
    public Scenario addedTo(Scenario scenario) {
        return scenario.plus(policy("Backend limit", limit));
    }

    public String describe() {
        return "The backend starts to struggle at about " + Numbers.compact(kneePerSecond)
                + " requests a second. A global token bucket with " + limit.describe() + " holds it at "
                + Math.round(100 * limitPerSecond() / kneePerSecond) + "% of that.";
    }
}
