package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Runs tasks on all cores. If one of them fails, the others stop. */
public final class ParallelTasks {
    private ParallelTasks() {}

    /**
     * Returns each item's result, in order. A plain parallel stream would let the other tasks continue after a failure, and if the heap
     * had run out they would keep it full. Here they stop at their next report of progress, and only then is the failure thrown.
     */
    public static <T, R> List<R> map(List<T> items, Progress progress, BiFunction<T, Progress, R> work) {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        CancellationException stopped = new CancellationException();
        Progress taskProgress = requests -> {
            if (failure.get() != null) {
                throw stopped;
            }
            progress.advanced(requests);
        };
        BiConsumer<T, Consumer<R>> task = (item, results) -> {
            try {
                taskProgress.advanced(0);
                results.accept(work.apply(item, taskProgress));
            } catch (RuntimeException | OutOfMemoryError e) {
                failure.compareAndSet(null, e);
            }
        };
        List<R> results = items.parallelStream().mapMulti(task).toList();
        return failure.get() == null ? results : ExceptionUtils.rethrow(failure.get());
    }

    /** Waits for another thread's work, and throws what that threw. */
    public static void await(Future<?> work) {
        try {
            work.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            ExceptionUtils.rethrow(e.getCause());
        }
    }
}
