package dev.ratelab.bench;

import dev.ratelab.testing.Lab;
import dev.ratelab.testing.LogStyle;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** {@code ratelab run --log} as a whole process, against awk counting each address's requests in each minute. */
final class LogSpeed implements Benchmark {
    static final int REQUESTS = 1_000_000;

    private static final String PROGRAM = "{c[$1 substr($4,2,17)]++} END{print length(c)}";
    private static final int HEAP_BYTES_EACH = 40;

    @Override
    public String name() {
        return "log";
    }

    @Override
    public String summary() {
        return "combined-format logs through three policies, as whole processes";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path policies = policies(bench);
        Path log = bench.file("access.log");
        Bench.Task run = bench.ratelab("run", policies, "--log", log);
        Bench.Task awk = awk(bench, log);
        LogStyle.COMBINED.write(log, LogStyle.hits(1, 1000, 100, 100));
        bench.compare("1,000 lines", run, "no log", bench.ratelab("run", "boundary-burst"));
        LogStyle.COMBINED.write(log, LogStyle.hits(1, REQUESTS, 500_000, 500_000));
        bench.compare("1 million lines, most of them new clients", run, "mawk", awk);
        LogStyle.COMBINED.write(log, LogStyle.hits(1, REQUESTS, 20_000, 5000));
        bench.compare("1 million lines", run, "mawk", awk);
        Path zipped = bench.file("access.log.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped), 1 << 16)) {
            Files.copy(log, out);
        }
        bench.compare(
                "1 million lines, gzipped",
                bench.ratelab("run", policies, "--log", zipped),
                "zcat | mawk",
                bench.process(Stream.of("sh", "-c", "zcat \"$0\" | mawk \"$1\"", zipped, PROGRAM)));
        LogStyle.COMBINED.write(log, LogStyle.hits(1, 10 * REQUESTS, 20_000, 5000));
        String heap = "JAVA_TOOL_OPTIONS=-Xmx" + 10L * REQUESTS * HEAP_BYTES_EACH / 1024 + "k";
        bench.compare(
                "10 million lines, heap of 40 bytes each",
                bench.process(
                        Stream.of("env", heap, Path.of("ratelab").toAbsolutePath()), "run", policies, "--log", log),
                "mawk",
                awk);
    }

    static Bench.Task awk(Bench bench, Path log) {
        return bench.process(Stream.of("mawk", PROGRAM, log));
    }

    static Path policies(Bench bench) throws IOException {
        return bench.write(
                "policies.json",
                Lab.json(
                        "",
                        "",
                        Lab.policy(Lab.bucket(20, "60/m")),
                        Lab.policy(Lab.window("fixed-window", 60, "1m")),
                        Lab.policy(Lab.window("sliding-log", 60, "1m"))));
    }
}
