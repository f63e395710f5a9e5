package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.testing.FaultInputs;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tuner's advice must not rest on luck, an attacker, another rule's losses or what was never measured. */
class TuneAdviceTest {

    @TempDir
    Path folder;

    private static Shell tune(Object scenario, String options, Object... more) {
        return Shell.run(Stream.of(
                        Stream.of("tune", scenario),
                        Stream.of(options.split(" ")).filter(word -> !word.isEmpty()),
                        Stream.of(more))
                .<Object>flatMap(words -> words)
                .toArray());
    }

    private static Shell tuneOnLog(String scenario, Path log, String options) {
        return tune(FaultInputs.FOLDER.resolve(scenario), options, "--log", log);
    }

    private Path scenario(String fields, String traffic, String policy) throws IOException {
        return Files.writeString(folder.resolve("s.json"), Lab.json(fields, traffic, policy));
    }

    private Path log(String header, Stream<String> rows) throws IOException {
        return Files.write(
                folder.resolve("log.csv"),
                Stream.concat(Stream.of(header), rows).toList());
    }

    /** Rule a gets 600 requests, and has 5 tokens and 5 more a second for 59.9 s. */
    @Test
    void aRuleIsJudgedByItsOwnLossesAndTheOthersAreNamed() {
        Shell shell = tune(FaultInputs.FOLDER.resolve("two-rules.json"), "--rule b --json");
        assertThat(shell.status()).isZero();
        assertThat(shell.json().get("best").toString()).isEqualTo("{\"capacity\":1,\"refill\":\"1/s\"}");
        assertThat(shell.json().get("otherLosses").toString())
                .isEqualTo("[{\"rule\":\"a\",\"lost\":296,\"legitimateLost\":296}]");
        assertThat(tune(FaultInputs.FOLDER.resolve("two-rules.json"), "--rule b")
                        .out())
                .contains("Rule a still loses 296 of all 660");
    }

    @Test
    void aRuleOnAFewRequestsMayNotRejectThemAll() throws IOException {
        Path file = scenario(
                "'duration': '1m'",
                "{'pattern': {'type': 'constant', 'rate': '50/s'}}, {'endpoints': '/login', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 7}}",
                "{'rules': [{'match': {'path': '/login'}, 'limiter': %s}]}".formatted(Lab.bucket(5, "1/m")));
        assertThat(tune(file, "--vary capacity=1..50 --json")
                        .json()
                        .at("/best/capacity")
                        .asInt())
                .isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tpm.json", "by-client.json"})
    void noRecommendationLocksARequestOut(String scenario) {
        JsonNode json = tuneOnLog(
                        scenario,
                        FaultInputs.FOLDER.resolve("big-request.csv"),
                        "--json --compare token-bucket,fixed-window,gcra,redis-token-bucket")
                .json();
        assertThat(json.at("/largestRequest/cost").asInt()).isEqualTo(50_000);
        assertThat(json.get("algorithms"))
                .hasSize(4)
                .noneMatch(rival -> rival.get("best").isNull());
        ((ObjectNode) json).remove(List.of("present", "rejectsNothing"));
        assertThat(Stream.of("capacity", "limit", "burst").flatMap(name -> json.findValues(name).stream()))
                .hasSizeGreaterThan(10)
                .allMatch(amount -> amount.asLong() >= 50_000);
    }

    @Test
    void aLargeRequestHasRoomBesideItsClientsOrdinaryOnes() {
        // The client's ordinary requests take 100 a second. With no more than that, a bucket would never fill again.
        Path log = FaultInputs.FOLDER.resolve("big-request.csv");
        JsonNode bucket = tuneOnLog("tpm.json", log, "--vary refill=50/s,99/s,100/s,120/s --json")
                .json();
        assertThat(bucket.at("/best/refill").asText()).isEqualTo("120/s");
    }

    @Test
    void aRangeWithoutRoomForARequestHasNoAnswer() {
        Shell shell =
                tuneOnLog("tpm.json", FaultInputs.FOLDER.resolve("big-request.csv"), "--vary capacity=1000..2000");
        assertThat(shell.status()).isEqualTo(Cli.NOT_MET);
        assertThat(shell.out())
                .contains("costs 50,000", "no setting in the range could ever let it pass")
                .doesNotContain("nearest");
    }

    @Test
    void eachNodesShareMustFitACostThatTheSeedNeverDrew() throws IOException {
        Path file = scenario(
                "'duration': '10s'",
                "{'cost': ['1', '40 (0.0001%)'], 'pattern': {'type': 'constant', 'rate': '1/s'}}",
                "{'cluster': {'nodes': 3, 'divide': true}, 'rules': [{'limiter': %s}]}"
                        .formatted(Lab.bucket(5, "3/s")));
        // A third of 118, rounded up, is 40.
        assertThat(tune(file, "--vary capacity=1..500 --json")
                        .json()
                        .at("/best/capacity")
                        .asInt())
                .isEqualTo(118);
    }

    @Test
    void showsWhoSetsTheAnswerAndTheAnswerWithoutThem() throws IOException {
        Path attacked = FaultInputs.FOLDER.resolve("with-attack.log");
        Path clean = Files.write(
                folder.resolve("clean.log"),
                Files.readAllLines(attacked).stream()
                        .filter(line -> !line.startsWith("203.0.113.9 "))
                        .toList());
        JsonNode setBy = tuneOnLog("by-address.json", attacked, "--json").json().get("setBy");
        JsonNode quiet = tuneOnLog("by-address.json", clean, "--json").json();
        assertThat(setBy.get("clients"))
                .singleElement()
                .asString()
                .contains("\"203.0.113.9\",\"requests\":600,\"share\":0.4,\"failed\":600", "/login", "401");
        assertThat(setBy.at("/without/recommended/refill").asText()).isEqualTo("0.1/s");
        assertThat(setBy.at("/without/best")).isEqualTo(quiet.get("best"));
        assertThat(quiet.has("setBy")).isFalse();
        assertThat(tuneOnLog("by-address.json", attacked, "").out())
                .contains("203.0.113.9 sends 600 requests (40%)", "Without 203.0.113.9, use");
    }

    /** Thirty users send one request at a time. Three keys send 90 at once, which is past the range. */
    @Test
    void severalSecretKeysAreNamedByPseudonymEvenIfNoSettingSuitsThem() throws IOException {
        Path log = log(
                "offset_ms,client",
                Stream.concat(
                        IntStream.range(0, 300).mapToObj(i -> i * 1000 + ",user" + i % 30),
                        IntStream.range(0, 270).mapToObj(i -> "5000,sk_live_0123456789abcdef" + i % 3)));
        Shell shell = tuneOnLog("by-client.json", log, "--vary capacity=1..50 --json");
        assertThat(shell.status()).isEqualTo(Cli.NOT_MET);
        assertThat(shell.json().at("/setBy/clients").findValuesAsText("name"))
                .hasSize(3)
                .allMatch(Pseudonyms::isPseudonym);
        assertThat(shell.json().at("/setBy/without/best/capacity").asInt()).isEqualTo(1);
        assertThat(shell.out()).doesNotContain("sk_live");
    }

    @Test
    void aGeneratedSourceCanSetTheAnswerUnlessItIsMarkedAbusive() throws IOException {
        String traffic =
                "{'clients': 30, 'pattern': {'type': 'constant', 'rate': '1/s'}}, {'name': 'bot', 'abusive': %s, 'pattern': {'type': 'bursts', 'at': '5s', 'size': 40}}";
        for (boolean marked : new boolean[] {false, true}) {
            JsonNode json = tune(
                            scenario("'duration': '2m'", traffic.formatted(marked), Lab.policy(Lab.bucket(5, "1/s"))),
                            "--json")
                    .json();
            assertThat(json.at("/setBy/clients/0/name").asText()).isEqualTo(marked ? "" : "bot");
        }
    }

    /** The burst is 24 requests within 4 s, and the window's edge lies in its middle. */
    @Test
    void noOptimumReliesOnAnEdgeInsideTheBurst() {
        JsonNode json = tune("boundary-burst", "--vary limit=1..100 --json").json();
        assertThat(json.at("/best/limit").asInt()).isEqualTo(24);
        assertThat(json.at("/present/figures/rejected").asDouble()).isCloseTo(14.0 / 29, within(1e-9));
    }

    /** A page is up to 12 requests in one second, and nginx passes one more than its burst. */
    @Test
    void onWholeSecondsTheGoalsHoldAtBothEnds() throws IOException {
        Path log = FaultInputs.FOLDER.resolve("pages.log");
        Path grid = folder.resolve("grid.csv");
        Shell shell = tune(
                FaultInputs.FOLDER.resolve("nginx-15.json"),
                "--vary burst=0..20 --max-rejected 0%",
                "--log",
                log,
                "--grid",
                grid);
        assertThat(shell.out())
                .containsPattern("present +2 +0.39% to 73.5% +missed")
                .containsPattern("exact optimum +11 ");
        assertThat(Files.readAllLines(grid).get(0))
                .startsWith("burst,requests rejected (%),requests rejected if at once (%),");
        assertThat(Files.readAllLines(grid).get(3))
                .startsWith("2,0.388889,73.5,")
                .endsWith(",false");
        assertThat(tuneOnLog("nginx-15.json", log, "--vary burst=0..20 --whole-seconds spread --json")
                        .json()
                        .at("/best/burst")
                        .asInt())
                .isLessThanOrEqualTo(2);
    }

    @Test
    void theGridHasPlainNumbersAndUnitsInItsHeader() throws IOException {
        Path grid = folder.resolve("grid.csv");
        tune("boundary-burst", "--vary limit=2000 --vary window=1500ms --max-wait 1s", "--grid", grid);
        assertThat(Files.readString(grid))
                .startsWith("limit,window (ms),")
                .contains("longest wait (ms)", "\n2000,1500,0,");
        tune("boundary-burst", "--vary refill=30/m", "--policy", "Token bucket", "--grid", grid);
        assertThat(Files.readString(grid)).startsWith("refill (per s),").contains("\n0.5,");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'abusive': true, 'from': '1h'    | /*     | --max-abuse 5%                 | no abusive source sends a request
            'abusive': true, 'tier': 'paid'  | /*     | --protect paid                 | no legitimate request has it
            'from': '1h', 'tier': 'paid'     | /*     | --protect paid                 | no legitimate request has it
            'tier': 'paid'                   | /*     | --colour protected-rejected    | until a goal names the tiers
            'tier': 'paid'                   | /none  | --max-rejected 1%              | matches no request
            'abusive': true                  | /other | --max-legitimate-rejected 1%   | matches only abusive requests
            """)
    void aGoalThatCannotBeMeasuredIsRefused(String source, String path, String options, String reason)
            throws IOException {
        String steady = "'pattern': {'type': 'constant', 'rate': '1/s'}";
        Path file = scenario(
                "'duration': '1m'",
                "{%s}, {%s, 'endpoints': '/other', %s}".formatted(steady, source, steady),
                "{'rules': [{'match': {'path': '%s'}, 'limiter': %s}]}".formatted(path, Lab.bucket(5, "1/s")));
        tune(file, options).assertRefused(reason);
    }

    @Test
    void aWaitIsNotMetByASettingThatServesNothing() throws IOException {
        Path file = scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': '0s', 'size': 3}}",
                Lab.policy("{'type': 'token-bucket', 'capacity': 5, 'refill': '1/s', 'initial': 0}"));
        Shell shell = tune(file, "--vary capacity=1..9 --max-wait 1s");
        assertThat(shell.status()).isEqualTo(Cli.NOT_MET);
        assertThat(shell.out()).contains("not measured");
    }

    @Test
    void aCheckSaysWhichGoalItCouldNotMeasure() throws IOException {
        Path log = log("offset_ms,client", IntStream.range(0, 300).mapToObj(i -> i * 1000 + ",user" + i % 30));
        assertThat(tuneOnLog(
                                "by-client.json",
                                log,
                                "--add rate=5/s,until=10s --max-abuse 50% --max-legitimate-rejected 1%")
                        .out())
                .contains("last 30% of the log: 0% of legitimate requests rejected and no figure for abuse admitted");
    }

    /** Five free requests need one token between them, and one more after the three that cost 1. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            capacity | {'type': 'token-bucket', 'capacity': 1, 'refill': '1/h'}
            limit    | {'type': 'fixed-window', 'limit': 1, 'window': '1h'}
            """)
    void aFreeRequestNeedsRoomForOneAndTakesNothing(String amount, String limiter) throws IOException {
        Path log =
                log("offset_ms,client,cost", Stream.of(0, 0, 1, 1, 1, 0, 0, 0).map(cost -> "0,a," + cost));
        JsonNode json = tune(
                        scenario("", "", Lab.policy(limiter)),
                        "--max-rejected 0% --json --vary " + amount + "=1..20",
                        "--log",
                        log)
                .json();
        assertThat(json.at("/best/" + amount).asInt()).isEqualTo(4);
    }

    /** The 7 requests before the change need a capacity of 7. The request of cost 40 comes when the capacity is 50. */
    @Test
    void theStartIsTunedWithChangesInForceAndAnOverrideIsNamed() throws IOException {
        Path file = scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': '0s', 'size': 7}}, {'cost': 40, 'pattern': {'type': 'bursts', 'at': '40s', 'size': 1}}",
                "{'rules': [{'limiter': %s, 'changes': [{'at': '30s', 'limiter': {'capacity': 50}}]}]}"
                        .formatted(Lab.bucket(5, "1/s")));
        Path tuned = folder.resolve("tuned.json");
        JsonNode json = tune(file, "--vary capacity=1..99 --vary refill=1/s --json --exact --out", tuned)
                .json();
        assertThat(json.at("/best/capacity").asInt()).isEqualTo(7);
        assertThat(json.get("overridden")).singleElement().asString().contains("A change at 30 s overrides capacity");
        assertThat(ScenarioFile.read(tuned).policies().get(0).changeNanos()).containsExactly(30 * Durations.SECOND);
        assertThat(tune(file, "--vary capacity=1..99").out())
                .contains("changes apply in every run", "overrides capacity");
        tune(file, "--compare").assertRefused("the rule's changes");
    }

    @Test
    void aRuleThatStartsAsADryRunIsTunedForWhenItIsEnforced() throws IOException {
        Path file = scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': '0s', 'size': 30}}, {'pattern': {'type': 'bursts', 'at': '5m', 'size': 7}}",
                "{'rules': [{'dryRun': true, 'limiter': %s, 'changes': [{'at': '1m', 'dryRun': false}]}]}"
                        .formatted(Lab.bucket(5, "1/s")));
        assertThat(tune(file, "--vary capacity=1..99 --json")
                        .json()
                        .at("/best/capacity")
                        .asInt())
                .isEqualTo(7);
    }

    @Test
    void defaultRangesThatAreTooLargeTogetherAreThinnedOut() throws IOException {
        Path file = scenario(
                "", "{'pattern': {'type': 'bursts', 'at': '0s', 'size': 3}}", Lab.policy(Lab.bucket(10_000, "1/s")));
        assertThat(tune(file, "--vary capacity --vary refill --json")
                        .json()
                        .at("/best/capacity")
                        .asInt())
                .isEqualTo(200);
    }
}
