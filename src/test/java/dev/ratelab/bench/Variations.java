package dev.ratelab.bench;

import dev.ratelab.testing.Lab;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What each feature costs: whole processes of ten million decisions, against one bucket and 10,000 clients. */
final class Variations implements Benchmark {
    private static final String BUCKET = Lab.policy(Lab.bucket(10, "8/s"));

    @Override
    public String name() {
        return "variations";
    }

    @Override
    public String summary() {
        return "ratelab run with ten million decisions, one thing changed at a time";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path plain = bench.write("plain.json", Lab.json("'duration': '100s'", source("", 10_000, 100_000), BUCKET));
        Map<String, Bench.Task> tasks = new LinkedHashMap<>();
        tasks.put("plain", bench.ratelab("run", plain));

        for (Map.Entry<String, String> variation : variations()) {
            tasks.put(
                    variation.getKey(),
                    bench.ratelab("run", bench.write(tasks.size() + ".json", variation.getValue())));
        }
        double[] seconds = bench.seconds(tasks.values().toArray(Bench.Task[]::new));
        List<String> labels = List.copyOf(tasks.keySet());
        for (int i = 1; i < seconds.length; i++) {
            bench.report(labels.get(i), seconds[i], "plain", seconds[0], "s");
        }
        bench.compare(
                "start-up: ratelab run boundary-burst",
                bench.ratelab("run", "boundary-burst"),
                "an empty Java program",
                bench.java(Empty.class));
    }

    private static List<Map.Entry<String, String>> variations() {
        String usual = source("", 10_000, 100_000);
        String layers = "{'rules': [{'limiter': %s}, {'key': 'ip', 'limiter': %s}, {'key': 'global', 'limiter': %s}]}"
                .formatted(Lab.bucket(10, "8/s"), Lab.window("fixed-window", 500, "1m"), Lab.bucket(1000, "90000/s"));
        String sources = IntStream.range(0, 1000)
                .mapToObj(i -> source("'name': 's%d',".formatted(i), 10, 100))
                .collect(Collectors.joining(","));
        return List.of(
                variation("a million clients", source("", 1_000_000, 100_000), BUCKET),
                variation("a million addresses, three layers", source("", 1_000_000, 100_000), layers),
                variation("1,000 sources", sources, BUCKET),
                variation("sliding log of 500 a minute", usual, Lab.policy(Lab.window("sliding-log", 500, "1m"))),
                variation(
                        "concurrency with a queue",
                        usual,
                        Lab.policy("{'type': 'concurrency', 'limit': 1, 'queue': 5}")));
    }

    private static Map.Entry<String, String> variation(String label, String traffic, String... policies) {
        return Map.entry(label, Lab.json("'duration': '100s'", traffic, policies));
    }

    private static String source(String fields, int clients, int perSecond) {
        return "{%s 'clients': %d, 'pattern': {'type': 'poisson', 'rate': '%d/s'}}"
                .formatted(fields, clients, perSecond);
    }

    static final class Empty {
        private Empty() {}

        public static void main(String[] args) {}
    }
}
