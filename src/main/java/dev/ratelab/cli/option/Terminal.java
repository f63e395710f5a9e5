package dev.ratelab.cli.option;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** A command's streams: results to standard output; progress and notes to standard error. */
@Command
public final class Terminal {
    private static final long FIRST_REPORT_NANOS = Durations.SECOND;
    private static final long REPORT_EVERY_NANOS = Durations.SECOND / 5;

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec spec;

    /** Whether the terminal shows a line of progress. It is static because a process has one terminal. */
    private static volatile boolean reporting;

    Terminal() {}

    Terminal(CommandLine.Model.CommandSpec spec) {
        this.spec = spec;
    }

    public void print(String text) {
        clearProgress();
        spec.commandLine().getOut().print(text);
    }

    /** Prints one line of results. */
    public void println(Message line) {
        print(line.text() + "\n");
    }

    public void note(Message text) {
        say(Message.of("cli.terminal.note", text));
    }

    public void warn(Message text) {
        say(Message.of("cli.terminal.warning", text));
    }

    /** Writes one line to standard error. */
    public void say(Message line) {
        clearProgress();
        spec.commandLine().getErr().println(Words.printable(line.text()));
        spec.commandLine().getErr().flush();
    }

    /** Shows how far long work has come, when a person is watching. */
    @SuppressWarnings("SystemConsoleNull") // Null is how Java 17 says that there is no terminal.
    public Progress progress(long expectedRequests) {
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
                Message state = total <= expectedRequests
                        ? Message.of("cli.terminal.percentDone", 100 * total / Math.max(1, expectedRequests))
                        : Message.of("cli.terminal.requestsDone", Numbers.compact((double) total));
                spec.commandLine().getErr().format("\r%-30s", state.text()).flush();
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
