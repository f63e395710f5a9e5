package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Runs tasks on all cores. If one of them fails, the others stop. */
public final class ParallelTasks {
    private ParallelTasks() {}

    /** Returns each item's result, in order. A plain parallel stream would let the other tasks continue after a failure, and if the heap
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
        AtomicReferenceArray<R> results = new AtomicReferenceArray<>(items.size());
        IntStream.range(0, items.size()).parallel().forEach(i -> {
            try {
                taskProgress.advanced(0);
                results.set(i, work.apply(items.get(i), taskProgress));
            } catch (RuntimeException | OutOfMemoryError e) {
                failure.compareAndSet(null, e);
            }
        });
        Throwable first = failure.get();
        if (first != null) {
            throw asThrown(first);
        }
        return IntStream.range(0, items.size()).mapToObj(results::get).toList();
    }

    /** Waits for another thread's work, and throws what that threw. */
    public static void await(Future<?> work) {
        try {
            work.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        } catch (ExecutionException e) {
            throw asThrown(Objects.requireNonNull(e.getCause()));
        }
    }

    private static RuntimeException asThrown(Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(failure);
    }
}
