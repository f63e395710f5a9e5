package dev.ratelab.limiter;

import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.text.Message;
import java.util.List;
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
                .filter(param -> param.kind().equals(Kinds.AMOUNT))
                .findFirst()
                .map(param -> (Param<Long>) param);
    }
}
