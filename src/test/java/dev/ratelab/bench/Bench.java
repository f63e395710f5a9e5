package dev.ratelab.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a benchmark works with: a scratch folder, timers, processes and the report. */
final class Bench implements AutoCloseable {
    /** Work to time. */
    @FunctionalInterface
    interface Task {
        void run() throws Exception;
    }

    static final int ROUNDS = Integer.parseInt(System.getenv().getOrDefault("ROUNDS", "3"));

    private final Path folder = Files.createTempDirectory("ratelab-bench");

    Bench() throws IOException {}

    /** A path in a folder that is deleted after the benchmark. */
    Path file(String name) {
        return folder.resolve(name);
    }

    Path write(String name, String text) throws IOException {
        return Files.writeString(file(name), text);
    }

    /** The launcher as a whole process, start-up included. */
    Task ratelab(Object... args) {
        return process(Stream.of(Path.of("ratelab").toAbsolutePath()), args);
    }

    /** A main class of the tests as a whole process. */
    Task java(Class<?> main, Object... args) {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return process(Stream.of(java, "-cp", System.getProperty("java.class.path"), main.getName()), args);
    }

    /** Any program. It must exit with 0, and what it last printed is in {@link #output}. */
    Task process(Stream<?> program, Object... args) {
        List<String> command =
                Stream.concat(program, Stream.of(args)).map(String::valueOf).toList();
        return () -> {
            int status = new ProcessBuilder(command)
                    .redirectOutput(file("stdout").toFile())
                    .redirectError(file("stderr").toFile())
                    .start()
                    .waitFor();
            if (status != 0) {
                throw new IllegalStateException(
                        command + " exited " + status + ": " + Files.readString(file("stderr")));
            }
        };
    }

    String output() throws IOException {
        return Files.readString(file("stdout"));
    }

    /** The median seconds of each task. They take turns, so that a busy moment on the machine slows them alike. */
    double[] seconds(Task... tasks) throws Exception {
        return Stream.of(secondsInEachRound(tasks)).mapToDouble(Bench::median).toArray();
    }

    private static double[][] secondsInEachRound(Task... tasks) throws Exception {
        double[][] times = new double[tasks.length][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < tasks.length; i++) {
                long startNanos = System.nanoTime();
                tasks[i].run();
                times[i][round] = (System.nanoTime() - startNanos) / 1e9;
            }
        }
        return times;
    }

    private static double median(double[] values) {
        return DoubleStream.of(values).sorted().toArray()[values.length / 2];
    }

    /** The seconds of the subject and of the baseline, in the round with the lowest ratio. */
    double[] lowestRound(Task subject, Task baseline) throws Exception {
        double[][] seconds = secondsInEachRound(subject, baseline);
        int round = lowest(seconds[0], seconds[1]);
        return new double[] {seconds[0][round], seconds[1][round]};
    }

    /** Times both, and reports how many times as fast as the baseline the subject is. */
    void compare(String label, Task subject, String baselineName, Task baseline) throws Exception {
        double[] seconds = lowestRound(subject, baseline);
        report(label, seconds[0], baselineName, seconds[1], "s");
    }

    /** Reports the round with the lowest ratio. A busy machine can slow a baseline several times over, which flatters the others. */
    void reportLowest(String label, double[] costs, String baselineName, double[] baselineCosts, String unit) {
        int round = lowest(costs, baselineCosts);
        report(label, costs[round], baselineName, baselineCosts[round], unit);
    }

    private static int lowest(double[] costs, double[] baselineCosts) {
        return IntStream.range(0, costs.length)
                .boxed()
                .min(Comparator.comparingDouble(round -> baselineCosts[round] / costs[round]))
                .orElseThrow();
    }

    /** Reports two costs, such as times, as the baseline's over the subject's: above 1× is better. */
    void report(String label, double cost, String baselineName, double baselineCost, String unit) {
        note(label, "%8.3f %s  %7.2f×  %s: %.3f %s", cost, unit, baselineCost / cost, baselineName, baselineCost, unit);
    }

    /** Reports anything else. */
    void note(String label, String format, Object... values) {
        System.out.printf("  %-44s %s%n", label, String.format(Locale.ROOT, format, values));
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
