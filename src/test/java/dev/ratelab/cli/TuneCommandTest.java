package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TuneCommandTest {
    @TempDir
    Path folder;

    private Path write(String fields, String traffic, String limiter) throws IOException {
        return Files.writeString(folder.resolve("s.json"), Lab.json(fields, traffic, Lab.policy(limiter)));
    }

    private Path burstOf23() throws IOException {
        return write("", "{'pattern': {'type': 'bursts', 'at': ['0s', '1m'], 'size': 23}}", Lab.bucket(5, "1/s"));
    }

    @Test
    void givesTheOptimumAndRoundAdviceAndWritesBoth() throws IOException {
        Path tuned = folder.resolve("tuned.json");
        Path grid = folder.resolve("grid.csv");
        Shell shell = Shell.run(
                "tune",
                burstOf23(),
                "--vary",
                "capacity=1..500",
                "--max-rejected",
                "1%",
                "--json",
                "--out",
                tuned,
                "--grid",
                grid);
        assertThat(shell.status()).isZero();
        assertThat(shell.json().get("best").toString()).isEqualTo("{\"capacity\":23}");
        assertThat(shell.json().at("/advice/setting/capacity").asInt()).isEqualTo(25);
        assertThat(shell.json().at("/advice/reason").asText()).contains("(capacity 20)", "13%");
        assertThat(Files.readString(tuned)).contains("\"capacity\": 25");
        assertThat(Files.readAllLines(grid))
                .hasSize(65)
                .element(1)
                .asString()
                .startsWith("1,95.652174,")
                .endsWith(",false");

        Shell.run("tune", burstOf23(), "--vary", "capacity=1..500", "--max-rejected", "1%", "--out", tuned, "--exact");
        assertThat(Shell.run("run", tuned, "--json")
                        .json()
                        .at("/policies/0/peak")
                        .asInt())
                .isEqualTo(23);
    }

    @Test
    void namesTheGoalsThatConflict() throws IOException {
        Path tuned = folder.resolve("tuned.json");
        Shell shell = Shell.run(
                "tune",
                burstOf23(),
                "--vary",
                "capacity=1..500",
                "--max-rejected",
                "0%",
                "--max-backend-rate",
                "10/s",
                "--max-wait",
                "200ms",
                "--json",
                "--out",
                tuned);
        assertThat(shell.status()).isEqualTo(Cli.NOT_MET);
        assertThat(shell.json().get("best").isNull()).isTrue();
        assertThat(shell.json().get("conflicts").toString())
                .isEqualTo("[[\"at most 0% of requests rejected\",\"a peak to the backend of at most 10/s\"]]");
        assertThat(shell.json().get("nearest").findValuesAsText("capacity")).containsExactly("10", "23");
        assertThat(tuned).doesNotExist();
    }

    @Test
    void adviceFromTheStartOfALogIsCheckedOnItsEnd() throws IOException {
        // Bursts of 8 for ten minutes, then one of 14 that the search does not see.
        String rows = IntStream.rangeClosed(0, 10)
                .mapToObj(minute -> (minute * 60_000 + ",a\n").repeat(minute < 10 ? 8 : 14))
                .collect(Collectors.joining());
        Path log = Files.writeString(folder.resolve("log.csv"), "offset_ms,client\n" + rows);
        JsonNode json = Shell.run(
                        "tune",
                        write("", "", Lab.bucket(5, "1/s")),
                        "--log",
                        log,
                        "--vary",
                        "capacity=1..100",
                        "--max-rejected",
                        "0%",
                        "--max-peak",
                        99,
                        "--json")
                .json();
        assertThat(json.at("/best/capacity").asInt()).isEqualTo(14);
        assertThat(json.at("/advice/setting/capacity").asInt()).isEqualTo(8);
        assertThat(json.at("/advice/check/holds").asBoolean()).isFalse();
        assertThat(json.at("/advice/check/worst/rejected").asDouble()).isEqualTo(6.0 / (8 + 8 + 14));
        assertThat(json.at("/recommended/capacity").asInt()).isEqualTo(15);
    }

    @Test
    void adviceOnRandomTrafficIsCheckedOnOtherSeeds() throws IOException {
        Path file = write(
                "'duration': '2m'",
                "{'clients': 3, 'pattern': {'type': 'poisson', 'rate': '2/s'}}",
                Lab.bucket(5, "1/s"));
        JsonNode advice = Shell.run("tune", file, "--vary", "capacity=1..100", "--max-rejected", "5%", "--json")
                .json()
                .get("advice");
        write(
                "'duration': '2m'",
                "{'clients': 3, 'pattern': {'type': 'poisson', 'rate': '2/s'}}",
                Lab.bucket(advice.at("/setting/capacity").asInt(), "1/s"));
        double worst = IntStream.rangeClosed(2, 6)
                .mapToDouble(seed -> Shell.run("run", file, "--seed", seed, "--json")
                        .json()
                        .at("/policies/0/rejectionRate")
                        .asDouble())
                .max()
                .orElseThrow();
        assertThat(advice.at("/check/worst/rejected").asDouble()).isBetween(worst - 1e-6, worst + 1e-6);
        assertThat(advice.at("/check/holds").asBoolean()).isEqualTo(worst <= 0.05);
    }

    @Test
    void drawsTheMap() throws IOException {
        Shell.run(
                "tune",
                burstOf23(),
                "--chart",
                folder.resolve("map.svg"),
                "--steps",
                12,
                "--colour",
                "peak",
                "--compare");
        assertThat(Files.readString(folder.resolve("map.svg")))
                .contains("Peak to one client in 1 s", "meets the goals", "Sliding log");
        Shell.run("tune", burstOf23(), "--vary", "capacity", "--chart", folder.resolve("map.png"));
        assertThat(ImageIO.read(folder.resolve("map.png").toFile()).getWidth()).isEqualTo(2200);
    }

    @Test
    void protectsATier() {
        Shell shell = Shell.run("tune", "tiers", "--protect", "enterprise", "--compare", "gcra,sliding-log", "--json");
        assertThat(shell.json().at("/bestFigures/protectedRejected").asInt(-1)).isZero();
        assertThat(shell.json().get("algorithms").findValuesAsText("type")).containsExactly("gcra", "sliding-log");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --vary capacity=                                   | the range is empty
            --vary capacity=5..                                | write both ends
            --vary capacity=500..1                             | is reversed; write 1..500
            --vary refill=2/s..30/m                            | is reversed
            --vary capacity=0..5                               | at least 1
            --vary capacity=1..1000000000                      | past the limit of 1,000,000
            --vary capacity=1..90000 --vary refill=1/s..100/s  | 9,000,000 settings
            --vary capasity=1..5                               | Did you mean "capacity"
            --vary capacity --vary capacity                    | varied twice
            --vary capacity --vary refill --vary initial       | one or two
            --vary refillMode=smooth..interval                 | list its choices
            --vary firstRefill=1s..9s                          | no setting in the range is possible
            --max-rejected 1                                   | write it with its sign
            --max-abuse 5%                                     | no source is marked
            --protect paid                                     | the traffic has none
            --max-backend-p99 1s                               | needs a scenario with a backend
            --ramp                                             | needs a scenario with a backend
            --rule 2                                           | unknown rule
            --steps 1                                          | from 2 to 256
            """)
    void refusesWhatCannotBeAnswered(String options, String cause) throws IOException {
        Shell shell = Shell.run(Stream.concat(Stream.of("tune", burstOf23()), Stream.of(options.split(" ")))
                .toArray());
        assertThat(shell.status()).isEqualTo(Cli.BAD_INPUT);
        assertThat(shell.err()).contains(cause);
        assertThat(shell.out()).isEmpty();
    }
}
