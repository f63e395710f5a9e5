package dev.ratelab.cli.option;

import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that picks a policy. */
public final class PolicyOption {
    /** For a command that works on one policy. */
    public static final class One {
        @Option(names = "--policy", paramLabel = "NAME")
        private @Nullable String name;

        public Optional<String> name() {
            return Optional.ofNullable(name);
        }

        public Policy of(Scenario scenario) {
            return scenario.policy(name());
        }
    }

    /** For a command that works on every policy. */
    public static final class Only {
        @Option(names = "--policy", paramLabel = "NAME")
        private @Nullable String name;

        public List<Policy> of(Scenario scenario) {
            return name == null && !scenario.policies().isEmpty()
                    ? scenario.policies()
                    : List.of(scenario.policy(Optional.ofNullable(name)));
        }
    }

    private PolicyOption() {}
}
