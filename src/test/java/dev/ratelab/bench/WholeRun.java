package dev.ratelab.bench;

import dev.ratelab.testing.Lab;
import dev.ratelab.testing.VirtualClock;
import io.github.bucket4j.Bucket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** {@code ratelab run} as a whole process, against the program that one would write with Bucket4j instead. */
final class WholeRun implements Benchmark {
    private static final int CLIENTS = 10_000;
    private static final int PER_SECOND = 100_000;
    private static final int SECONDS = 300;
    private static final int[] CAPACITIES = {5, 10, 20, 50};
    private static final int[] REFILLS = {5, 8, 10, 12};

    @Override
    public String name() {
        return "run";
    }

    @Override
    public String summary() {
        return "30 million Poisson requests from 10,000 clients through four buckets, as whole processes";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path scenario = bench.write(
                "run.json",
                Lab.json(
                        "'duration': '%ds'".formatted(SECONDS),
                        "{'clients': %d, 'pattern': {'type': 'poisson', 'rate': '%d/s'}}"
                                .formatted(CLIENTS, PER_SECOND),
                        IntStream.range(0, CAPACITIES.length)
                                .mapToObj(i -> Lab.policy(Lab.bucket(CAPACITIES[i], REFILLS[i] + "/s")))
                                .toArray(String[]::new)));
        bench.compare("ratelab run", bench.ratelab("run", scenario), "Bucket4j loop", bench.java(Loop.class));

        String bucket = Lab.bucket(10, "8/s");
        String layers = "{'rules': [{'limiter': %s}, {'key': 'ip', 'limiter': %s}, {'key': 'global', 'limiter': %s}]}"
                .formatted(bucket, Lab.window("sliding-counter", 400, "1m"), Lab.window("fixed-window", 75_000, "1s"));
        for (int seconds : new int[] {10, 100}) {
            bench.compare(
                    "three rules, " + seconds * PER_SECOND / 1_000_000 + " million requests",
                    bench.ratelab("run", bench.write("layers.json", onePolicy(seconds, layers))),
                    "a lone bucket",
                    bench.ratelab("run", bench.write("lone.json", onePolicy(seconds, Lab.policy(bucket)))));
        }
    }

    private static String onePolicy(int seconds, String policy) {
        return Lab.json(
                "'duration': '%ds'".formatted(seconds),
                "{'clients': %d, 'pattern': {'type': 'poisson', 'rate': '%d/s'}}".formatted(CLIENTS, PER_SECOND),
                policy);
    }

    /** Draws each request once, offers it to its client's four buckets, and only counts. */
    static final class Loop {
        private Loop() {}

        public static void main(String[] args) {
            VirtualClock clock = new VirtualClock();
            Bucket[][] buckets = new Bucket[CLIENTS][CAPACITIES.length];
            for (Bucket[] own : buckets) {
                Arrays.setAll(own, i -> clock.bucket(CAPACITIES[i], REFILLS[i]));
            }
            SplittableRandom random = new SplittableRandom(1);
            long[] allowed = new long[CAPACITIES.length];
            while (clock.nowNanos < SECONDS * 1_000_000_000L) {
                clock.nowNanos += (long) (random.nextExponential() * 1e9 / PER_SECOND);
                Bucket[] own = buckets[random.nextInt(CLIENTS)];
                for (int i = 0; i < own.length; i++) {
                    allowed[i] += own[i].tryConsume(1) ? 1 : 0;
                }
            }
            System.out.println(Arrays.toString(allowed));
        }
    }
}
