package dev.ratelab.bench;

import dev.ratelab.text.Counted;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The real window's frame rate against stock charts, and how many frames a slider move takes to show. */
final class WindowSpeed implements Benchmark {
    @Override
    public String name() {
        return "window";
    }

    @Override
    public String summary() {
        return "frames a second while six lanes play, and frames from a slider move to the screen";
    }

    @Override
    public void run(Bench bench) throws Exception {
        for (long requests : List.of(1000L, 10_000_000L)) {
            double[] lanes = new double[Bench.ROUNDS];
            double[] stock = new double[Bench.ROUNDS];
            for (int round = 0; round < Bench.ROUNDS; round++) {
                lanes[round] = frameMillis(bench, "lanes", requests);
                stock[round] = frameMillis(bench, "stock");
            }
            bench.reportLowest(
                    "a frame of six lanes, " + Counted.REQUESTS.of(requests).text(),
                    lanes,
                    "six ChartViewers",
                    stock,
                    "ms");
        }
        probe(bench, 60, "sliders")
                .lines()
                .forEach(line -> bench.note(line.split("\t", -1)[0], "%s", line.split("\t", -1)[1]));
    }

    /** With the 60 Hz cap lifted, so that the ratio is not the cap's. */
    private static double frameMillis(Bench bench, Object... args) throws Exception {
        return 1000 / Double.parseDouble(probe(bench, 240, args));
    }

    private static String probe(Bench bench, int pulsesPerSecond, Object... args) throws Exception {
        return probe(bench, WindowProbe.class, pulsesPerSecond, args);
    }

    /** Runs a main class under a virtual display, and returns what it printed. */
    static String probe(Bench bench, Class<?> main, int pulsesPerSecond, Object... args) throws Exception {
        Stream<String> display = Stream.of("xvfb-run", "-a", "-s", "-screen 0 1600x960x24");
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.awt.headless=true",
                "-Dprism.lcdtext=false",
                "-Djavafx.animation.pulse=" + pulsesPerSecond,
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
        bench.process(Stream.concat(display, java), args).run();
        return bench.output().strip();
    }
}
