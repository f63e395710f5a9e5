package dev.ratelab.invariants;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Backend;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random scenarios with random changes to their rules and backend, held to what any change must keep. */
class RandomChangesTest {
    private static final int SCENARIOS = 600;
    private static final long FIRST_NANOS = 1250 * Durations.MILLISECOND;

    @TempDir
    Path folder;

    private List<Path> logs = List.of();

    @BeforeEach
    void writeLog() throws IOException {
        logs = List.of(Files.writeString(folder.resolve("log.csv"), RandomScenario.log(0)));
    }

    private Scenario random(int seed) {
        return Lab.parse(RandomScenario.json(seed, logs));
    }

    /** The scenario's first policy alone. Its first rule and its backend take the settings of other scenarios, and then their own again. */
    private Optional<Scenario> changed(Scenario scenario, int seed) {
        Policy policy = scenario.policies().get(0);
        List<Rule> rules = new ArrayList<>(policy.rules());
        Settings start = rules.get(0).settings();
        Settings other =
                random(seed + SCENARIOS).policies().get(0).rules().get(0).settings();
        rules.set(
                0,
                new Rule(Rule.CHANGES.withChange(
                        Rule.CHANGES.withChange(start, FIRST_NANOS, other), 2 * FIRST_NANOS, start)));
        Settings settings =
                scenario.withPolicies(List.of(policy.withRules(rules))).settings();
        if (settings.has(Scenario.BACKEND)) {
            Settings backend = settings.group(Scenario.BACKEND);
            settings = settings.with(
                    Scenario.BACKEND,
                    Backend.CHANGES.withChange(backend, FIRST_NANOS, backend.with(Backend.WORKERS, 1L + seed % 4)));
        }
        try {
            Policy.SECTION.checked(policy.withRules(rules).settings());
            return Optional.of(new Scenario(settings));
        } catch (InputException impossibleTogether) {
            return Optional.empty();
        }
    }

    @Test
    void aChangeAffectsNothingBeforeItAndEveryWayOfRunningAgrees() {
        int checked = 0;
        for (int seed = 0; seed < SCENARIOS; seed++) {
            Scenario plain = random(seed);
            Optional<Scenario> changed = changed(plain, seed);
            if (changed.isPresent()) {
                try {
                    check(plain, changed.get(), seed);
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(
                            "seed " + seed + ": "
                                    + ScenarioFile.write(changed.get()).replaceAll("\\s+", " "),
                            e);
                }
                checked++;
            }
        }
        assertThat(checked).isGreaterThan(SCENARIOS / 2);
    }

    private void check(Scenario plain, Scenario changed, int seed) {
        assertThat(ScenarioFile.parse(ScenarioFile.write(changed).getBytes(StandardCharsets.UTF_8), folder))
                .as("written and read")
                .isEqualTo(changed);
        RunSetup setup = Lab.setup(changed);
        Transcript run = Transcript.of(setup, changed.peakSpanNanos());
        assertThat(before(setup)).as("the verdicts before the change").isEqualTo(before(Lab.setup(plain)));
        assertThat(run.inOrderOfArrival().stream()
                        .map(Transcript.Attempt::ordinal)
                        .toList())
                .as("one verdict for each attempt")
                .isEqualTo(IntStream.range(0, (int) run.summary().offered())
                        .boxed()
                        .toList());
        assertThat(Lab.run(changed).lanes().get(0)).as("decided in blocks").isEqualTo(run.summary());
        assertThat(Transcript.withHandOver(setup, seed % (run.attempts().size() + 1)))
                .as("finished by a copy")
                .isEqualTo(run.attempts());
    }

    private static List<Long> before(RunSetup setup) {
        List<Long> verdicts = new ArrayList<>();
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                verdicts.add(verdict);
            }
        });
        simulation.runUntil(FIRST_NANOS - 1, Simulation.ALL, Progress.NONE);
        return verdicts;
    }
}
