package dev.ratelab.invariants;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.log.Logs;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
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
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An endless run that is edited as it goes decides as a whole run of the scenario that records those edits. */
class EndlessRunTest {
    private static final int SCENARIOS = 400;
    private static final long STEP_NANOS = 750 * Durations.MILLISECOND;

    @TempDir
    Path folder;

    private List<Path> logs = List.of();

    private Scenario random(long seed) {
        Scenario scenario = Lab.parse(RandomScenario.json(seed, logs));
        return scenario.withPolicies(scenario.policies().subList(0, 1));
    }

    /** From this instant on, the first rule, the first source or the backend is like that of another scenario. */
    private static Scenario edited(Scenario scenario, Scenario other, long atNanos, int kind) {
        SettingsPath rule = Scenario.ROOT.item(Scenario.POLICIES, 0).item(Policy.RULES, 0);
        SettingsPath path = List.of(
                        rule, Scenario.ROOT.item(Scenario.TRAFFIC, 0), Scenario.ROOT.group(Scenario.BACKEND))
                .get(kind);
        Part.Changes changes =
                List.of(Rule.CHANGES, Source.CHANGES, Backend.CHANGES).get(kind);
        try {
            Scenario next = path.in(scenario.settings()).equals(Settings.NONE)
                    ? scenario
                    : scenario.change(path, own -> changes.withChange(own, atNanos, path.in(other.settings())));
            Lab.setup(next);
            return next;
        } catch (InputException impossibleTogether) {
            return scenario;
        }
    }

    private static Observer listInto(List<String> verdicts, Traffic traffic) {
        return new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                verdicts.add(attempt.timeNanos + " " + traffic.clientName(attempt.client) + " " + attempt.cost + ": "
                        + verdict);
            }
        };
    }

    @Test
    void editsMadeOnTheWayDecideAsChangesKnownFromTheStart() throws IOException {
        logs = List.of(Files.writeString(folder.resolve("log.csv"), RandomScenario.log(1)));
        int changes = 0;
        for (int seed = 0; seed < SCENARIOS; seed++) {
            Scenario scenario = random(seed);
            RunSetup setup = RunSetup.of(
                    scenario,
                    Traffic.endless(scenario.recipe(), new Logs()),
                    scenario.policies().get(0));
            Simulation live = new Simulation(setup);
            List<String> seen = new ArrayList<>();
            for (int step = 1; step <= 4; step++) {
                live.observe(listInto(seen, setup.traffic()));
                live.runUntil(step * STEP_NANOS - 1, Simulation.ALL, Progress.NONE);
                Scenario next =
                        edited(scenario, random(SCENARIOS + 4L * seed + step), step * STEP_NANOS, (seed + step) % 3);
                changes += next.equals(scenario) ? 0 : 1;
                scenario = next;
                setup = setup.edited(
                        setup.traffic().edited(scenario.recipe().sources()),
                        scenario.policies().get(0),
                        scenario.settings().find(Scenario.BACKEND));
                Simulation continued = new Simulation(setup);
                continued.copyFrom(live);
                live = continued;
            }
            RunSetup saved = Lab.setup(scenario);
            Simulation whole = new Simulation(saved);
            List<String> replayed = new ArrayList<>();
            whole.observe(listInto(replayed, saved.traffic()));
            whole.runUntil(4 * STEP_NANOS - 1, Simulation.ALL, Progress.NONE);
            assertThat(seen)
                    .as("seed %d: %s", seed, ScenarioFile.write(scenario).replaceAll("\\s+", " "))
                    .isEqualTo(replayed);
        }
        assertThat(changes).isGreaterThan(SCENARIOS);
    }
}
