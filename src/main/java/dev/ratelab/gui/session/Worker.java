package dev.ratelab.gui.session;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.text.Message;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;
import org.jspecify.annotations.Nullable;

/**
 * Does one kind of work on a background thread. A new job replaces the one that is waiting. A job that is already running may finish if it is quick, so that a dragged slider keeps showing results. Otherwise it is stopped.
 */
public final class Worker {
    private static final long QUICK_NANOS = 120 * Durations.MILLISECOND;

    /** What the status line says meanwhile, such as "Simulating". */
    public final Message activity;

    private final Threads threads;
    private final ReadOnlyBooleanWrapper busy = new ReadOnlyBooleanWrapper();
    private @Nullable Job running, waiting;

    /** Where work runs, and where its results are handed back. Tests pass executors that run at once. */
    public record Threads(Executor background, Executor application) {}

    private static final class Job implements Progress {
        final Function<Progress, Runnable> work;
        final Consumer<InputException> failed;
        final AtomicLong done = new AtomicLong();
        volatile long expected, startedNanos;
        volatile boolean superseded, cancelled;

        Job(Function<Progress, Runnable> work, Consumer<InputException> failed) {
            this.work = work;
            this.failed = failed;
        }

        @Override
        public void expect(long requests) {
            done.set(0);
            expected = requests;
        }

        @Override
        public void advanced(long requests) {
            done.addAndGet(requests);
            if (cancelled || (superseded && System.nanoTime() - startedNanos > QUICK_NANOS)) {
                cancelled = true;
                throw new CancellationException();
            }
        }
    }

    public Worker(Message activity, Threads threads) {
        this.activity = activity;
        this.threads = threads;
    }

    /** Submits work of unknown length. Both callbacks come on the application thread. */
    public <T> void submit(Function<Progress, T> work, Consumer<T> done, Consumer<InputException> failed) {
        submit(0, work, done, failed);
    }

    /** The same for work that will handle about {@code expected} requests. */
    public <T> void submit(
            long expected, Function<Progress, T> work, Consumer<T> done, Consumer<InputException> failed) {
        waiting = new Job(work.andThen(result -> () -> done.accept(result)), failed);
        waiting.expect(expected);
        if (running == null) {
            startNext();
        } else {
            running.superseded = true;
        }
    }

    private void startNext() {
        Job job = waiting;
        waiting = null;
        running = job;
        if (job == null) {
            busy.set(false);
            return;
        }
        job.startedNanos = System.nanoTime();
        busy.set(true);
        threads.background().execute(() -> {
            Runnable outcome = attempt(job);
            threads.application().execute(() -> {
                try {
                    if (!job.cancelled) {
                        outcome.run();
                    }
                } finally {
                    startNext();
                }
            });
        });
    }

    private static Runnable attempt(Job job) {
        try {
            return job.work.apply(job);
        } catch (CancellationException e) {
            return () -> {};
        } catch (InputException e) {
            return () -> job.failed.accept(e);
        } catch (OutOfMemoryError e) {
            return () -> job.failed.accept(InputException.of(
                    "gui.window.outOfMemory", Numbers.bytes(Runtime.getRuntime().maxMemory())));
        } catch (RuntimeException | Error e) {
            // This is a bug. It is thrown again on the application thread, which reports it.
            return () -> {
                throw e;
            };
        }
    }

    /** Drops the work, and calls neither callback. */
    public void stop() {
        waiting = null;
        if (running != null) {
            running.cancelled = true;
        }
    }

    /** Drops the work at the user's wish, and tells whoever asked for it. */
    public void cancel() {
        Job newest = waiting != null ? waiting : running;
        if (newest != null && !newest.cancelled) {
            stop();
            newest.failed.accept(InputException.of("gui.window.cancelled", activity));
        }
    }

    public boolean busy() {
        return busy.get();
    }

    public ReadOnlyBooleanProperty busyProperty() {
        return busy.getReadOnlyProperty();
    }

    /** How long the present work has been running. */
    public long runningNanos() {
        return running == null || running.cancelled ? 0 : System.nanoTime() - running.startedNanos;
    }

    /** From 0 to 1, or negative if that is not known. */
    public double fraction() {
        return running == null || running.expected == 0
                ? -1
                : Math.min(1, running.done.doubleValue() / running.expected);
    }
}
