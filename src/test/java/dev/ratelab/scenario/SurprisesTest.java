package dev.ratelab.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The presets that correct a common belief show the figures that the contract, or real nginx, gives for it. */
class SurprisesTest {
    private static List<RunSetup> setups(String id) {
        Scenario scenario = Presets.load(id);
        Traffic traffic = Lab.traffic(scenario);
        return scenario.policies().stream()
                .map(policy -> RunSetup.of(scenario, traffic, policy))
                .toList();
    }

    /** Each policy's account of the requests that come at one time. */
    private static List<List<Explanation>> at(String id, String time) {
        return setups(id).stream()
                .map(setup -> Lab.decisions(new Simulation(setup)).stream()
                        .filter(decision -> decision.timeNanos() == Durations.parse(time))
                        .map(decision -> Explainer.ofRequest(Checkpoints.none(setup), decision.id(), 0, Progress.NONE)
                                .orElseThrow())
                        .toList())
                .toList();
    }

    private static List<Explanation> firstAt(String id, String time) {
        return at(id, time).stream().map(all -> all.get(0)).toList();
    }

    @ParameterizedTest
    @CsvSource({
        "hundred-a-minute, 200 100 102 103",
        "first-minute, 199 100",
        "bucket-of-three, 5 3",
        "counting-rejections, 10 60",
        "five-servers, 109 545 109",
        "address-prefix, 5 1"
    })
    void eachPolicyPasses(String id, String expected) {
        assertThat(Lab.run(Presets.load(id)).lanes())
                .extracting(lane -> Long.toString(lane.allowed()))
                .containsExactly(expected.split(" ", -1));
    }

    @Test
    void theBucketOfThreeFirstRefusesAtFiftySeconds() {
        assertThat(Lab.decisions(Presets.load("bucket-of-three")))
                .filteredOn(Lab.Decision::refused)
                .extracting(Lab.Decision::seconds)
                .containsExactly(50.0);
    }

    @Test
    void countedRejectionsLetTenPassAndThenNone() {
        assertThat(Lab.decisions(Presets.load("counting-rejections")))
                .hasSize(120)
                .allMatch(decision -> decision.refused() == (decision.id() >= 10));
    }

    @Test
    void theCounterEstimatesTheSameWhereverTheRequestsFell() {
        List<List<Explanation>> lanes = at("counter-estimate", "75s");
        assertThat(lanes.get(0))
                .hasSize(2)
                .allSatisfy(counter -> assertThat(counter.rules().get(0).steps())
                        .extracting(step -> step.amount().english())
                        .startsWith("42", "31.5", "18", "49.5"));
        assertThat(lanes.get(1)).extracting(Explanation::outcome).containsExactly(Outcome.ALLOWED, Outcome.REJECTED);
    }

    @Test
    void approximateWindowsStillPassTwiceTheLimitButLater() {
        assertThat(Lab.run(Presets.load("still-twice")).lanes())
                .extracting(Summary::peak)
                .containsExactly(20L, 20L, 20L, 10L);
        List<Double> lastPassed = setups("still-twice").stream()
                .map(setup -> Lab.decisions(new Simulation(setup)).stream()
                        .filter(decision -> !decision.refused())
                        .mapToDouble(Lab.Decision::seconds)
                        .max()
                        .orElseThrow())
                .toList();
        assertThat(lastPassed.subList(1, 3)).allMatch(seconds -> seconds > lastPassed.get(0));
    }

    @Test
    void roomOpensBeforeTheWindowEndsAndAWaitRoundedDownIsRefused() {
        assertThat(firstAt("true-wait", "67.5s")).hasSize(3).allSatisfy(refused -> {
            assertThat(refused.waitNanos() / Durations.MILLISECOND).isEqualTo(2500);
            assertThat(refused.responseLines().stream().map(Message::english)).contains("Retry-After: 3");
        });
        assertThat(firstAt("true-wait", "69.5s"))
                .extracting(Explanation::outcome)
                .containsOnly(Outcome.REJECTED);
        assertThat(firstAt("true-wait", "70.5s"))
                .extracting(Explanation::outcome)
                .containsOnly(Outcome.ALLOWED);
    }

    @Test
    void eachStyleOfHeaderTellsTheSameLimit() {
        List<Explanation> styles = firstAt("header-styles", "30s");
        assertThat(styles.get(0).responseLines().stream().map(Message::english))
                .contains(
                        "X-RateLimit-Limit: 100",
                        "X-RateLimit-Remaining: 50",
                        "X-RateLimit-Reset: " + (Traffic.DEFAULT_START.getEpochSecond() + 60));
        assertThat(styles.get(1).responseLines().stream().map(Message::english))
                .contains(
                        "RateLimit-Limit: 100",
                        "RateLimit-Remaining: 50",
                        "RateLimit-Reset: 30",
                        "RateLimit-Policy: 100;w=60");
        assertThat(styles.get(2).responseLines().stream().map(Message::english))
                .contains("RateLimit: limit=100, remaining=50, reset=30", "RateLimit-Policy: 100;w=60");
        assertThat(styles.get(3).responseLines().stream().map(Message::english))
                .contains("RateLimit: \"default\";r=50;t=30", "RateLimit-Policy: \"default\";q=100;w=60");
    }

    @Test
    void nginxRefusesOnlyTheRequestsThatShareAMillisecond() {
        assertThat(Lab.decisions(Presets.load("nginx-same-millisecond")))
                .filteredOn(Lab.Decision::refused)
                .hasSize(385)
                .allMatch(decision -> decision.seconds() == 2);
    }

    @Test
    void nginxRoundsTenAMinuteDownToOnePer6025Milliseconds() {
        assertThat(firstAt("nginx-rounding", "6s").get(0).waitNanos()).isEqualTo(25 * Durations.MILLISECOND);
    }

    @Test
    void guavaPassesTheHugeRequestAndShutsOutOthersForAThousandSeconds() {
        assertThat(Lab.decisions(Presets.load("guava-next-caller-pays")))
                .anyMatch(decision -> decision.cost() == 5000 && decision.verdict() == 0)
                .allMatch(decision -> decision.refused() == (decision.seconds() > 60 && decision.seconds() < 1060));
    }
}
