package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.testing.FaultInputs;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorstCaseCommandTest {
    @TempDir
    Path folder;

    private Path scenario(String fields, String traffic, String... policies) throws IOException {
        return Files.writeString(folder.resolve("s.json"), Lab.json(fields, traffic, policies));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'fixed-window','limit':100,'window':'7s','block':'2s'}",
                "{'type':'sliding-counter','limit':5000000,'window':'1m'}",
                "{'type':'token-bucket','capacity':9,'refill':'7/3s','refillMode':'interval','initial':0}",
                "{'type':'leaky-bucket','capacity':9,'rate':'7/3s'}",
                "{'type':'nginx','rate':'5r/s','burst':12,'delay':8}",
                "{'type':'aspnet-token-bucket','tokenLimit':5,'tokensPerPeriod':1,'replenishmentPeriod':'1s','queueLimit':2}"
            })
    void runningTheWitnessGivesTheFigure(String limiter) throws IOException {
        Path file = scenario("'peakSpan':'1m','start':'2026-03-01T00:00:03Z'", "", Lab.policy(limiter));
        Path log = folder.resolve("witness.csv");
        JsonNode found = Shell.run("worst-case", file, "--span", "1m", "--json", "--witness", log)
                .json();
        JsonNode run = Shell.run("run", file, "--log", log, "--json").json();
        assertThat(run.at("/policies/0/peak").asLong())
                .isPositive()
                .isEqualTo(found.at("/policies/0/admitted").asLong());
    }

    /** Each figure is worked out from how the product is known to behave. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'type':'nginx','rate':'5r/s','burst':12,'nodelay':true}                                  | 100ms | 13
            {'type':'guava','permitsPerSecond':5}                                                     | 100ms | 6
            {'type':'guava','permitsPerSecond':5,'warmupPeriod':'4s'}                                 | 900ms | 5
            {'type':'resilience4j','limitForPeriod':7,'limitRefreshPeriod':'3s','timeoutDuration':0}  | 100ms | 14
            {'type':'aspnet-fixed-window','permitLimit':10,'window':'5s'}                             | 100ms | 20
            {'type':'aspnet-token-bucket','tokenLimit':5,'tokensPerPeriod':1,'replenishmentPeriod':'1s'} | 250ms | 10
            {'type':'redis-counter','limit':10,'window':'5s'}                                         | 100ms | 19
            {'type':'redis-counter','limit':100000,'window':'1d'}                                     | 1h    | 199999
            {'type':'redis-log','limit':10,'window':'5s'}                                             | 4s    | 10
            """)
    void findsWhatProductsAreKnownFor(String limiter, String span, long admitted) throws IOException {
        JsonNode found = Shell.run("worst-case", scenario("", "", Lab.policy(limiter)), "--span", span, "--json")
                .json();
        assertThat(found.at("/policies/0/admitted").asLong()).isEqualTo(admitted);
        assertThat(found.at("/policies/0/certainty").asText()).isEqualTo("best found");
    }

    /** A full bucket of 200,000 and a minute's refill, in requests of up to 1,000. */
    @Test
    void costIsHeldAgainstALimitOnCost() {
        Path file = FaultInputs.FOLDER.resolve("tokens-vs-requests.json");
        assertThat(Shell.run("worst-case", file).out())
                .containsPattern("at least 399,\\d{3} +200,000 \\(tpm\\) +at least 2.0× ");
        assertThat(Shell.run("worst-case", file, "--csv").out().lines())
                .allMatch(line -> !line.contains("\""))
                .last()
                .asString()
                .containsPattern("^LLM,399\\d{3},tpm,cost,60000,200000,");
    }

    /** Requests of cost 400 fill both buckets at once: 500 from the start, and 499 more within the minute. */
    @Test
    void allowingDearerRequestsDoesNotHideTheCheaperOnes() {
        JsonNode found = Shell.run(
                        "worst-case",
                        FaultInputs.FOLDER.resolve("tokens-vs-requests.json"),
                        "--max-cost",
                        200_000,
                        "--json")
                .json();
        assertThat(found.at("/policies/0/admitted").asLong()).isBetween(999L * 400, 399_999L);
    }

    /** Each limit is 10 in 10 s, which a fixed window can pass twice. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'cost': 1, | sliding-log  | 10s | 700 | 10
            'cost': 1, | fixed-window | 1s  | 1400 | 20
            ""         | sliding-log  | 1s  | 10  | 10
            """)
    void aLimitIsComparedInItsOwnUnitAndPeriod(String cost, String type, String span, long admitted, long held)
            throws IOException {
        Path file = scenario("", "", "{'rules': [{%s 'limiter': %s}]}".formatted(cost, Lab.window(type, 10, "10s")));
        JsonNode found = Shell.run("worst-case", file, "--span", span, "--max-cost", 70, "--json")
                .json()
                .at("/policies/0");
        assertThat(found.get("admitted").asLong()).isEqualTo(admitted);
        assertThat(found.has("limit")).isFalse();
        assertThat(found.at("/againstLimit/span").asText()).isEqualTo("10s");
        assertThat(found.at("/againstLimit/multiple").asDouble()).isEqualTo(held / 10.0);
    }

    /** The search sends one kind of request and gets 5. The log's client mixes two kinds, in a second that is not settled. */
    @Test
    void trafficThatBeatsTheSearchIsTheWitnessAndKeepsItsKeySecret() throws IOException {
        String rule =
                "{'match': {'path': '%s', 'client': 'sk_*'}, 'limiter': " + Lab.window("sliding-log", 5, "100ms") + "}";
        Path file = scenario(
                "'peakSpan': '100ms'", "", "{'rules': [%s, %s]}".formatted(rule.formatted("/a"), rule.formatted("/b")));
        Path log = Files.writeString(
                folder.resolve("log.csv"),
                "time,client,path\n"
                        + "2026-03-01T10:00:07Z,sk_live_0123456789abcdef,/a\n2026-03-01T10:00:07Z,sk_live_0123456789abcdef,/b\n"
                                .repeat(7));
        Path witness = folder.resolve("witness.csv");
        Path chart = folder.resolve("worst.svg");
        Shell shell = Shell.run("worst-case", file, "--log", log, "--witness", witness, "--chart", chart);
        assertThat(shell.out()).containsPattern("at least 10 .* at least 1.0× \\(5\\) +2 to 10 ");
        assertThat(Files.readString(chart)).contains("at least");
        assertThat(Files.readString(witness)).doesNotContain("0123456789abcdef");
        assertThat(Shell.run("run", file, "--log", witness, "--json")
                        .json()
                        .at("/policies/0/peak")
                        .asInt())
                .isEqualTo(10);
    }

    @Test
    void aKeyThatARuleNamesStaysOutOfTheWitness() throws IOException {
        Path file = scenario(
                "",
                "",
                "{'rules': [{'match': {'client': 'sk_live_0123456789abcdef'}, 'limiter': %s}]}"
                        .formatted(Lab.window("sliding-log", 5, "1s")));
        Path witness = folder.resolve("witness.csv");
        Shell shell = Shell.run("worst-case", file, "--witness", witness);
        assertThat(shell.err() + Files.readString(witness)).doesNotContain("sk_live");
        assertThat(Shell.run("run", file, "--log", witness, "--json")
                        .json()
                        .at("/policies/0/rules/0/matched")
                        .asInt())
                .isEqualTo(5);
    }

    /** Each path has its own 5, and free requests add nothing. */
    @Test
    void thePresentTrafficIsMeasuredByKey() throws IOException {
        Path file = scenario(
                "",
                "",
                "{'rules': [{'key': ['client', 'path'], 'limiter': %s}]}"
                        .formatted(Lab.window("sliding-log", 5, "1s")));
        Path log = Files.writeString(
                folder.resolve("log.csv"), "offset_ms,client,path,cost\n" + "0,a,/a,0\n0,a,/a,1\n0,a,/b,1\n".repeat(9));
        Shell shell = Shell.run("worst-case", file, "--log", log);
        assertThat(shell.out()).containsPattern(" 5 +5 +1.0× +5 .* exact");
        assertThat(shell.err()).contains("changes its path");
    }

    @Test
    void drawsEveryPolicy() throws IOException {
        Shell.run("worst-case", "boundary-burst", "--chart", folder.resolve("worst.svg"));
        assertThat(Files.readString(folder.resolve("worst.svg")))
                .contains("Fixed window", "20 in 1 ns", "Leaky bucket", "20 in 19 s");
    }

    @Test
    void requestsMayCostWhatTheTrafficsDo() throws IOException {
        Path file = scenario(
                "'duration':'1m'",
                "{'cost':4,'pattern':{'type':'constant','rate':'1/s'}}",
                Lab.policy("{'type':'leaky-bucket','capacity':10,'rate':'10/10s'}"),
                Lab.policy("{'type':'concurrency','limit':4}"));
        JsonNode found = Shell.run("worst-case", file, "--json").json();
        // Nine of cost 1 fill the first nine seconds, and the last request is as large as it may be.
        assertThat(found.at("/policies/0/admitted").asLong()).isEqualTo(9 + 4);
        assertThat(found.at("/policies/0/admittedAtAnyCost").asLong()).isEqualTo(9 + 10);
        assertThat(found.at("/policies/1/admitted").isNull()).isTrue();
        assertThat(Shell.run("worst-case", file, "--max-cost", 1, "--json")
                        .json()
                        .at("/policies/0/admitted")
                        .asLong())
                .isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({
        "--span,0s,longer than zero",
        "--span,60,not a duration",
        "--span,9y,5 years",
        "--max-cost,0,at least 1",
        "--policy,nobody,unknown policy"
    })
    void refusesBadOptions(String option, String value, String cause) {
        Shell shell = Shell.run("worst-case", "boundary-burst", option, value);
        assertThat(shell.status()).isEqualTo(Cli.BAD_INPUT);
        assertThat(shell.err()).contains(cause);
    }

    /** Each rule starts far tighter or looser than it ends. The figures are those of 10 a minute. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        'type':'fixed-window','limit':1,'window':'1m'      | 'limiter':{'limit':10}                      | 20
        'type':'fixed-window','limit':99,'window':'7s'     | 'limiter':{'limit':10,'window':'1m'}        | 20
        'type':'fixed-window','limit':10,'window':'1m'     | 'limiter':{'type':'sliding-log'}            | 10
        'type':'token-bucket','capacity':99,'refill':'9/s' | 'limiter':{'capacity':10,'refill':'10/m'}   | 19
        'type':'concurrency','limit':10                    | 'limiter':{'type':'sliding-log','window':'1m'} | 10
        """)
    void theFigureIsThatOfTheLastSettingsAndItsWitnessReplaysWithTheChanges(
            String limiter, String change, long admitted) throws IOException {
        Path file = scenario(
                "'peakSpan':'1m','duration':'3m'",
                "{'pattern':{'type':'constant','rate':'5/s'}}",
                "{'rules':[{'limiter':{%s},'changes':[{'at':'97s',%s}]}]}".formatted(limiter, change));
        Path log = folder.resolve("witness.csv");
        JsonNode found =
                Shell.run("worst-case", file, "--json", "--witness", log).json().at("/policies/0");
        assertThat(found.get("admitted").asLong()).isEqualTo(admitted);
        assertThat(found.get("exact").asBoolean()).isTrue();
        assertThat(found.get("limit").asLong()).isEqualTo(10);
        assertThat(found.at("/notes/0").asText()).contains("last settings");
        Path withoutEnd = Files.writeString(
                folder.resolve("t.json"), Files.readString(file).replace(",\"duration\":\"3m\"", ""));
        assertThat(Shell.run("run", withoutEnd, "--log", log, "--json")
                        .json()
                        .at("/policies/0/peak")
                        .asLong())
                .isEqualTo(admitted);
    }

    @Test
    void aCostThatASourceTakesOnLaterIsAssumed() throws IOException {
        Path file = scenario(
                "'duration':'1m'",
                "{'pattern':{'type':'constant','rate':'1/s'},'changes':[{'at':'9s','cost':4}]}",
                Lab.policy(Lab.bucket(9, "1/s")));
        assertThat(Shell.run("worst-case", file, "--json").json().get("maxCost").asInt())
                .isEqualTo(4);
    }

    /** The search gets 5 with one kind of request. The log mixes two kinds, and comes before the limits are raised to 5. */
    @Test
    void aRecordedWitnessIsMovedPastTheLastChange() throws IOException {
        String rule = "{'match': {'path': '%s'}, 'limiter': " + Lab.window("sliding-log", 1, "1s")
                + ", 'changes': [{'at': '1h', 'limiter': {'limit': 5}}]}";
        Path file = scenario("", "", "{'rules': [%s, %s]}".formatted(rule.formatted("/a"), rule.formatted("/b")));
        Path log =
                Files.writeString(folder.resolve("log.csv"), "offset_ms,client,path\n" + "0,a,/a\n0,a,/b\n".repeat(7));
        Path witness = folder.resolve("witness.csv");
        Shell shell = Shell.run("worst-case", file, "--log", log, "--witness", witness, "--json");
        assertThat(shell.json().at("/policies/0/admitted").asInt()).isEqualTo(10);
        assertThat(shell.out()).contains("so it is the witness", "run under those settings too");
        assertThat(Shell.run("run", file, "--log", witness, "--json")
                        .json()
                        .at("/policies/0/peak")
                        .asInt())
                .isEqualTo(10);
    }
}
