package dev.ratelab.bench;

import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.Balancer;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.VirtualClock;
import dev.ratelab.text.Counted;
import io.github.bucket4j.Bucket;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Token-bucket decisions through a whole policy, against Bucket4j. Both meet the same random keys and gaps. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(DecisionSpeed.REQUESTS)
public class DecisionSpeed implements Benchmark {
    static final int REQUESTS = 1 << 22;
    private static final int CAPACITY = 10;
    private static final int REFILL_PER_SECOND = 10;
    /** Each key asks for a quarter more than its rate, so neither verdict can be predicted. */
    private static final double LOAD = 1.25;

    @Param({"1", "10000", "1000000"})
    public int keys;

    private final int[] key = new int[REQUESTS];
    private final int[] gapNanos = new int[REQUESTS];
    private final VirtualClock clock = new VirtualClock();
    private final Attempt attempt = new Attempt();
    private PolicyRuntime runtime;
    private Balancer balancer;
    private Bucket[] buckets;

    @Setup
    public void prepare() {
        SplittableRandom random = new SplittableRandom(1);
        double meanGapNanos = 1e9 / (LOAD * REFILL_PER_SECOND * keys);
        for (int i = 0; i < REQUESTS; i++) {
            key[i] = random.nextInt(keys);
            gapNanos[i] = (int) (random.nextExponential() * meanGapNanos);
        }
        runtime = runtime(keys);
        balancer = new Balancer(runtime.policy(), 0);
        buckets = new Bucket[keys];
        Arrays.setAll(buckets, unused -> clock.bucket(CAPACITY, REFILL_PER_SECOND));
    }

    private static PolicyRuntime runtime(int keys) {
        return new PolicyRuntime(Lab.setup(Lab.scenario(
                        "'duration': '1s'",
                        "{'clients': %d, 'pattern': {'type': 'poisson', 'rate': '1/s'}}".formatted(keys),
                        Lab.policy(Lab.bucket(CAPACITY, REFILL_PER_SECOND + "/s"))))
                .bound());
    }

    @org.openjdk.jmh.annotations.Benchmark
    public long ratelab() {
        long allowed = 0;
        attempt.cost = 1;
        for (int i = 0; i < REQUESTS; i++) {
            attempt.timeNanos += gapNanos[i];
            attempt.client = key[i];
            balancer.route(attempt);
            allowed += 1 + runtime.offer(attempt);
        }
        return allowed;
    }

    @org.openjdk.jmh.annotations.Benchmark
    public long bucket4j() {
        long allowed = 0;
        for (int i = 0; i < REQUESTS; i++) {
            clock.nowNanos += gapNanos[i];
            allowed += buckets[key[i]].tryConsume(1) ? 1 : 0;
        }
        return allowed;
    }

    @Override
    public String name() {
        return "decisions";
    }

    @Override
    public String summary() {
        return "token-bucket decisions through a whole policy (JMH)";
    }

    @Override
    public void run(Bench bench) throws RunnerException {
        for (int count : new int[] {1, 10_000, 1_000_000}) {
            double[] ownNanos = new double[Bench.ROUNDS];
            double[] otherNanos = new double[Bench.ROUNDS];
            double allocatedBytes = 0;
            for (int round = 0; round < Bench.ROUNDS; round++) {
                RunResult own = measure("ratelab", count);
                ownNanos[round] = own.getPrimaryResult().getScore();
                otherNanos[round] =
                        measure("bucket4j", count).getPrimaryResult().getScore();
                allocatedBytes = Math.max(
                        allocatedBytes,
                        own.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
            }
            bench.reportLowest(Counted.KEYS.of(count).english(), ownNanos, "Bucket4j", otherNanos, "ns");
            bench.note(
                    "",
                    "%8.3f bytes allocated per decision; %d bytes of state per key",
                    allocatedBytes,
                    runtime(count).heapBytes() / count);
        }
    }

    private static RunResult measure(String method, int keys) throws RunnerException {
        return new Runner(new OptionsBuilder()
                        .include(DecisionSpeed.class.getName() + "." + method)
                        .param("keys", Integer.toString(keys))
                        .forks(1)
                        .warmupIterations(3)
                        .warmupTime(TimeValue.milliseconds(400))
                        .measurementIterations(5)
                        .measurementTime(TimeValue.milliseconds(400))
                        .addProfiler(GCProfiler.class)
                        .verbosity(VerboseMode.SILENT)
                        .shouldFailOnError(true)
                        .build())
                .runSingle();
    }
}
