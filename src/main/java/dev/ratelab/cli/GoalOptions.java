package dev.ratelab.cli;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that state the tuner's goals. */
final class GoalOptions {
    private Settings given = Settings.NONE;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec spec;

    private void set(String option, Param<?> param, String text) {
        try {
            param.kind().parse(text);
            given = given.withText(param, text);
        } catch (InputException e) {
            throw new CommandLine.ParameterException(
                    spec.commandLine(), e.at(option).problem().text());
        }
    }

    @Option(names = "--max-rejected", paramLabel = "SHARE")
    void rejected(String text) {
        set("--max-rejected", Goals.REJECTED, text);
    }

    @Option(names = "--max-legitimate-rejected", paramLabel = "SHARE")
    void legitimateRejected(String text) {
        set("--max-legitimate-rejected", Goals.LEGITIMATE_REJECTED, text);
    }

    @Option(names = "--max-clients-affected", paramLabel = "N")
    void clientsAffected(String text) {
        set("--max-clients-affected", Goals.CLIENTS_AFFECTED, text);
    }

    @Option(names = "--max-abuse", paramLabel = "SHARE")
    void abuse(String text) {
        set("--max-abuse", Goals.ABUSE_ADMITTED, text);
    }

    @Option(names = "--protect", paramLabel = "TIERS")
    void protect(String text) {
        set("--protect", Goals.PROTECT, text);
    }

    @Option(names = "--max-peak", paramLabel = "N")
    void peak(String text) {
        set("--max-peak", Goals.PEAK, text);
    }

    @Option(names = "--max-backend-rate", paramLabel = "RATE")
    void backendRate(String text) {
        set("--max-backend-rate", Goals.BACKEND_RATE, text);
    }

    @Option(names = "--max-wait", paramLabel = "DURATION")
    void longestWait(String text) {
        set("--max-wait", Goals.WAIT, text);
    }

    @Option(names = "--max-wait-p99", paramLabel = "DURATION")
    void waitP99(String text) {
        set("--max-wait-p99", Goals.WAIT_P99, text);
    }

    @Option(names = "--max-backend-p99", paramLabel = "DURATION")
    void backendP99(String text) {
        set("--max-backend-p99", Goals.BACKEND_P99, text);
    }

    @Option(names = "--horizon", paramLabel = "DURATION")
    void horizon(String text) {
        set("--horizon", Goals.HORIZON, text);
    }

    Goals goals() {
        return new Goals(given);
    }
}
