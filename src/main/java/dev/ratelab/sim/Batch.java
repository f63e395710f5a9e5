package dev.ratelab.sim;

import dev.ratelab.model.Outcome;
import dev.ratelab.model.RequestBlock;

/** Some rows of a block of requests that a {@link LoneRule} has decided in one call. Nothing more happens to them. The
 * arrays have the same rows as {@link #requests}.
 */
public final class Batch {
    public final RequestBlock requests;

    /** As {@link Outcome} describes them. */
    public final long[] verdicts;

    /** Each attempt's id, which is also its ordinal. */
    public final int[] ids;

    public int fromRow;
    public int toRow;

    Batch(RequestBlock requests) {
        this.requests = requests;
        verdicts = new long[requests.timeNanos.length];
        ids = new int[verdicts.length];
    }

    /** Tells the observer of each verdict in turn, through an attempt that the caller lends. */
    public void tellOneByOne(Observer observer, SimulatedAttempt attempt) {
        for (int row = fromRow; row < toRow; row++) {
            attempt.load(requests, row);
            observer.decided(attempt, verdicts[row], attempt.timeNanos);
        }
    }
}
