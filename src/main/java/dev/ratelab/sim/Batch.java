package dev.ratelab.sim;

import dev.ratelab.model.RequestBlock;
import dev.ratelab.runtime.BlockVerdicts;

/** First attempts that were decided in one call, and to which nothing more happens. */
public final class Batch extends BlockVerdicts {
    /** Each row's id, which is also its ordinal. */
    public final int[] ids;

    Batch(RequestBlock requests) {
        super(requests);
        ids = new int[verdicts.length];
    }
}
