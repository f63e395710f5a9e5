package dev.ratelab.analysis.worst;

/**
 * The costs of a flood's requests.
 *
 * @param cost what each request costs, unless it is a batch
 * @param batch above 1, a request stands for up to this many of cost 1, which keeps a large limit's flood short
 * @param firstCost above 0, the cost of the request that begins the span
 * @param finaleCost above 0, the cost of one last request, sent once {@code finaleAfter} has been served
 */
record Pace(long cost, long batch, long firstCost, long finaleCost, long finaleAfter) {
    static Pace of(long cost, long batch) {
        return new Pace(cost, batch, 0, 0, Long.MAX_VALUE);
    }

    Pace beginningWith(long openingCost) {
        return new Pace(cost, batch, openingCost, finaleCost, finaleAfter);
    }

    Pace endingWith(long lastCost, long after) {
        return new Pace(cost, batch, firstCost, lastCost, after);
    }
}
