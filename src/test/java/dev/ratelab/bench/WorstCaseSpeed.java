package dev.ratelab.bench;

import dev.ratelab.testing.Lab;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** The whole command for a limit of five million a day, against the same for a hundred a minute. */
final class WorstCaseSpeed implements Benchmark {
    @Override
    public String name() {
        return "worst-case";
    }

    @Override
    public String summary() {
        return "ratelab worst-case on 5,000,000 a day, as a whole process";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path small = bench.write("small.json", Lab.json("", "", Lab.policy(Lab.bucket(100, "100/m"))));
        Map<String, String> limiters = new LinkedHashMap<>();
        limiters.put("fixed window", Lab.window("fixed-window", 5_000_000, "1d"));
        limiters.put("sliding counter", Lab.window("sliding-counter", 5_000_000, "1d"));
        limiters.put("token bucket of 100", Lab.bucket(100, "5000000/d"));
        limiters.put("token bucket of 1", Lab.bucket(1, "5000000/d"));
        limiters.put("redis-counter", Lab.window("redis-counter", 5_000_000, "1d"));
        for (Map.Entry<String, String> limiter : limiters.entrySet()) {
            Path large = bench.write("large.json", Lab.json("", "", Lab.policy(limiter.getValue())));
            bench.compare(
                    limiter.getKey(),
                    bench.ratelab("worst-case", large),
                    "100 a minute",
                    bench.ratelab("worst-case", small));
        }
    }
}
