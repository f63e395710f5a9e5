package dev.ratelab.limiter;

import dev.ratelab.model.Param;
import dev.ratelab.text.Message;
import java.util.List;

/** An algorithm that gives its names and parameters to the constructor. All instances of one class are equal. */
public abstract class AbstractAlgorithm implements Algorithm {
    private final String type;
    private final Message title;
    private final Message summary;
    private final List<Param<?>> params;

    protected AbstractAlgorithm(String type, Message title, Message summary, List<Param<?>> params) {
        this.type = type;
        this.title = title;
        this.summary = summary;
        this.params = params;
    }

    @Override
    public final String type() {
        return type;
    }

    @Override
    public final Message title() {
        return title;
    }

    @Override
    public final Message summary() {
        return summary;
    }

    @Override
    public final List<Param<?>> params() {
        return params;
    }

    @Override
    public final boolean equals(Object other) {
        return other instanceof AbstractAlgorithm algorithm && algorithm.type.equals(type);
    }

    @Override
    public final int hashCode() {
        return type.hashCode();
    }

    @Override
    public final String toString() {
        return type;
    }
}
