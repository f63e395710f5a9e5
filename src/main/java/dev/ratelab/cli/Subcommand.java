package dev.ratelab.cli;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import picocli.CommandLine;

/** What every command has: standard output for results, standard error for progress and notes, and an exit status. */
abstract class Subcommand implements Callable<Integer> {
    private static final long FIRST_REPORT_NANOS = Durations.SECOND;
    private static final long REPORT_EVERY_NANOS = Durations.SECOND / 5;

    @CommandLine.Spec
    CommandLine.Model.CommandSpec spec;

    int exitStatus = Cli.DONE;
    private volatile boolean showsProgress;

    abstract void run();

    @Override
    public final Integer call() {
        run();
        return exitStatus;
    }

    /** Reads an option's text, if it was given. Any error names the option. */
    static <T> Optional<T> parse(String option, Optional<String> text, Function<String, T> reader) {
        return InputException.within(option, () -> text.map(reader));
    }

    void print(String text) {
        clearProgress();
        spec.commandLine().getOut().print(text);
    }

    void note(Message text) {
        say("cli.terminal.note", text);
    }

    /** Writes the message with this key to standard error, as one line. */
    void say(String key, Object... arguments) {
        clearProgress();
        PrintWriter err = spec.commandLine().getErr();
        err.println(Words.printable(Message.of(key, arguments).text()));
        err.flush();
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
                showsProgress = true;
                Message state = total <= expectedRequests
                        ? Message.of("cli.terminal.percentDone", 100 * total / Math.max(1, expectedRequests))
                        : Message.of("cli.terminal.requestsDone", Numbers.compact((double) total));
                spec.commandLine().getErr().format("\r%-30s", state.text()).flush();
            }
        };
    }

    private void clearProgress() {
        if (showsProgress) {
            showsProgress = false;
            spec.commandLine().getErr().format("\r%30s\r", "").flush();
        }
    }
}
