package dev.ratelab.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;

/** Turns Ctrl-C into a request to stop, and keeps the process alive until the command has finished its work. */
final class Interruption implements AutoCloseable {
    /** The time that a command gets to print its error, if it fails while stopping. */
    private static final long ERROR_REPORT_MILLIS = 500;

    private final CountDownLatch asked = new CountDownLatch(1);
    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook;
    private volatile boolean finished;

    Interruption(CommandLine command) {
        hook = new Thread(() -> {
            asked.countDown();
            try {
                closed.await();
                Thread.sleep(finished ? 0 : ERROR_REPORT_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            command.getOut().flush();
            // Java would exit with the signal's status, but this is how a server is meant to end.
            Runtime.getRuntime().halt(finished ? Cli.DONE : Cli.BAD_INPUT);
        });
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** Waits this long, and returns whether it is time to stop. Interrupting the thread does what Ctrl-C does. */
    boolean await(long millis) {
        try {
            return asked.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return true;
        }
    }

    /** The command has done all that it should. */
    void finished() {
        finished = true;
    }

    @Override
    public void close() {
        if (asked.getCount() > 0) {
            Runtime.getRuntime().removeShutdownHook(hook);
        }
        closed.countDown();
    }
}
