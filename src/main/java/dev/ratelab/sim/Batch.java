package dev.ratelab.sim;

import dev.ratelab.model.Outcome;
import dev.ratelab.model.Requests;

/** Consecutive first attempts that a policy of one rule decided in one go, with nothing left to happen to them. */
public final class Batch {
    public final Requests requests;

    /** By row of {@link #requests}, as {@link Outcome} describes them. */
    public final long[] verdicts;

    public int fromRow;
    public int toRow;

    /** The id, and the ordinal, of the attempt in {@link #fromRow}. */
    public int firstId;

    public int id(int row) {
        return firstId + row - fromRow;
    }

    Batch(Requests requests) {
        this.requests = requests;
        verdicts = new long[requests.client.length];
    }
}
