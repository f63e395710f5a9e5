package dev.ratelab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.testing.Lab;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Changes to rules and the backend during a run. The expected verdicts are worked out from the format's rules. */
class ChangesTest {
    private static final String BACKEND = "'backend': {'workers': %d, 'service': 'constant', 'time': '1s', %s}";
    private static final String UNLIMITED = Lab.policy(Lab.bucket(1000, "1000/s"));

    private static String bursts(int size, String at) {
        return "{'duration': '10s', 'pattern': {'type': 'bursts', 'at': [%s], 'size': %d}}".formatted(at, size);
    }

    private static String rule(String limiter, String changes) {
        return "{'rules': [{'limiter': %s, 'changes': [%s]}]}".formatted(limiter, changes);
    }

    /** Each request's wait in seconds, or -1 if it was rejected, in order of arrival. */
    private static List<Long> waits(String traffic, String policy) {
        return Lab.decisions(Lab.scenario("", traffic, policy)).stream()
                .sorted(Comparator.comparingInt(Lab.Decision::id))
                .map(each -> each.refused() ? -1 : each.verdict() / Durations.SECOND)
                .toList();
    }

    @Test
    void aChangeAppliesBeforeTheRequestsOfItsInstant() {
        assertThat(waits(
                        bursts(2, "'0s', '5s'"),
                        rule(Lab.window("fixed-window", 1, "1m"), "{'at': '5s', 'limiter': {'limit': 2}}")))
                .containsExactly(0L, -1L, 0L, -1L);
    }

    @Test
    void moreConcurrencyServesTheQueueAtOnce() {
        assertThat(waits(
                        bursts(4, "'0s'"),
                        rule(
                                "{'type': 'concurrency', 'limit': 1, 'queue': 3}",
                                "{'at': '2s', 'limiter': {'limit': 3}}")))
                .containsExactly(0L, 2L, 2L, 10L);
    }

    @Test
    void lessConcurrencyWaitsUntilEnoughPermitsAreBack() {
        assertThat(waits(
                        bursts(4, "'0s'"),
                        rule(
                                "{'type': 'concurrency', 'limit': 2, 'queue': 3}",
                                "{'at': '2s', 'limiter': {'limit': 1}}")))
                .containsExactly(0L, 0L, 10L, 20L);
    }

    @Test
    void thoseWhoWaitAskTheNewLimiterInOrder() {
        // The request in progress has spent one token of three, and the bucket gets the next one after 5 s.
        String toBucket = "{'at': '2s', 'limiter': {'type': '%s', %s}}";
        String limiter = "{'type': 'concurrency', 'limit': 1, 'queue': 3}";
        assertThat(waits(
                        bursts(4, "'0s'"),
                        rule(limiter, toBucket.formatted("token-bucket", "'capacity': 3, 'refill': '1/5s'"))))
                .containsExactly(0L, 2L, 2L, -1L);
        String queueing = "'tokenLimit': 3, 'tokensPerPeriod': 1, 'replenishmentPeriod': '5s', 'queueLimit': 1";
        assertThat(waits(bursts(4, "'0s'"), rule(limiter, toBucket.formatted("aspnet-token-bucket", queueing))))
                .containsExactly(0L, 2L, 2L, 7L);
    }

    @Test
    void aChangeAfterTheEndIsPointedOut() {
        Scenario scenario = Lab.scenario(
                "'duration': '10s'",
                bursts(1, "'1s'"),
                rule(Lab.bucket(1, "1/s"), "{'at': '1m', 'limiter': {'capacity': 2}}"));
        assertThat(Lab.run(scenario).notes())
                .map(Message::english)
                .anyMatch(note -> note.contains("changes at 1 min, after the traffic has ended"));
    }

    @Test
    void thoseWhoWaitAreRejectedWithoutRoomAndAdmittedWhenTheRuleIsNoLongerEnforced() {
        String limiter = "{'type': 'concurrency', 'limit': 1, 'queue': 1}";
        assertThat(waits(
                        bursts(2, "'0s'"),
                        rule(limiter, "{'at': '2s', 'limiter': {'type': 'sliding-log', 'window': '1s'}}")))
                .containsExactly(0L, -1L);
        assertThat(waits(bursts(2, "'0s'"), rule(limiter, "{'at': '2s', 'dryRun': true}")))
                .containsExactly(0L, 2L);
    }

    @Test
    void aRequestReturnsThePermitsThatItTookAndNotTheNewCost() {
        String policy =
                "{'rules': [{'cost': 3, 'limiter': {'type': 'concurrency', 'limit': 3}, 'changes': [{'at': '1s', 'cost': 1}]}]}";
        assertThat(waits(bursts(3, "'0s', '20s'"), policy)).containsExactly(0L, -1L, -1L, 0L, 0L, 0L);
    }

    @Test
    void aKeyKeepsItsCountWhileTheRuleMatchesOtherRequests() {
        String policy =
                "{'rules': [{'key': 'ip', 'limiter': %s, 'changes': [{'at': '1s', 'match': {'path': '/other'}}, {'at': '3s', 'match': null}]}]}"
                        .formatted(Lab.window("fixed-window", 1, "1m"));
        assertThat(waits(bursts(1, "'0s', '2s', '4s'"), policy)).containsExactly(0L, 0L, -1L);
    }

    @Test
    void anotherKeyStartsItsOwnCounts() {
        String traffic = "{'clients': 2, 'pattern': {'type': 'bursts', 'at': ['0s', '2s', '4s'], 'size': 2}}";
        assertThat(waits(
                        traffic,
                        rule(
                                Lab.window("fixed-window", 1, "1m"),
                                "{'at': '1s', 'key': 'global'}, {'at': '3s', 'key': 'client'}")))
                .containsExactly(0L, 0L, 0L, -1L, -1L, -1L);
    }

    @Test
    void aChangeAfterTheEndDoesNotProlongTheRun() {
        Simulation simulation = new Simulation(Lab.setup(Lab.scenario(
                "", bursts(1, "'1s'"), rule(Lab.bucket(1, "1/s"), "{'at': '1d', 'limiter': {'capacity': 2}}"))));
        simulation.run(Progress.NONE);
        assertThat(simulation.finished()).isTrue();
        assertThat(simulation.nowNanos()).isEqualTo(Durations.SECOND);
    }

    /** Each reply to six requests that arrive together, with its time in milliseconds. */
    private static List<String> replies(int workers, String fields) {
        Simulation simulation = new Simulation(
                Lab.setup(Lab.scenario(BACKEND.formatted(workers, fields), bursts(6, "'0s'"), UNLIMITED)));
        List<String> replies = new ArrayList<>();
        simulation.observe(new Observer() {
            @Override
            public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
                replies.add((reply == Reply.SERVED ? "" : reply + " ") + nowNanos / Durations.MILLISECOND);
            }
        });
        simulation.run(Progress.NONE);
        return replies;
    }

    @Test
    void addedWorkersTakeWaitingRequestsAtOnce() {
        assertThat(replies(1, "'changes': [{'at': '500ms', 'workers': 3}]"))
                .containsExactly("1000", "1500", "1500", "2000", "2500", "2500");
    }

    @Test
    void workersThatAreTakenAwayFinishTheirRequestFirst() {
        assertThat(replies(3, "'changes': [{'at': '500ms', 'workers': 1}]"))
                .containsExactly("1000", "1000", "1000", "2000", "3000", "4000");
        assertThat(replies(3, "'changes': [{'at': '200ms', 'workers': 1}, {'at': '500ms', 'workers': 3}]"))
                .containsExactly("1000", "1000", "1000", "2000", "2000", "2000");
    }

    @Test
    void aSlowerBackendSlowsTheWaitingRequestsPastTheirTimeout() {
        assertThat(replies(3, "'timeout': '2500ms', 'changes': [{'at': '500ms', 'time': '2s'}]"))
                .containsExactly("1000", "1000", "1000", "TIMED_OUT 2500", "TIMED_OUT 2500", "TIMED_OUT 2500");
    }
}
