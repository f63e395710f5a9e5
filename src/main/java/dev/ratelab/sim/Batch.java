package dev.ratelab.sim;

import dev.ratelab.model.Outcome;
import dev.ratelab.model.RequestBlock;

/**
 * First attempts that a policy of one rule has decided, in the order of their verdicts, with nothing left to happen to
 * them. Every array goes by row of {@link #requests}.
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

    /** Tells the observer of each verdict in turn, through a flight that the caller lends. */
    public void tellOneByOne(Observer observer, SimulatedAttempt flight) {
        for (int row = fromRow; row < toRow; row++) {
            flight.load(requests, row);
            observer.decided(flight, verdicts[row], decidedNanos[row]);
        }
    }
}
