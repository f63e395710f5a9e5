package dev.ratelab.analysis.worst;

/**
 * The costs of a run's requests.
 *
 * @param cost what each request costs, unless it is a batch
 * @param batch above 1, a request stands for up to this many of cost 1, which keeps a large limit's run short
 * @param firstCost above 0, the cost of the request that begins the span
 * @param finaleCost above 0, the cost of one last request, sent once {@code finaleAfter} has been served
 */
record CostPlan(long cost, long batch, long firstCost, long finaleCost, long finaleAfter) {
    static CostPlan of(long cost, long batch) {
        return new CostPlan(cost, batch, 0, 0, Long.MAX_VALUE);
    }

    CostPlan beginningWith(long openingCost) {
        return new CostPlan(cost, batch, openingCost, finaleCost, finaleAfter);
    }

    CostPlan endingWith(long lastCost, long after) {
        return new CostPlan(cost, batch, firstCost, lastCost, after);
    }
}
