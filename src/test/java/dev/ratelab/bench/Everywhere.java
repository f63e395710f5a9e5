package dev.ratelab.bench;

import dev.ratelab.gui.App;
import dev.ratelab.gui.Screenshot;
import dev.ratelab.gui.lanes.ReplayLanesViewModel;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;

/** Every command and every view on awkward inputs, each as a multiple of a plain run of the same input. */
final class Everywhere implements Benchmark {
    @Override
    public String name() {
        return "everywhere";
    }

    @Override
    public String summary() {
        return "each command and view, in multiples of ratelab run on the same input";
    }

    /** Four million decisions each, unless the name says otherwise. */
    private static List<Map.Entry<String, String>> inputs() {
        String[] four = policies(4, 30, "1m");
        return List.of(
                input("a thousand requests", "10s", 100, 20, "100/s", four),
                input("20,000 clients", "100s", 20_000, 80, "10000/s", four),
                input("ten times as long", "1000s", 20_000, 80, "10000/s", four),
                input("a million clients", "100s", 1_000_000, 50, "10000/s", policies(4, 3, "1m")),
                input("32 policies", "125s", 5000, 100, "1000/s", policies(32, 20, "1m")),
                input("a year, sparse", "365d", 2000, 100, "114/h", policies(4, 5, "1h")),
                input("limits of 300,000", "1000s", 2, 0, "1000/s", policies(4, 300_000, "15m")));
    }

    private static Map.Entry<String, String> input(
            String name, String duration, int clients, int skewPercent, String rate, String[] policies) {
        String source = "{'clients': %d, 'skew': %s, 'pattern': {'type': 'poisson', 'rate': '%s'}}"
                .formatted(clients, skewPercent / 100.0, rate);
        return Map.entry(name, Lab.json("'duration': '" + duration + "'", source, policies));
    }

    private static String[] policies(int count, int limit, String window) {
        List<String> windows = List.of("fixed-window", "sliding-log", "sliding-counter");
        return IntStream.range(0, count)
                .mapToObj(i -> Lab.policy(
                        i % 4 == 0
                                ? Lab.bucket(limit + i / 4, limit + "/" + window)
                                : Lab.window(windows.get(i % 4 - 1), limit + i / 4, window)))
                .toArray(String[]::new);
    }

    @Override
    public void run(Bench bench) throws Exception {
        for (Map.Entry<String, String> input : inputs()) {
            Path file = bench.write("scenario.json", input.getValue());
            Map<String, Bench.Task> tasks = new LinkedHashMap<>();
            tasks.put("run", bench.ratelab("run", file));
            tasks.put("--decisions", bench.ratelab("run", file, "--decisions", bench.file("out.csv")));
            tasks.put("--chart", bench.ratelab("run", file, "--chart", bench.file("out.png")));
            tasks.put("--report", bench.ratelab("run", file, "--report", bench.file("out.html")));
            Stream.of("compare", "clients", "diff")
                    .forEach(command -> tasks.put(command, bench.ratelab(command, file)));
            tasks.put("explain", bench.ratelab("explain", file, "--request", 900));
            tasks.put("worst-case", bench.ratelab("worst-case", file, "--span", "1h"));
            tasks.put("tune", bench.ratelab("tune", file, "--vary", "capacity=1..1000000", "--max-rejected", "20%"));
            tasks.put("export", bench.ratelab("export", file, "--to", "bucket4j"));
            double[] seconds = bench.seconds(tasks.values().toArray(Bench.Task[]::new));
            Map<String, Double> times = new LinkedHashMap<>();
            tasks.keySet().forEach(label -> times.put(label, seconds[times.size()]));
            WindowSpeed.probe(bench, Views.class, 60, file)
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .forEach(cells -> times.put("window: " + cells[0], Double.parseDouble(cells[1])));
            times.forEach((label, each) ->
                    bench.note(input.getKey() + ": " + label, "%7.2f s  %5.2f runs", each, each / seconds[0]));
        }
    }

    /** Does each thing once in a window that has already opened, and prints how long it took to settle. */
    public static final class Views {
        private Views() {}

        public static void main(String[] args) {
            WindowDriver desk = WindowDriver.open(App.FIRST_PRESET).rest(0);
            ReplayLanesViewModel timeline = desk.main.simulate.timeline;
            time(desk, "open", () -> desk.main.files.open(List.of(Path.of(args[0]))));
            long endNanos = WindowDriver.get(
                    () -> desk.session.playback.endNanosProperty().get());
            time(desk, "edit a limit", () -> desk.session.document.edit(Views::doubleFirstBucket));
            time(desk, "scrub", () -> desk.session.playback.seek(endNanos * 3 / 4));
            time(desk, "zoom to a millionth", () -> timeline.show(endNanos * 3 / 4, endNanos / 1_000_000));
            for (ViewTab view : List.of(ViewTab.COMPARE, ViewTab.CLIENTS, ViewTab.WORST_CASE, ViewTab.TUNE)) {
                time(desk, view.name().toLowerCase(Locale.ROOT), () -> desk.session.show(view));
            }
            System.exit(0);
        }

        private static Scenario doubleFirstBucket(Scenario scenario) {
            Policy first = scenario.policies().get(0);
            Rule rule = first.rules().get(0);
            Settings bucket = rule.limiter().settings();
            Rule larger = rule.with(new Spec<>(
                    rule.limiter().type(), bucket.with(TokenBucket.CAPACITY, 2 * bucket.get(TokenBucket.CAPACITY))));
            return scenario.change(
                    Scenario.ROOT,
                    own -> SettingsPath.withItems(
                            own,
                            Scenario.POLICIES,
                            all -> all.set(0, first.withRules(List.of(larger)).settings())));
        }

        private static void time(WindowDriver desk, String label, Runnable action) {
            CompletableFuture<Long> settled = new CompletableFuture<>();
            long startNanos = System.nanoTime();
            Platform.runLater(() -> {
                action.run();
                Screenshot.whenSettled(desk.session, () -> settled.complete(System.nanoTime()));
            });
            System.out.println(label + "\t" + (settled.join() - startNanos) / 1e9);
        }
    }
}
