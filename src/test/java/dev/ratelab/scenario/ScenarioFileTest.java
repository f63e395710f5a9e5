package dev.ratelab.scenario;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.ratelab.io.Disk;
import dev.ratelab.io.Json;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Samples;
import dev.ratelab.testing.Shell;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.pattern.Daily;
import dev.ratelab.traffic.pattern.TrafficPatterns;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScenarioFileTest {
    private static final JsonSchema SCHEMA =
            JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012).getSchema(Schema.write());

    @TempDir
    Path folder;

    /** Every preset and sample, and every algorithm and pattern as a new card has it. */
    static Stream<Named<Scenario>> scenarios() {
        Scenario starters = Scenario.of(Algorithms.ALL.stream()
                        .map(each -> Policy.of(each.title().text(), List.of(Rule.of(Spec.starter(each)))))
                        .toList())
                .withSources(TrafficPatterns.ALL.stream()
                        .map(each -> Source.of(each, each.title().text()))
                        .toList());
        return Stream.of(
                        Presets.ids().stream().map(id -> Named.of(id, Presets.load(id))),
                        Samples.all().stream(),
                        Stream.of(Named.of("starters", starters)))
                .flatMap(each -> each);
    }

    private static JsonNode tree(String json) {
        return Json.parse(json.getBytes(StandardCharsets.UTF_8));
    }

    @ParameterizedTest
    @MethodSource("scenarios")
    void whatIsSavedFitsTheSchemaAndLoadsUnchanged(Scenario scenario) throws IOException {
        Path file = folder.resolve("saved.json");
        ScenarioFile.save(scenario, file);
        assertThat(SCHEMA.validate(tree(Files.readString(file)))).isEmpty();
        assertThat(ScenarioFile.read(file)).isEqualTo(scenario);
        for (Policy policy : scenario.policies()) {
            Disk.save(file, ScenarioFile.writePolicy(policy));
            assertThat(ScenarioFile.read(file).policies()).containsExactly(policy);
        }
    }

    @ParameterizedTest
    @MethodSource("dev.ratelab.scenario.Presets#ids")
    void presetsFitTheSchemaAsWritten(String id) throws IOException {
        assertThat(SCHEMA.validate(tree(Files.readString(Path.of("presets", id + ".json")))))
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{}",
                "{'policies': []}",
                "{'version': 2, 'policies': [{'rules': [{'limiter': {'type': 'concurrency', 'limit': 1}}]}]}",
                "{'policies': [{'rule': [], 'rules': [{'limiter': {'type': 'concurrency', 'limit': 1}}]}]}",
                "{'policies': [{'rules': [{'key': 'user', 'limiter': {'type': 'concurrency', 'limit': 1}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'bucket', 'limit': 1}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'concurrency', 'limit': 0}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'concurrency', 'limit': 1.5}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'fixed-window', 'limit': 1}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'fixed-window', 'limit': 1, 'window': 60}}]}]}",
                "{'policies': [{'rules': [{'limiter': {'type': 'gcra', 'burst': 1, 'rate': 'fast'}}]}]}"
            })
    void theSchemaAndTheReaderBothRefuse(String json) {
        assertThat(SCHEMA.validate(tree(json.replace('\'', '"')))).isNotEmpty();
        assertThatThrownBy(() -> Lab.parse(json)).isInstanceOf(InputException.class);
    }

    @Test
    void theCommittedSchemaAndReferenceAreCurrent() throws IOException {
        assertThat(Files.readString(Path.of("docs/scenario.schema.json"))
                        .equals(Shell.run("schema").out()))
                .as("run ./ratelab schema > docs/scenario.schema.json")
                .isTrue();
        assertThat(Files.readString(Path.of("docs/reference.md"))
                        .equals(Shell.run("schema", "--markdown").out()))
                .as("run ./ratelab schema --markdown > docs/reference.md")
                .isTrue();
    }

    @Test
    void aFileAsEditorsSaveItReadsAsACleanOneDoes() {
        String clean = Lab.json("'name': 'Café'", "", Lab.policy(Lab.bucket(1, "1/s")));
        String untidy = "\uFEFF// a note\r\n" + clean.replace("]}]}", "],},]}") + "\r\n";
        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE)) {
            assertThat(ScenarioFile.parse(untidy.getBytes(charset), folder)).isEqualTo(Lab.parse(clean));
        }
    }

    @Test
    void aLogIsSavedRelativeToTheScenario() throws IOException {
        Scenario scenario = Presets.load("boundary-burst").onLog(folder.resolve("logs/a.csv"));
        Path file = Files.createDirectory(folder.resolve("scenarios")).resolve("s.json");
        ScenarioFile.save(scenario, file);
        assertThat(Files.readString(file)).contains("\"../logs/a.csv\"");
        assertThat(ScenarioFile.read(file)).isEqualTo(scenario);
    }

    @Test
    void spacesAroundANameOrPatternAreDropped() {
        String source =
                "{'client': '%1$sann%1$s', 'tier': '%1$spro', 'pattern': {'type': 'bursts', 'at': '1s', 'size': 3}}";
        String policy =
                "{'rules': [{'match': {'client': 'ann%1$s', 'tier': 'pro%1$s', 'path': '/%1$s'}, 'limiter': %2$s}]}";
        assertThat(Lab.scenario("", source.formatted(" "), policy.formatted(" ", Lab.bucket(1, "1/s"))))
                .isEqualTo(Lab.scenario("", source.formatted(""), policy.formatted("", Lab.bucket(1, "1/s"))));
    }

    @Test
    void aDurationThatIsTooShortIsToldItsLeast() {
        assertThatThrownBy(() -> Daily.PERIOD.kind().parse("500us")).hasMessage("must be at least 1ms");
    }
}
