package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.Main;
import dev.ratelab.io.Disk;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.RedisProcess;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.Web;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServeCommandTest {
    @TempDir
    Path folder;

    /** The program as a process of its own, which lists the classes that it loads in a file. */
    private Process launch(Object... args) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xlog:class+load:file=" + folder.resolve("classes.txt"),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        Stream.of(args).map(String::valueOf).forEach(command::add);
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("out.txt").toFile())
                .start();
    }

    private String output() {
        return new String(Disk.readSmall(folder.resolve("out.txt")), StandardCharsets.UTF_8);
    }

    @Test
    @Tag("slow")
    void servesWatchesAndStopsCleanlyOnASignal() throws Exception {
        Path file = folder.resolve("policy.json");
        Path log = folder.resolve("live.csv");
        String shadow = "," + Lab.policy(Lab.window("sliding-log", 1, "1h"));
        ScenarioFile.save(Web.policies(Lab.policy(Lab.bucket(2, "1/h")) + shadow), file);
        Process server = launch("serve", file, "--port", 0, "--shadows", "--watch", "--save", log);
        try {
            Web.await(() -> output().contains("Ctrl-C"));
            String url = Pattern.compile("http://127.0.0.1:\\d+/")
                    .matcher(output())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            assertThat(Web.statuses(3, url)).containsExactly(200, 200, 429);
            ScenarioFile.save(Web.policies(Lab.policy(Lab.bucket(3, "1/h")) + shadow), file);
            Web.await(() -> output().contains("Applied"));
            assertThat(Web.statuses(2, url)).containsExactly(200, 429);
            server.destroy();
            assertThat(server.waitFor()).isZero();
        } finally {
            server.destroyForcibly();
        }
        assertThat(output())
                .contains("5 requests: 3 allowed, 0 delayed, 2 rejected")
                .containsPattern("Sliding log +shadow +1 +0 +4")
                .doesNotContain("Exception", "SLF4J");
        assertThat(Files.readAllLines(log)).hasSize(6);
        assertThat(folder.resolve("classes.txt"))
                .content()
                .contains("org.eclipse.jetty")
                .doesNotContain("redis.clients", "javafx");
    }

    @Test
    @Tag("slow")
    void otherCommandsLoadNeitherJettyNorTheRedisClient() throws Exception {
        assertThat(launch("--help").waitFor()).isZero();
        assertThat(output()).contains("serve");
        assertThat(folder.resolve("classes.txt"))
                .content()
                .contains("ServeCommand")
                .doesNotContain("org.eclipse.jetty", "redis.clients");
    }

    @Test
    void aBusyPortIsNamed() {
        try (RateLimitServer first = Web.serve(Lab.policy(Lab.bucket(1, "1/s")))) {
            int port = URI.create(first.url()).getPort();
            Shell second = Shell.run("serve", "boundary-burst", "--port", port);
            assertThat(second.status()).isEqualTo(2);
            assertThat(second.err()).contains("127.0.0.1:" + port, "the port is in use");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--redis http://:hunter2@127.0.0.1 | --redis: is not a Redis URI",
                "--redis redis://:hunter2@127.0.0.1:99999 | from 1 to 65535",
                "--redis redis://:hunter2%zz@127.0.0.1:1 | must be written %25",
                "--redsi=redis://:hunter2@127.0.0.1:0 | Unknown option",
                "redis://:hunter2@127.0.0.1:0 | Unmatched argument",
                "--redis-fail open | needs --redis",
                "--trust-proxy 10.0.0.0/99 | --trust-proxy",
                "--host example | is not an address",
                "--policy Nope | unknown policy",
                "--save no/such/folder/live.csv | cannot be saved"
            })
    void badOptionsAreRefusedWithoutThePassword(String options, String complaint) {
        Shell shell = Shell.run((Object[]) ("serve boundary-burst --port 0 " + options).split(" ", -1));
        assertThat(shell.status()).isEqualTo(2);
        assertThat(shell.err()).contains(complaint).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "'limiter': {'type': 'concurrency', 'limit': 2} | must get its permits back",
                "'limiter': {'type': 'nginx', 'rate': '5r/s'} | keeps its state in one process",
                "'refund': 'failed', 'limiter': {'type': 'fixed-window', 'limit': 2, 'window': '1s'} | a refund depends on the response",
                "'limiter': {'type': 'sliding-log', 'limit': 2, 'window': '0.0015ms'} | whole microseconds"
            })
    void aPolicyThatCannotBeSharedIsRefusedBeforeAnyConnection(String rule, String reason) {
        Path file = folder.resolve("policy.json");
        ScenarioFile.save(Web.policies("{'rules': [{" + rule + "}]}"), file);
        Shell shell = Shell.run("serve", file, "--port", 0, "--redis", "redis://127.0.0.1:" + RedisProcess.freePort());
        assertThat(shell.status()).isEqualTo(2);
        assertThat(shell.err()).contains("cannot be shared through Redis", "rules[0]", reason);
    }

    @Test
    void aLoadTestHoldsTheTimetableThePredictionAndOnlyText() throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.csv"),
                "offset_ms,client,path,cost\n0,\"`${x}\"\"\",@evil/a b,1\n1.5,b,/,2\n2,b,/,2\n");
        Path file = folder.resolve("policy.json");
        ScenarioFile.save(Web.policies(Lab.policy(Lab.bucket(3, "1/h"))), file);
        assertThat(Shell.run("export", file, "--log", log, "--to", "k6").out())
                .contains(
                        "\"http://127.0.0.1:8080\"",
                        "allowed: 2, delayed: 0, rejected: 1",
                        "[\"`${x}\\\"\", ",
                        "[\"GET\", \"/@evil/a%20b\"]",
                        "`0 0 0 1\n1.5 1 1 2\n2 1 1 2`");
        assertThat(Shell.run("export", file, "--to", "k6").err()).contains("has no traffic");
        assertThat(Shell.run("export", file, "--log", log, "--to", "k6", "--url", "127.0.0.1")
                        .err())
                .contains("the URL must be");
    }
}
