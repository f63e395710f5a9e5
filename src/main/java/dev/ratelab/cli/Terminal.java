package dev.ratelab.cli;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** A command's streams: results to standard output; progress and notes to standard error. */
@Command
final class Terminal {
    private static final long FIRST_REPORT_NANOS = Durations.SECOND;
    private static final long REPORT_EVERY_NANOS = Durations.SECOND / 5;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec spec;

    /** Whether a line of progress stands on the process's one terminal. */
    private static volatile boolean reporting;

    Terminal() {}

    Terminal(CommandLine.Model.CommandSpec spec) {
        this.spec = spec;
    }

    void print(String text) {
        clearProgress();
        spec.commandLine().getOut().print(text);
    }

    void note(String text) {
        say("note: " + text);
    }

    void say(String line) {
        clearProgress();
        spec.commandLine().getErr().println(Words.printable(line));
        spec.commandLine().getErr().flush();
    }

    /** Shows how far long work has come, when a person is watching. */
    @SuppressWarnings("SystemConsoleNull") // Null is how Java 17 says that there is no terminal.
    Progress progress(long expectedRequests) {
        if (System.console() == null) {
            return Progress.NONE;
        }
        AtomicLong done = new AtomicLong();
        AtomicLong dueNanos = new AtomicLong(System.nanoTime() + FIRST_REPORT_NANOS);
        return requests -> {
            long total = done.addAndGet(requests);
            long due = dueNanos.get();
            if (System.nanoTime() - due > 0 && dueNanos.compareAndSet(due, System.nanoTime() + REPORT_EVERY_NANOS)) {
                reporting = true;
                String state = total <= expectedRequests
                        ? 100 * total / Math.max(1, expectedRequests) + "%"
                        : Numbers.compact((double) total) + " requests";
                spec.commandLine()
                        .getErr()
                        .format("\r%-30s", "Working… " + state)
                        .flush();
            }
        };
    }

    private void clearProgress() {
        if (reporting) {
            reporting = false;
            spec.commandLine().getErr().format("\r%30s\r", "").flush();
        }
    }
}
