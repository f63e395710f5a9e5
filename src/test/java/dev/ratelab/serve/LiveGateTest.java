package dev.ratelab.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.model.Address;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Web;
import dev.ratelab.traffic.RequestStream;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The gate for unknown traffic against the simulator, on time that the test gives. */
class LiveGateTest {
    static Stream<Path> cases() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/test/resources/cases"))) {
            return files.filter(file -> file.toString().endsWith(".json")).sorted().toList().stream();
        }
    }

    static LiveRequest visitor(Traffic traffic, RequestBlock block, int row) {
        Origin origin = traffic.origin(block.caller[row]);
        Address address = origin instanceof Address real ? real : Address.v4(Integer.toUnsignedLong(origin.hashCode()));
        return new LiveRequest(
                traffic.clientName(block.client[row]),
                address,
                address.toString(),
                traffic.tier(block.caller[row]),
                traffic.calls().get(block.call[row]),
                block.cost[row]);
    }

    private static LiveRequest visitor(String client) {
        return new LiveRequest(client, Address.v4(1), "0.0.0.1", "", Operation.DEFAULT, 1);
    }

    private static void assertDecidesAsSimulated(Scenario scenario, ServeOptions options) {
        Traffic traffic = Lab.traffic(scenario);
        LiveGate gate = new LiveGate(
                scenario.policies().get(0),
                options,
                traffic.startEpochNanos(),
                traffic.recipe().seed());
        List<Long> verdicts = new ArrayList<>();
        RequestStream stream = traffic.stream();
        RequestBlock block = new RequestBlock(256);
        for (stream.fill(block); block.size > 0; stream.fill(block)) {
            for (int row = 0; row < block.size; row++) {
                assertThat(gate.offer(
                                visitor(traffic, block, row),
                                block.timeNanos[row],
                                (by, visit, verdict, nanos) -> verdicts.add(verdict)))
                        .isTrue();
            }
        }
        gate.advanceTo(InputLimits.SIMULATED_NANOS);
        assertThat(verdicts)
                .isNotEmpty()
                .isEqualTo(Lab.decisions(scenario).stream()
                        .map(Lab.Decision::verdict)
                        .toList());
    }

    /** A live route takes one time and always succeeds, so cases that vary those are left to the next test. */
    static Stream<Path> rateCases() throws IOException {
        return cases().filter(file -> ScenarioFile.read(file).policies().get(0).rules().stream()
                .noneMatch(rule -> rule.lendsPermits() || rule.refund() != Rule.Refund.NONE));
    }

    @ParameterizedTest
    @MethodSource("rateCases")
    void decidesTheRecordedCasesAsTheSimulatorDoes(Path file) {
        assertDecidesAsSimulated(ScenarioFile.read(file), ServeOptions.USUAL);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'rules': [{'key': 'global', 'limiter': {'type': 'concurrency', 'limit': 3, 'queue': 4, 'order': 'newest'}}, {'limiter': {'type': 'leaky-bucket', 'capacity': 4, 'rate': '6/s'}}]}",
                "{'rules': [{'refund': 'successful', 'limiter': {'type': 'fixed-window', 'limit': 2, 'window': '1s'}}]}",
                "{'cluster': {'nodes': 3, 'balance': 'random'}, 'rules': [{'except': [{'client': '*1', 'keep': true}, {'client': '*'}], 'limiter': {'type': 'gcra', 'burst': 2, 'rate': '1/s'}}]}"
            })
    void queuesRefundsAndNodesFollowTheSimulator(String policy) {
        assertDecidesAsSimulated(
                Lab.scenario(
                        "'duration': '20s'", "{'clients': 6, 'pattern': {'type': 'poisson', 'rate': '50/s'}}", policy),
                ServeOptions.USUAL.with(ServeOptions.WORK, "100ms"));
    }

    static Stream<String> types() {
        return Algorithms.ALL.stream().map(Algorithm::type);
    }

    /** One client floods while a stream of new keys presses on a table of eight. */
    @ParameterizedTest
    @MethodSource("types")
    void endlessNewKeysStayBoundedAndWinTheOldOneNothing(String type) {
        Algorithm algorithm = Algorithms.ALL.stream()
                .filter(each -> each.type().equals(type))
                .findFirst()
                .orElseThrow();
        Policy policy = Policy.of("p", List.of(Rule.of(Spec.starter(algorithm))));
        ServeOptions options = ServeOptions.USUAL.with(ServeOptions.WORK, "3s");
        LiveGate pressed = new LiveGate(policy, options.with(ServeOptions.MAX_KEYS, "8"), 0, 1);
        LiveGate alone = new LiveGate(policy, options, 0, 1);
        long[] served = new long[2];
        int newcomers = 0;
        for (int i = 0; i < 6000; i++) {
            long nanos = i * 50L * Durations.MILLISECOND;
            pressed.offer(visitor("flood"), nanos, (by, visit, verdict, at) -> served[0] += verdict >= 0 ? 1 : 0);
            alone.offer(visitor("flood"), nanos, (by, visit, verdict, at) -> served[1] += verdict >= 0 ? 1 : 0);
            newcomers += pressed.offer(
                            visitor("new " + i),
                            nanos,
                            (by, visit, verdict, at) -> assertThat(verdict)
                                    .as("a new key inherits nothing")
                                    .isZero())
                    ? 1
                    : 0;
            assertThat(pressed.keys()).isLessThanOrEqualTo(8);
        }
        assertThat(served[0]).isPositive().isLessThanOrEqualTo(served[1]);
        assertThat(newcomers).as("places were reused").isGreaterThan(50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"'update': 'read-write'", "'update': 'incr-decr'", "'skew': '1s'", "'latency': '1ms'"})
    void anEditOfTheStoreKeepsWhatWasSpent(String fault) {
        String policy = "{'cluster': {'nodes': 2, 'store': 'shared', 'faults': {%s}}, 'rules': [{'limiter': "
                + Lab.window("fixed-window", 2, "1h") + "}]}";
        List<Boolean> refused = new ArrayList<>();
        LiveGate.Listener note = (by, visit, verdict, at) -> refused.add(verdict < 0);
        LiveGate before =
                new LiveGate(Web.policies(policy.formatted("")).policies().get(0), ServeOptions.USUAL, 0, 1);
        before.offer(visitor("a"), 0, note);
        LiveGate after = before.changedTo(
                Web.policies(policy.formatted(fault)).policies().get(0), 1);
        after.offer(visitor("a"), 2, note);
        after.offer(visitor("a"), 3, note);
        assertThat(refused).containsExactly(false, false, true);
    }

    @Test
    void aBucketThatStartsAboveItsCapacityIsNeverForgotten() {
        Policy policy = Web.policies(
                        Lab.policy("{'type': 'token-bucket', 'capacity': 1, 'refill': '1/s', 'initial': 5}"))
                .policies()
                .get(0);
        LiveGate gate = new LiveGate(policy, ServeOptions.USUAL.with(ServeOptions.MAX_KEYS, "1"), 0, 1);
        assertThat(gate.offer(visitor("a"), 0, (by, visit, verdict, at) -> {})).isTrue();
        assertThat(gate.offer(visitor("b"), Durations.DAY, (by, visit, verdict, at) -> {}))
                .isFalse();
    }
}
