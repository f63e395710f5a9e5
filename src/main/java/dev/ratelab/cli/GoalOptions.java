package dev.ratelab.cli;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The options that state the tuner's goals. */
final class GoalOptions {
    private final Map<OptionSpec, Param<?>> params = new LinkedHashMap<>();

    @picocli.CommandLine.Spec
    void declare(CommandSpec spec) {
        add("--max-rejected", "SHARE", Goals.REJECTED);
        add("--max-legitimate-rejected", "SHARE", Goals.LEGITIMATE_REJECTED);
        add("--max-clients-affected", "N", Goals.CLIENTS_AFFECTED);
        add("--max-abuse", "SHARE", Goals.ABUSE_ADMITTED);
        add("--protect", "TIERS", Goals.PROTECT);
        add("--max-peak", "N", Goals.PEAK);
        add("--max-backend-rate", "RATE", Goals.BACKEND_RATE);
        add("--max-wait", "DURATION", Goals.WAIT);
        add("--max-wait-p99", "DURATION", Goals.WAIT_P99);
        add("--max-backend-p99", "DURATION", Goals.BACKEND_P99);
        add("--horizon", "DURATION", Goals.HORIZON);
        params.keySet().forEach(spec::addOption);
    }

    private void add(String name, String label, Param<?> param) {
        params.put(OptionSpec.builder(name).paramLabel(label).type(String.class).build(), param);
    }

    Goals goals() {
        Settings given = Settings.NONE;
        for (Map.Entry<OptionSpec, Param<?>> option : params.entrySet()) {
            String text = option.getKey().getValue();
            if (text != null) {
                InputException.within(
                        option.getKey().longestName(),
                        () -> option.getValue().kind().parse(text));
                given = given.withText(option.getValue(), text);
            }
        }
        return new Goals(given);
    }
}
