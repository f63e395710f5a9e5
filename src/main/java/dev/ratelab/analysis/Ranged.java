package dev.ratelab.analysis;

import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Figures of a log of whole seconds are a range. At this end of it, each second's requests are spread evenly. */
public interface Ranged<T extends Ranged<T>> {
    /** The same figures with each second's requests at once; empty if the times are known. */
    Optional<T> atOnce();

    /** These figures, and then those {@link #atOnce} if there are any. */
    @SuppressWarnings("unchecked") // Each implementation names itself as T.
    default List<T> ends() {
        return atOnce().map(other -> List.of((T) this, other)).orElseGet(() -> List.of((T) this));
    }

    /** A figure at each of the {@link #ends}. */
    default double[] range(ToDoubleFunction<T> figure) {
        return ends().stream().mapToDouble(figure).toArray();
    }
}
