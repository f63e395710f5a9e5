package dev.ratelab.cli;

import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that picks a policy. */
final class PolicyOption {
    /** For a command that works on one policy. */
    static final class One {
        @Option(names = "--policy", paramLabel = "NAME")
        private @Nullable String name;

        Optional<String> name() {
            return Optional.ofNullable(name);
        }

        Policy of(Scenario scenario) {
            return scenario.policy(name());
        }
    }

    /** For a command that works on every policy. */
    static final class Only {
        @Option(names = "--policy", paramLabel = "NAME")
        private @Nullable String name;

        List<Policy> of(Scenario scenario) {
            return name == null && !scenario.policies().isEmpty()
                    ? scenario.policies()
                    : List.of(scenario.policy(Optional.ofNullable(name)));
        }
    }

    private PolicyOption() {}
}
