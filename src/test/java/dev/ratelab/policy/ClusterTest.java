package dev.ratelab.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.Balancer;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest {
    /** Every client sends far more than a node's limit of 20, which is never refilled. */
    private static Scenario flood(int clients, String cluster) {
        return Lab.scenario(
                "",
                "{'clients': %d, 'pattern': {'type': 'bursts', 'at': ['0s'], 'size': %d}}"
                        .formatted(clients, clients * 400),
                "{'cluster': {'nodes': 4, %s}, 'rules': [{'limiter': %s}]}".formatted(cluster, Lab.bucket(20, "20/m")));
    }

    @ParameterizedTest
    @CsvSource({
        "round-robin,local,false,80",
        "random,local,false,80",
        "sticky,local,false,20",
        "round-robin,local,true,20",
        "sticky,local,true,5",
        "random,shared,false,20",
        "random,shared,true,20"
    })
    void whatOneClientGets(String balance, String store, boolean divide, long served) {
        Summary summary =
                Lab.summary(flood(3, "'balance': '%s', 'store': '%s', 'divide': %s".formatted(balance, store, divide)));
        assertThat(summary.allowed()).isEqualTo(3 * served);
        assertThat(summary.peak()).isEqualTo(served);
    }

    @Test
    void roundRobinTakesTurnsOverAllRequestsAndNotPerClient() {
        // Four clients that take turns each land on one node for ever.
        assertThat(Lab.summary(flood(4, "'balance': 'round-robin'")).peak()).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"random", "sticky"})
    void nodesShareManyClientsEvenly(String balance) {
        Balancer balancer = new Balancer(
                flood(4000, "'balance': '" + balance + "'").policies().get(0), 1);
        int[] routed = new int[4];
        Attempt attempt = new Attempt();
        for (attempt.client = 0; attempt.client < 4000; attempt.client++) {
            balancer.route(attempt);
            routed[attempt.node]++;
        }
        assertThat(Arrays.stream(routed)).allSatisfy(count -> assertThat(count).isCloseTo(1000, within(110)));
    }
}
