package dev.ratelab.limiter.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.scenario.Presets;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.Web;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault on traffic small enough to follow by hand. */
class StoreFaultsTest {
    private static final String FIVE = Lab.window("fixed-window", 5, "10s");

    private static String policy(String faults, String limiter) {
        return "{'cluster': {'nodes': 2, 'store': 'shared', 'faults': {%s}}, 'rules': [{'limiter': %s}]}"
                .formatted(faults, limiter);
    }

    private static String bursts(int size, String... at) {
        return "{'client': 'a', 'pattern': {'type': 'bursts', 'size': %d, 'at': ['%s']}}"
                .formatted(size, String.join("', '", at));
    }

    /** A letter a request: x if it was refused. */
    private static String outcomes(String traffic, String faults, String limiter) {
        return Lab.decisions(Lab.scenario("", traffic, policy(faults, limiter))).stream()
                .map(decision -> decision.refused() ? "x" : "o")
                .collect(Collectors.joining());
    }

    @Test
    void anAtomicScriptOnlyAddsItsRoundTrip() {
        assertThat(Lab.decisions(Lab.scenario("", bursts(6, "1s"), policy("'latency': '3ms'", FIVE))))
                .extracting(Lab.Decision::verdict)
                .containsExactly(3_000_000L, 3_000_000L, 3_000_000L, 3_000_000L, 3_000_000L, Outcome.REFUSED);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type': 'fixed-window', 'limit': 2, 'window': '10s'}",
                "{'type': 'token-bucket', 'capacity': 2, 'refill': '1/h'}"
            })
    void requestsThatOverlapBetweenReadAndWriteCountAsOne(String two) {
        String traffic = bursts(3, "1s", "1.003s", "2s");
        assertThat(outcomes(traffic, "'update': 'read-write', 'latency': '3ms'", two))
                .isEqualTo("ooooooxxx");
        assertThat(outcomes(traffic, "'update': 'read-write'", two)).isEqualTo("ooxxxxxxx");
    }

    @Test
    void aDecrThatIsLateOrLostKeepsOthersOut() {
        String traffic =
                bursts(1, "1s").replace("'client'", "'cost': 6, 'client'") + "," + bursts(1, "1.001s", "2s", "11s");
        assertThat(outcomes(traffic, "'update': 'incr-decr'", FIVE)).isEqualTo("xooo");
        assertThat(outcomes(traffic, "'update': 'incr-decr', 'latency': '3ms'", FIVE))
                .isEqualTo("xxoo");
        assertThat(outcomes(traffic, "'update': 'incr-decr', 'crashes': '100%'", FIVE))
                .isEqualTo("xxxo");
    }

    @Test
    void aCrashedNodeNeverReturnsItsPermit() {
        String traffic = bursts(1, "1s", "2s", "3s", "1h");
        String permits = "{'type': 'concurrency', 'limit': 2}";
        assertThat(outcomes(traffic, "'update': 'incr-decr'", permits)).isEqualTo("oooo");
        assertThat(outcomes(traffic, "'update': 'incr-decr', 'crashes': '100%'", permits))
                .isEqualTo("ooxx");
    }

    @Test
    void aLostExpireLocksTheClientOutForGood() {
        String traffic = bursts(1, "0s", "1m", "2m", "100d");
        String two = Lab.window("fixed-window", 2, "10s", "'anchor': 'first-request'");
        assertThat(outcomes(traffic, "'update': 'incr-expire'", two)).isEqualTo("oooo");
        assertThat(outcomes(traffic, "'update': 'incr-expire', 'crashes': '100%'", two))
                .isEqualTo("ooxx");
        assertThat(outcomes(traffic, "'crashes': '100%'", two))
                .as("a script cannot be interrupted")
                .isEqualTo("oooo");
    }

    @Test
    void skewOpensTwoWindowsAtOnceAndMintsTokens() {
        String two = Lab.window("fixed-window", 2, "10s");
        assertThat(outcomes(bursts(6, "5s"), "'skew': '1s'", two)).isEqualTo("ooxxxx");
        assertThat(outcomes(bursts(6, "9.5s", "11s"), "'skew': '1s'", two)).isEqualTo("ooooxxxxxxxx");
        assertThat(outcomes(bursts(6, "5s"), "'skew': '1s'", Lab.bucket(1, "1/s")))
                .isEqualTo("ooxoxo");
    }

    @Test
    void anOutageRefusesOrPassesEverythingAndCountsNothing() {
        String traffic = bursts(2, "1s", "2s", "4s");
        String down = "'downFrom': '2s', 'downFor': '2s'";
        assertThat(outcomes(traffic, down, Lab.bucket(3, "1/h"))).isEqualTo("ooxxox");
        assertThat(outcomes(traffic, down + ", 'fail': 'open'", Lab.bucket(3, "1/h")))
                .isEqualTo("ooooox");
    }

    @ParameterizedTest
    @CsvSource({
        "store-outage, Fail closed, 160, the store is down",
        "store-lock-out, INCR, 89, never expires",
        "store-race, GET, 39, Writes still on their way",
        "store-leak, With crashes, 1199, Left behind by crashes"
    })
    void anExplanationNamesTheFault(String preset, String policy, int request, String words) {
        assertThat(Shell.run("explain", preset, "--request", request).out()).contains(policy, words);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"store-race", "store-latency", "store-leak", "store-lock-out", "store-skew", "store-outage"})
    void aCopyMadeMidRunGoesOnAsTheOriginalDoes(String preset) {
        Scenario scenario = Presets.load(preset);
        for (Policy policy : scenario.policies()) {
            Simulation original = new Simulation(RunSetup.of(scenario, Lab.traffic(scenario), policy));
            original.runUntil(Durations.NEVER, 13, Progress.NONE);
            assertThat(Lab.decisions(original.copy())).isNotEmpty().isEqualTo(Lab.decisions(original));
        }
    }

    private static List<Long> served(String preset) {
        return Lab.run(Presets.load(preset)).lanes().stream()
                .map(lane -> lane.allowed() + lane.delayed())
                .toList();
    }

    @Test
    void thePresetsShowWhatTheyClaim() {
        assertThat(served("store-race")).containsExactly(4 * 10L, 4 * 40L);
        assertThat(served("store-latency"))
                .as("at 20 ms apart, four requests fit in 70 ms")
                .containsExactly(30L, 30L, 30L, 120L);
        assertThat(served("store-outage").get(2))
                .isGreaterThan(served("store-outage").get(0) + 90);
        assertThat(served("store-skew").get(1))
                .as("10 saved, then 0.6 tokens every 0.2 s")
                .isBetween(125L, 130L);
        for (String preset : List.of("store-leak", "store-lock-out")) {
            Scenario scenario = Presets.load(preset);
            List<Policy> policies = scenario.policies();
            List<Lab.Decision> crashing =
                    Lab.decisions(scenario.withPolicies(policies.subList(policies.size() - 1, policies.size())));
            assertThat(Lab.decisions(scenario)).noneMatch(Lab.Decision::refused);
            assertThat(crashing.subList(crashing.size() / 2, crashing.size())).allMatch(Lab.Decision::refused);
        }
    }

    @Test
    void aFaultThatTheLimiterCannotHaveIsRefused() {
        assertThatThrownBy(() -> Web.policies(policy("'update': 'incr-expire'", FIVE)))
                .hasMessageContaining("first-request");
        assertThatThrownBy(() -> Web.policies(policy("'update': 'read-write'", Lab.window("sliding-log", 1, "1s"))))
                .hasMessageContaining("read-write needs");
        assertThatThrownBy(() -> Web.policies(policy("", FIVE).replace("shared", "local")))
                .hasMessageContaining("faults need store");
    }
}
