package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.testing.FaultInputs;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.Web;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A log's keys do not leave the program unless that is asked for. */
class SecretsTest {
    private static final String KEYED = " --log keys.jsonl --key http_x_api_key";
    private static final String KEY = "example-secret-00";

    /** From sha256sum. */
    private static final String PSEUDONYM = "key-c304c359bbbb473a";

    @TempDir
    Path folder;

    private Path policies() throws IOException {
        return Files.writeString(
                folder.resolve("p.json"),
                Lab.json(
                        "",
                        "",
                        "{'name': 'a', 'allow': ['example-secret-01'], 'rules': [{'key': ['client', 'ip'], 'limiter': %s}]}"
                                .formatted(Lab.bucket(1, "1/m")),
                        "{'name': 'b', 'rules': [{'except': [{'client': 'example-secret-03'}], 'limiter': %s}]}"
                                .formatted(Lab.bucket(9, "1/m"))));
    }

    @ParameterizedTest
    @CsvSource({
        "run, --report, out.html",
        "run, --chart, out.svg",
        "run, --decisions, out.csv",
        "diff, --requests, out.csv",
        "diff --json,,",
        "clients --csv,,",
        "explain --request 0,,",
        "export --to k6,,"
    })
    void everyOutputHasPseudonymsUnlessKeysAreAskedFor(String command, @Nullable String option, @Nullable String file)
            throws IOException {
        for (boolean shown : List.of(false, true)) {
            List<Object> more =
                    option == null ? List.of(policies()) : List.of(policies(), option, folder.resolve(file));
            Shell run = FaultInputs.run(command + KEYED + (shown ? " --show-keys" : ""), more.toArray());
            String output = run.out() + run.err() + (option == null ? "" : Files.readString(folder.resolve(file)));
            assertThat(output).contains(shown ? "example-secret" : "key-");
            assertThat(output.contains("example-secret")).isEqualTo(shown);
        }
    }

    @Test
    void aKnownKeyCanStillBeLookedUp() throws IOException {
        assertThat(FaultInputs.run("clients --search " + KEY + KEYED, policies())
                        .out()
                        .lines()
                        .skip(1))
                .singleElement()
                .asString()
                .startsWith(PSEUDONYM);
        for (String name : List.of(KEY, PSEUDONYM)) {
            assertThat(FaultInputs.run("explain --client " + name + KEYED, policies())
                            .out())
                    .contains(PSEUDONYM, "Rejected");
        }
    }

    @Test
    void aKeyIsAlsoHiddenInAClientColumnInPlaceOfAnAddressAndInABrokenLine() throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.csv"),
                "offset_ms,client\n" + ("0," + KEY + "\n").repeat(9) + "soon," + KEY + "\n1,alice\n" + KEY
                        + ",2\n3,sk_live_abcdefXYZabcdef\n");
        Path report = folder.resolve("r.html");
        String output = FaultInputs.run("run by-address.json --log", log, "--report", report)
                        .err()
                + Files.readString(report)
                + FaultInputs.run("clients by-address.json --by address --log", log)
                        .out()
                + Shell.run("inspect", "--json", log).out();
        assertThat(output).contains(PSEUDONYM, "alice", "line 11").doesNotContain(KEY, "sk_live");
        assertThat(FaultInputs.run("clients by-client.json --key client --log", log)
                        .out())
                .doesNotContain("alice");
    }

    @Test
    void aServersLogHasPseudonymsAndStillReplaysAsItWasServed() throws IOException {
        String policy = "{'allow': ['" + KEY + "'], 'rules': [{'except': [{'client': 'bot-*'}], 'limiter': "
                + Lab.bucket(1, "1/h") + "}]}";
        Path log = folder.resolve("live.csv");
        try (RateLimitServer service = Web.serve(policy)) {
            assertThat(Stream.of(KEY, "bot-hidden", "hidden")
                            .flatMap(key -> Web.statuses(2, service.url(), "X-API-Key", key).stream()))
                    .containsExactly(200, 200, 200, 200, 200, 429);
            service.monitor().save(log);
            assertThat(Web.statuses(2, service.url(), "X-API-Key", PSEUDONYM))
                    .as("a pseudonym is not the key")
                    .containsExactly(200, 429);
        }
        assertThat(log).content().contains(PSEUDONYM).doesNotContain(KEY, "hidden");
        assertThat(Lab.decisions(Web.policies(policy).onLog(log)))
                .map(Lab.Decision::refused)
                .containsExactly(false, false, false, false, false, true);
    }
}
