package dev.ratelab.product.k6;

import dev.ratelab.export.LoadTestTarget;

/** @deprecated Use {@code Exports.LOAD_TESTS} and {@link LoadTestTarget}. */
@Deprecated
public final class K6Script {
    /** @deprecated Use {@link LoadTestTarget#DEFAULT_URL}. */
    @Deprecated
    public static final String USUAL_URL = LoadTestTarget.DEFAULT_URL;

    private K6Script() {}
}
