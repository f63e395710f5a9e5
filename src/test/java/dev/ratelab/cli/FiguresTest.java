package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.FaultInputs;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures that are easy to get wrong: units, keys, spans, ranges and what was never measured. */
class FiguresTest {
    @TempDir
    Path folder;

    @Test
    void eachRuleIsHeldAgainstItsLimitInItsOwnUnit() {
        assertThat(FaultInputs.run("run tokens-vs-requests.json").status()).isZero();
        JsonNode policy = FaultInputs.firstPolicy("run tokens-vs-requests.json");
        assertThat(policy.get("overshoot").asDouble()).isEqualTo(60 * 1000 / 200_000.0);
        assertThat(policy.get("rules"))
                .extracting(rule -> rule.get("unit").asText() + " " + rule.get("peak") + "/" + rule.get("limit"))
                .containsExactly("cost 60000/200000", "requests 60/500");
    }

    /** Counts every span of the decisions by brute force, with the keys and matches written out again. */
    @Test
    void eachRulesPeakIsThatOfItsOwnKeysRequestsAndSpan() {
        String traffic =
                "{'name': 'office', 'clients': 4, 'addresses': '192.0.2.7', 'cost': ['1', '3'], 'pattern': {'type': 'poisson', 'rate': '9/s'}},"
                        + "{'name': 'pro', 'clients': 2, 'tier': 'pro', 'pattern': {'type': 'poisson', 'rate': '6/s'}},"
                        + "{'name': 'monitor', 'pattern': {'type': 'constant', 'rate': '50/s'}}";
        String policy =
                "{'allow': ['monitor'], 'rules': [{'limiter': %s}, {'key': 'ip', 'cost': 1, 'limiter': %s}, {'match': {'tier': 'pro'}, 'key': 'global', 'limiter': %s}]}"
                        .formatted(
                                "{'type': 'leaky-bucket', 'capacity': 6, 'rate': '4/s'}",
                                Lab.window("fixed-window", 150, "20s"),
                                Lab.bucket(9, "8/2s"));
        Scenario scenario = Lab.scenario("'duration': '1m'", traffic, policy);
        List<Lab.Decision> served = Lab.decisions(scenario).stream()
                .filter(each -> !each.refused() && !each.client().equals("monitor"))
                .toList();
        assertThat(Lab.summary(scenario).rules())
                .extracting(rule -> rule.peak().orElseThrow().peak())
                .containsExactly(
                        // The buckets take 1.5 and 2.25 s to refill, which their periods round up to 2 and 4.
                        peak(served, 2, Lab.Decision::client, Lab.Decision::cost),
                        peak(
                                served,
                                20,
                                each -> each.client().startsWith("office") ? "office" : each.client(),
                                each -> 1),
                        peak(
                                served.stream()
                                        .filter(each -> each.client().startsWith("pro"))
                                        .toList(),
                                4,
                                each -> "",
                                Lab.Decision::cost));
    }

    private static long peak(
            List<Lab.Decision> served,
            int seconds,
            Function<Lab.Decision, String> key,
            ToIntFunction<Lab.Decision> amount) {
        ToLongFunction<Lab.Decision> nanos = each -> each.timeNanos() + each.verdict();
        return served.stream()
                .mapToLong(first -> served.stream()
                        .filter(other -> key.apply(other).equals(key.apply(first)))
                        .filter(other -> nanos.applyAsLong(other) >= nanos.applyAsLong(first)
                                && nanos.applyAsLong(other) < nanos.applyAsLong(first) + seconds * Durations.SECOND)
                        .mapToInt(amount)
                        .sum())
                .max()
                .orElseThrow();
    }

    @Test
    void aLanesHeadlineLineAndLimitAreOfOneNamedRuleAndKey() {
        String policy = "{'rules': [{'name': 'burst', 'limiter': %s}, {'name': 'minute', 'key': 'ip', 'limiter': %s}]}"
                .formatted(Lab.window("fixed-window", 100, "10s"), Lab.window("sliding-log", 30, "1m"));
        Scenario scenario = Lab.scenario(
                "'duration': '2m'",
                "{'clients': 2, 'addresses': '192.0.2.7', 'pattern': {'type': 'constant', 'rate': '1/s'}}",
                policy);
        Lane lane =
                Lane.all(scenario, Lab.traffic(scenario), 600, Progress.NONE).get(0);
        assertThat(lane.ruleAndKey().map(Message::text)).contains("minute · 192.0.2.7");
        assertThat(lane.fullest().reference().spanNanos()).isEqualTo(Durations.MINUTE);
        assertThat(lane.fullest().reference().limit()).contains(30L);
        assertThat(lane.peak()).isEqualTo(30);
    }

    @Test
    void whatWasNotMeasuredIsNeverMet() {
        Shell run = FaultInputs.run("run unmeasured.json");
        assertThat(run.status()).isEqualTo(1);
        assertThat(run.out()).contains("not measured").doesNotContain(" met");
        assertThat(run.err()).contains("no source that is marked abusive", "there is no backend");
    }

    @Test
    void theComparisonRanksByHowWellTheLimitHeld() {
        List<Map<String, String>> rows =
                CsvReader.builder()
                        .ofNamedCsvRecord(
                                Shell.run("compare", "all-algorithms", "--csv").out())
                        .stream()
                        .map(NamedCsvRecord::getFieldsAsMap)
                        .toList();
        ToDoubleBiFunction<String, String> figure = (policy, column) -> Double.parseDouble(rows.stream()
                .filter(row -> row.get("policy").equals(policy))
                .findFirst()
                .orElseThrow()
                .get(column + " (%)"));
        assertThat(Stream.of("Fixed window", "Token bucket", "Sliding counter", "Sliding log")
                        .map(name -> figure.applyAsDouble(name, "accuracy")))
                .isSorted()
                .doesNotHaveDuplicates()
                .startsWith(50.0)
                .endsWith(100.0);
        assertThat(figure.applyAsDouble("Fixed window", "smoothness"))
                .isLessThanOrEqualTo(figure.applyAsDouble("Sliding log", "smoothness"));
    }

    @Test
    void wholeSecondsGiveARangeThatHoldsTheTruth() throws IOException {
        assertThat(FaultInputs.run("run nginx-15.json --log pages.log").out()).contains("0.4% to 73.5%");
        JsonNode policy = FaultInputs.firstPolicy("run nginx-15.json --log pages.log");
        assertThat(FaultInputs.firstPolicy("run nginx-15.json --log pages-true.csv")
                        .get("rejected")
                        .asInt())
                .isBetween(
                        policy.get("rejected").asInt(),
                        policy.at("/atOnce/rejected").asInt());
        assertThat(FaultInputs.run("clients nginx-15.json --log pages.log").out())
                .containsPattern("\\d to \\d");

        String expecting = Files.readString(FaultInputs.FOLDER.resolve("nginx-15.json"))
                .replaceFirst("\\{", "{\"expect\": [{\"metric\": \"lost\", \"is\": \"under 1%\"}],");
        Path file = Files.writeString(folder.resolve("expecting.json"), expecting);
        assertThat(FaultInputs.run("run --log pages.log", file).status()).isEqualTo(1);
        assertThat(FaultInputs.run("run --log pages.log --whole-seconds spread", file)
                        .status())
                .isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "clients noisy-neighbour",
                "clients access-log",
                "compare all-algorithms",
                "diff access-log",
                "worst-case hundred-a-minute --span 1h"
            })
    void aCsvHasPlainNumbers(String command) {
        Shell run = FaultInputs.run(command + " --csv");
        assertThat(run.out().lines().skip(1))
                .isNotEmpty()
                .noneMatch(row -> row.matches(".*(\\d,\\d{3}\"|\\d(%|×| (ms|s|min|k?B))\"?(,|$)|–).*"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOrderOfTheRulesChangesNoRulesFigure(boolean swapped) {
        String minute = Lab.window("fixed-window", 1000, "1m");
        String second = Lab.window("fixed-window", 10, "1s");
        Scenario scenario = Lab.scenario(
                "",
                "{'pattern': {'type': 'bursts', 'at': ['900ms', '1s'], 'size': 10}}",
                swapped ? Lab.policy(second, minute) : Lab.policy(minute, second));
        assertThat(Lab.summary(scenario).overshoot()).contains(2.0);
    }

    @Test
    void aLogWithoutSecondsIsSpreadOverItsMinutes() throws IOException {
        Path log =
                Files.writeString(folder.resolve("minutes.csv"), "time,client\n" + "14.03.2026 15:04,a\n".repeat(30));
        assertThat(FaultInputs.run("run by-client.json --log", log).out()).contains("0 to 25");
    }
}
