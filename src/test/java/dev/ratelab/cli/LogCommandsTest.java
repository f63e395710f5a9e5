package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs through the command line: options, the diff, and the preset that ships with one. */
class LogCommandsTest {
    @TempDir
    Path folder;

    private Path policies;
    private Path log;

    @BeforeEach
    void writeFiles() throws IOException {
        policies = Files.writeString(
                folder.resolve("policies.json"),
                Lab.json("", "", Lab.policy(Lab.window("fixed-window", 3, "10s")), Lab.policy(Lab.bucket(1, "1/s"))));
        // The burst fits the window but not the bucket, and the steady client the reverse.
        log = Files.writeString(folder.resolve("log.csv"), """
                offset_ms,client,path
                0,=burst(),/<b>a</b>
                1,=burst(),/<b>a</b>
                2,=burst(),/<b>a</b>
                1000,steady,/b
                2000,steady,/b
                3000,steady,/b
                4000,steady,/b
                5000,quiet,/b
                """);
    }

    private static int offered(Shell run) {
        return run.json().at("/policies/0/offered").asInt();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run",
                "compare",
                "clients",
                "diff",
                "explain --request 0",
                "worst-case --span 1s",
                "export --to nginx"
            })
    void everyCommandSaysOnceThatALineWasSkipped(String command) throws IOException {
        Files.writeString(log, "soon,late,/b\n", StandardOpenOption.APPEND);
        Shell shell = Shell.run(Stream.concat(Stream.of(command.split(" ")), Stream.of(policies, "--log", log))
                .toArray());
        assertThat(shell.status()).as(shell.err()).isZero();
        assertThat(shell.err()).containsOnlyOnce("skipped 1 unreadable line");
    }

    @Test
    void theDiffNamesWhoIsNewlyRefusedAndAdmitted() throws IOException {
        Path changes = folder.resolve("changes.csv");
        JsonNode diff = Shell.run("diff", policies, "--log", log, "--json", "--requests", changes)
                .json();
        assertThat(Stream.of("requests", "newlyRefused", "newlyAdmitted", "clientsNewlyRefused", "clientsNewlyAdmitted")
                        .map(field -> diff.get(field).asInt()))
                .containsExactly(8, 2, 1, 1, 1);
        assertThat(diff.get("clients").findValuesAsText("client")).containsExactly("=burst()", "steady");
        assertThat(Files.readAllLines(changes))
                .containsExactly(
                        "id,time,time_ms,client,method,path,change",
                        "1,2026-01-01T00:00:00.001Z,1,'=burst(),GET,/<b>a</b>,newly refused",
                        "2,2026-01-01T00:00:00.002Z,2,'=burst(),GET,/<b>a</b>,newly refused",
                        "6,2026-01-01T00:00:04Z,4000,steady,GET,/b,newly admitted");
        assertThat(Shell.run("diff", policies, "--log", log, "--csv").out()).contains("\n'=burst(),3,0,2,2,0\n");
        assertThat(Shell.run("diff", policies, "--log", log, "--from", "token bucket")
                        .out())
                .contains("Newly refused: 1 request (12.5%) of 1 client.");
        assertThat(Shell.run("diff", policies, "--log", log, "--against", policies)
                        .out())
                .contains("Newly refused: none.", "Newly admitted: none.");
    }

    @Test
    void optionsFilterTheLogAndAddAnAttack() {
        assertThat(offered(Shell.run("run", policies, "--json", "--log", log, "--paths", "/b", "--before", "5s")))
                .isEqualTo(4);
        assertThat(offered(Shell.run(
                        "run", policies, "--json", "--log", log, "--add", "type=constant,rate=10/s,from=1s,until=3s")))
                .isEqualTo(8 + 20);
    }

    @Test
    void theShellMayExpandTheLogIntoSeveralFiles() throws IOException {
        Path older = Files.copy(log, folder.resolve("log.csv.1"));
        assertThat(offered(Shell.run("run", policies, "--json", "--log", log, older)))
                .isEqualTo(16);
        assertThat(Shell.run("run", policies, log).err()).contains("a log goes after --log");
    }

    @Test
    void aDashIsStandardInput() throws IOException {
        InputStream original = System.in;
        try (InputStream in = Files.newInputStream(log)) {
            System.setIn(in);
            assertThat(offered(Shell.run("run", policies, "--json", "--log", "-")))
                    .isEqualTo(8);
        } finally {
            System.setIn(original);
        }
    }

    @Test
    void badOptionsNameThemselves() {
        assertThat(Shell.run("inspect", log, "--statuses", "ok").err()).contains("--statuses", "such as 404");
        assertThat(Shell.run("run", "boundary-burst", "--key", "user").err()).contains("--key", "--log");
        assertThat(Shell.run("run", policies, "--log", log, "--add", "rat=1/s").err())
                .contains("Did you mean \"rate\"");
        assertThat(Shell.run("diff", policies, "--log", log, "--requests", log).status())
                .isEqualTo(2);
    }

    @Test
    void savedOptionsGiveTheSameRun() throws IOException {
        Path saved = Files.createDirectory(folder.resolve("elsewhere")).resolve("saved.json");
        Path older = Files.copy(log, folder.resolve("older, 1.csv"));
        Shell run = Shell.run(
                "run", policies, "--json", "--log", log, older, "--key", "path", "--scale", "2", "--since", "1ms",
                "--add", "5/s", "--save", saved);
        assertThat(Files.readString(saved)).contains("\"../log.csv\"", "\"../older, 1.csv\"");
        assertThat(Shell.run("run", saved, "--json").out()).isEqualTo(run.out()).contains("offered");
    }

    @Test
    void thePresetKeepsItsLogWhereverItIsSaved() {
        Path saved = folder.resolve("mine.json");
        ScenarioFile.save(Presets.load("access-log"), saved);
        assertThat(Shell.run("run", saved, "--json").out())
                .isEqualTo(Shell.run("run", "presets/access-log.json", "--json").out())
                .contains("offered");
    }

    @Test
    void thePresetShowsWhatItClaims() {
        JsonNode proposed = Shell.run("diff", "access-log", "--json").json();
        assertThat(proposed.get("clientsNewlyRefused").asInt()).isGreaterThan(3);
        assertThat(proposed.get("clients")).anySatisfy(row -> {
            assertThat(row.get("client").asText()).isEqualTo("203.0.113.20");
            assertThat(row.get("refusedAfter").asInt()).isZero();
        });
        JsonNode larger = Shell.run("diff", "access-log", "--to", "Larger burst", "--json")
                .json();
        assertThat(larger.get("clientsNewlyRefused").asInt()).isZero();
    }
}
