package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.summary.SummaryCollector;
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
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Backend;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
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
 * The backend's p99 latency under rising random load, and a limit that keeps the load below the point where it climbs.
 *
 * @param kneePerSecond the load from which the p99 stays above twice that of the lightest load, or over 1% of requests
 *     fail
 * @param limit a global token bucket at 70 to 80% of the knee
 */
public record LoadRamp(List<Step> steps, double kneePerSecond, Spec<Algorithm> limit, boolean backendChanges) {
    private static final int STEPS = 26;

    /** Each step adds this share of what the workers can serve. */
    private static final double STEP_SHARE = 0.05;

    private static final double KNEE_P99_FACTOR = 2;
    private static final double MOST_FAILED = 0.01;

    /** One load, measured without a limiter and behind the proposed one. */
    public record Step(double perSecond, long p99Nanos, double failedShare, long limitedP99Nanos) {
        public boolean failing() {
            return failedShare > MOST_FAILED;
        }
    }

    public static LoadRamp of(Scenario scenario, Traffic traffic, Progress progress) {
        Settings given = scenario.settings()
                .find(Scenario.BACKEND)
                .orElseThrow(() -> InputException.of("analysis.tune.ramp.needsBackend"));
        Settings backend = Backend.CHANGES.at(given, Durations.NEVER);
        long serviceNanos = backend.find(Backend.TIME).orElseGet(() -> meanDurationNanos(traffic));
        long workers = backend.get(Backend.WORKERS);
        double[] rates = IntStream.rangeClosed(1, STEPS)
                .mapToDouble(step -> step * STEP_SHARE * workers * Durations.SECOND / serviceNanos)
                .toArray();
        Load load = new Load(
                backend.with(Backend.TIME, serviceNanos), traffic.recipe().seed(), progress);
        List<Summary> unlimited = Arrays.stream(rates)
                .parallel()
                .mapToObj(rate -> load.run(rate, Policy.NO_LIMITER))
                .toList();
        double knee = knee(rates, unlimited);
        Spec<Algorithm> limit = new Spec<>(
                new TokenBucket(),
                Settings.NONE.with(TokenBucket.CAPACITY, 2 * workers).with(TokenBucket.REFILL, threeQuartersOf(knee)));
        Policy policy = policy("", limit);
        List<Step> steps = IntStream.range(0, STEPS)
                .parallel()
                .mapToObj(i -> new Step(
                        rates[i],
                        p99(unlimited.get(i)),
                        unlimited.get(i).fate().lostShare(),
                        p99(load.run(rates[i], policy))))
                .toList();
        return new LoadRamp(steps, knee, limit, given.has(Backend.CHANGES));
    }

    private record Load(Settings backend, long seed, Progress progress) {
        Summary run(double perSecond, Policy policy) {
            // These are enough requests to measure a p99, and to fill a large pool many times.
            long requests = Math.min(4_000_000, Math.max(40_000, 50 * backend.get(Backend.WORKERS)));
            long nanos = (long) Math.max(
                    1, Math.min((double) InputLimits.SIMULATED_NANOS, requests / perSecond * Durations.SECOND));
            Rate rate = Rate.of(Math.max(1, Math.round(perSecond * nanos / Durations.SECOND)), nanos);
            Spec<TrafficPattern> pattern = new Spec<>(new Poisson(), Settings.NONE.with(TrafficPattern.RATE, rate));
            List<Source> sources = List.of(new Source(Settings.NONE.with(Source.PATTERN, pattern)));
            Traffic traffic =
                    new Traffic(new Traffic.Recipe(sources, seed, Optional.empty(), Optional.of(nanos)), unused -> {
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
            traffic.closedLoopSources()
                    .forEach(crowd -> durations.accept(crowd.source().settings().get(Source.DURATION)));
        }
        if (durations.getAverage() < 1) {
            throw InputException.of("analysis.tune.ramp.needsTime");
        }
        return Math.round(durations.getAverage());
    }

    private static double knee(double[] rates, List<Summary> runs) {
        double[] strain = runs.stream()
                .mapToDouble(run -> Math.max(
                        p99(run) / (KNEE_P99_FACTOR * p99(runs.get(0))),
                        run.fate().lostShare() / MOST_FAILED))
                .toArray();
        int lastHealthy = rates.length - 1;
        while (lastHealthy >= 0 && strain[lastHealthy] > 1) {
            lastHealthy--;
        }
        if (lastHealthy < 0 || lastHealthy == rates.length - 1) {
            throw InputException.of(lastHealthy < 0 ? "analysis.tune.ramp.alwaysFails" : "analysis.tune.ramp.noKnee");
        }
        return rates[lastHealthy]
                + (rates[lastHealthy + 1] - rates[lastHealthy])
                        * (1 - strain[lastHealthy])
                        / (strain[lastHealthy + 1] - strain[lastHealthy]);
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
        return scenario.plus(policy(Message.of("analysis.tune.ramp.policyName").english(), limit));
    }

    public Message describe() {
        long percent = Math.round(100 * limitPerSecond() / kneePerSecond);
        Message proposal =
                Message.of("analysis.tune.ramp.proposal", Numbers.compact(kneePerSecond), limit.describe(), percent);
        return Message.sentences(
                List.of(proposal, backendChanges ? Message.of("analysis.tune.ramp.changes") : Message.NONE));
    }
}
