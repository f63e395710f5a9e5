package dev.ratelab.bench;

import dev.ratelab.testing.LogStyle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Ten times the lines, in a heap that holds no more than the promised bytes for each. */
final class LogScale implements Benchmark {
    private static final int TIMES = 10;
    private static final long HEAP_BYTES_EACH = 40;

    @Override
    public String name() {
        return "log-scale";
    }

    @Override
    public String summary() {
        return "ten million combined-format lines through three policies, with 40 bytes of heap for each";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path policies = LogSpeed.policies(bench);
        Path small = write(bench.file("small.log"), LogSpeed.REQUESTS);
        Path large = write(bench.file("large.log"), TIMES * LogSpeed.REQUESTS);
        String heap = "JAVA_TOOL_OPTIONS=-Xmx" + HEAP_BYTES_EACH * TIMES * LogSpeed.REQUESTS / 1024 + "k";
        Bench.Task run = bench.process(
                Stream.of("env", heap, Path.of("ratelab").toAbsolutePath()), "run", policies, "--log", large);
        double[] seconds = bench.lowestRound(run, bench.ratelab("run", policies, "--log", small));
        bench.report("10 million lines", seconds[0], "ten times 1 million", TIMES * seconds[1], "s");
        bench.compare("10 million lines", run, "mawk", LogSpeed.awk(bench, large));
    }

    private static Path write(Path file, int requests) throws IOException {
        return LogStyle.COMBINED.write(file, LogStyle.requests(1, requests, 2000, 5000));
    }
}
