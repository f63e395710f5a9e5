package dev.ratelab.bench;

import dev.ratelab.model.Numbers;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.LogStyle;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** {@code ratelab run --log} as a whole process, against awk counting each address's requests in each minute. */
final class LogSpeed implements Benchmark {
    static final int REQUESTS = 1_000_000;

    private static final String PROGRAM = "{c[$1 substr($4,2,17)]++} END{print length(c)}";

    @Override
    public String name() {
        return "log";
    }

    @Override
    public String summary() {
        return "a million combined-format lines through three policies, as whole processes";
    }

    @Override
    public void run(Bench bench) throws Exception {
        Path policies = policies(bench);
        Path log = bench.file("access.log");
        Bench.Task run = bench.ratelab("run", policies, "--log", log);
        Bench.Task awk = awk(bench, log);
        for (int clients : List.of(500_000, 200, 20_000)) {
            LogStyle.COMBINED.write(log, LogStyle.requests(1, REQUESTS, clients, clients));
            bench.compare(Numbers.grouped(clients) + " clients and paths", run, "mawk", awk);
        }
        Path zipped = bench.file("access.log.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped), 1 << 16)) {
            Files.copy(log, out);
        }
        bench.compare(
                "the same, gzipped",
                bench.ratelab("run", policies, "--log", zipped),
                "zcat | mawk",
                bench.process(Stream.of("sh", "-c", "zcat \"$0\" | mawk \"$1\"", zipped, PROGRAM)));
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
