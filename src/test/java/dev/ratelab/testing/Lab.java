package dev.ratelab.testing;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.Focus;
import dev.ratelab.log.Logs;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Short ways to write and run a scenario. JSON is written with single quotes, which need no escaping in Java. */
public final class Lab {
    /** One attempt's verdict, as {@link Outcome} describes it. */
    public record Decision(int id, int attempt, long timeNanos, String client, int cost, long verdict) {
        public boolean refused() {
            return verdict < 0;
        }

        public double seconds() {
            return timeNanos / 1e9;
        }
    }

    private Lab() {}

    /** A scenario's text from its top-level fields, its sources separated by commas, and its policies. */
    public static String json(String fields, String traffic, String... policies) {
        return "{%s 'traffic': [%s], 'policies': [%s]}"
                .formatted(fields.isEmpty() ? "" : fields + ",", traffic, String.join(", ", policies))
                .replace('\'', '"');
    }

    public static Scenario parse(String json) {
        return ScenarioFile.parse(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), Path.of(""));
    }

    public static Scenario scenario(String fields, String traffic, String... policies) {
        return parse(json(fields, traffic, policies));
    }

    /** A policy with a rule for each limiter, keyed by client. */
    public static String policy(String... limiters) {
        return Stream.of(limiters)
                .map(limiter -> "{'limiter': " + limiter + "}")
                .collect(Collectors.joining(", ", "{'rules': [", "]}"));
    }

    public static String bucket(long capacity, String refill) {
        return "{'type': 'token-bucket', 'capacity': %d, 'refill': '%s'}".formatted(capacity, refill);
    }

    /** Any limiter that has a limit and a window, with further fields if given. */
    public static String window(String type, long limit, String window, String... fields) {
        return "{'type': '%s', 'limit': %d, 'window': '%s', %s}"
                .formatted(type, limit, window, String.join(", ", fields))
                .replace(", }", "}");
    }

    public static Traffic traffic(Scenario scenario) {
        return new Traffic(scenario.recipe(), new Logs());
    }

    /** The first policy on the scenario's traffic. */
    public static RunSetup setup(Scenario scenario) {
        return RunSetup.of(scenario, traffic(scenario), scenario.policies().get(0));
    }

    public static Results run(Scenario scenario) {
        return Results.of(scenario, traffic(scenario), Progress.NONE);
    }

    /** This client's key under the first rule. */
    public static Focus focus(RunSetup setup, int client) {
        return Focus.of(setup, new Focus.Wish(OptionalInt.of(client), OptionalInt.of(0), client), Progress.NONE);
    }

    public static Summary summary(Scenario scenario) {
        return run(scenario).lanes().get(0);
    }

    /** The first policy's decisions, in the order that they are made. */
    public static List<Decision> decisions(Scenario scenario) {
        return decisions(new Simulation(setup(scenario)));
    }

    /** The decisions from where the simulation is to its end. */
    public static List<Decision> decisions(Simulation simulation) {
        List<Decision> decisions = new ArrayList<>();
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
                String client = simulation.setup().traffic().clientName(flight.client);
                decisions.add(new Decision(flight.id, flight.number, flight.timeNanos, client, flight.cost, verdict));
            }
        });
        simulation.run(Progress.NONE);
        return decisions;
    }
}
