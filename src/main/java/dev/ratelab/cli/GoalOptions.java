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
                    spec.commandLine(), e.at(option).describe());
        }
    }

    @Option(
            names = "--max-rejected",
            paramLabel = "SHARE",
            description = "Goal: at most this share of requests is never served, as in 1%%.")
    void rejected(String text) {
        set("--max-rejected", Goals.REJECTED, text);
    }

    @Option(
            names = "--max-legitimate-rejected",
            paramLabel = "SHARE",
            description = "Goal: the same, of the requests not marked abusive. 1%% if no goal is given.")
    void legitimateRejected(String text) {
        set("--max-legitimate-rejected", Goals.LEGITIMATE_REJECTED, text);
    }

    @Option(
            names = "--max-clients-affected",
            paramLabel = "N",
            description = "Goal: at most this many clients lose a request.")
    void clientsAffected(String text) {
        set("--max-clients-affected", Goals.CLIENTS_AFFECTED, text);
    }

    @Option(
            names = "--max-abuse",
            paramLabel = "SHARE",
            description = "Goal: at most this share of abusive requests is served.")
    void abuse(String text) {
        set("--max-abuse", Goals.ABUSE_ADMITTED, text);
    }

    @Option(
            names = "--protect",
            paramLabel = "TIERS",
            description = "Goal: no legitimate request is lost in these tiers, separated by commas.")
    void protect(String text) {
        set("--protect", Goals.PROTECT, text);
    }

    @Option(
            names = "--max-peak",
            paramLabel = "N",
            description = "Goal: no client is served more than this in the peak span.")
    void peak(String text) {
        set("--max-peak", Goals.PEAK, text);
    }

    @Option(
            names = "--max-backend-rate",
            paramLabel = "RATE",
            description = "Goal: never more than this reaches the backend, as in 100/s.")
    void backendRate(String text) {
        set("--max-backend-rate", Goals.BACKEND_RATE, text);
    }

    @Option(names = "--max-wait", paramLabel = "DURATION", description = "Goal: no request waits longer than this.")
    void longestWait(String text) {
        set("--max-wait", Goals.WAIT, text);
    }

    @Option(names = "--max-wait-p99", paramLabel = "DURATION", description = "Goal: the p99 wait is at most this.")
    void waitP99(String text) {
        set("--max-wait-p99", Goals.WAIT_P99, text);
    }

    @Option(
            names = "--max-backend-p99",
            paramLabel = "DURATION",
            description = "Goal: the p99 from arrival to reply is at most this.")
    void backendP99(String text) {
        set("--max-backend-p99", Goals.BACKEND_P99, text);
    }

    @Option(
            names = "--horizon",
            paramLabel = "DURATION",
            description = "The tightest setting has the smallest burst plus this long at its rate. Default: 1m.")
    void horizon(String text) {
        set("--horizon", Goals.HORIZON, text);
    }

    Goals goals() {
        Goals goals = new Goals(given);
        return goals.measures().isEmpty() ? goals.orDefault() : goals;
    }
}
