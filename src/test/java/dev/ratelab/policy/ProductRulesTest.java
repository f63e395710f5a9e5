package dev.ratelab.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.testing.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rule and policy fields that real products' configs need. */
class ProductRulesTest {
    private static final String ONE = Lab.window("fixed-window", 1, "1m");

    @TempDir
    Path folder;

    /** A + or − for each row of "ip,method,path,cost", a second apart. */
    private String outcomes(String policy, String... rows) throws IOException {
        Path log = Files.writeString(
                folder.resolve("log.csv"),
                IntStream.range(0, rows.length)
                        .mapToObj(i -> i * 1000 + "," + rows[i] + "\n")
                        .collect(Collectors.joining("", "offset_ms,ip,method,path,cost\n", "")));
        return Lab.decisions(Lab.scenario("", "", policy).onLog(log)).stream()
                .map(decision -> decision.refused() ? "-" : "+")
                .collect(Collectors.joining());
    }

    @Test
    void theFirstExceptionThatFitsDecides() throws IOException {
        String policy = """
                {'rules': [{'key': 'global', 'limiter': %s, 'except': [
                  {'path': '/api/keys', 'keep': true}, {'path': '/api/*', 'ip': '10.0.0.0/8'}]}]}""".formatted(ONE);
        assertThat(outcomes(
                        policy,
                        "10.0.0.1,GET,/,1",
                        "10.0.0.1,GET,/api/a,1",
                        "11.0.0.1,GET,/api/a,1",
                        "10.0.0.1,GET,/api/keys,1"))
                .isEqualTo("++--");
    }

    @Test
    void aLoosePathIsMatchedAndKeyedWithoutCaseOrTrailingSlashes() throws IOException {
        String policy =
                "{'rules': [{'key': ['method', 'path'], 'match': {'path': '/Login', 'loosePath': true}, 'limiter': %s}]}";
        assertThat(outcomes(
                        policy.formatted(ONE), "a,GET,/login,1", "a,GET,/LOGIN/,1", "a,POST,/login,1", "a,GET,/x,1"))
                .isEqualTo("+-++");
    }

    @Test
    void aRuleCostReplacesTheRequests() throws IOException {
        String policy = "{'rules': [{'cost': 2, 'limiter': %s}]}".formatted(Lab.window("fixed-window", 4, "1m"));
        assertThat(outcomes(policy, "a,GET,/,9", "a,GET,/,1", "a,GET,/,1")).isEqualTo("++-");
    }

    @ParameterizedTest
    @CsvSource({"together, +-+", "in-order, +--"})
    void inOrderKeepsWhatEarlierRulesCharged(String charge, String expected) throws IOException {
        String policy = "{'charge': '%s', 'rules': [{'limiter': %s}, {'match': {'path': '/a'}, 'limiter': %s}]}"
                .formatted(charge, Lab.window("fixed-window", 2, "1m"), ONE);
        assertThat(outcomes(policy, "a,GET,/a,1", "a,GET,/a,1", "a,GET,/b,1")).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"together, +--", "in-order, +-+"})
    void inOrderSparesLaterRules(String charge, String expected) throws IOException {
        String policy = "{'charge': '%s', 'rules': [{'match': {'path': '/a'}, 'limiter': %s}, {'limiter': %s}]}"
                .formatted(charge, ONE, Lab.window("fixed-window", 2, "1m", "'countRejected': true"));
        assertThat(outcomes(policy, "a,GET,/a,1", "a,GET,/a,1", "a,GET,/b,1")).isEqualTo(expected);
    }
}
