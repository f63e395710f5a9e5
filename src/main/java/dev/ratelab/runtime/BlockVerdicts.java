package dev.ratelab.runtime;

import dev.ratelab.model.InputLimits;
import dev.ratelab.model.RequestBlock;

/** What a policy decided for some rows of a block of requests. */
public class BlockVerdicts {
    public final RequestBlock requests;

    /** One for each row of the block, as {@link Outcome} describes them. */
    public final long[] verdicts;

    /** For each rule, how many of the rows it applied to, and for how many it had no room. */
    public final int[] matched = new int[InputLimits.RULES];

    public final int[] full = new int[InputLimits.RULES];

    public int fromRow;
    public int toRow;

    protected BlockVerdicts(RequestBlock requests) {
        this.requests = requests;
        verdicts = new long[requests.timeNanos.length];
    }
}
