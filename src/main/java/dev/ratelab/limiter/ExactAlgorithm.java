package dev.ratelab.limiter;

import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import java.util.Optional;

/** An algorithm whose shape is {@link Shape.Fit#EXACT} for all settings, and whose one amount is its capacity. */
public abstract class ExactAlgorithm extends Algorithm {
    protected ExactAlgorithm(String type, String titleKey, String summaryKey, Param<?>... params) {
        super(type, titleKey, summaryKey, params);
    }

    @Override
    @SuppressWarnings("unchecked")
    public final Optional<Param<Long>> capacityParam() {
        return params().stream()
                .filter(param -> param.kind().equals(Kinds.POSITIVE_COUNT))
                .findFirst()
                .map(param -> (Param<Long>) param);
    }
}
