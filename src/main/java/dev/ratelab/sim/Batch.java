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

    /** @deprecated Use {@code requests.timeNanos}. */
    @Deprecated
    public final long[] decidedNanos;

    /** Each attempt's id, which is also its ordinal. */
    public final int[] ids;

    public int fromRow;
    public int toRow;

    /** @deprecated Always false: a batch has no queue. */
    @Deprecated
    public boolean servedTogether;

    Batch(RequestBlock requests, long[] decidedNanos) {
        this.requests = requests;
        this.decidedNanos = decidedNanos;
        verdicts = new long[decidedNanos.length];
        ids = new int[decidedNanos.length];
    }

    /** Tells the observer of each verdict in turn, through an attempt that the caller lends. */
    public void tellOneByOne(Observer observer, SimulatedAttempt attempt) {
        for (int row = fromRow; row < toRow; row++) {
            attempt.load(requests, row);
            observer.decided(attempt, verdicts[row], decidedNanos[row]);
        }
    }
}
