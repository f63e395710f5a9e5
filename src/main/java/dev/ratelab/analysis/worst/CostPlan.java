package dev.ratelab.analysis.worst;

/**
 * What the requests of a {@link GreedyRun} cost.
 *
 * @param cost what each request costs, unless it is a batch
 * @param batch above 1, one request stands for up to this many of cost 1, which keeps the run short for a large limit
 * @param firstCost above 0, the cost of the request that begins the span
 * @param lastCost above 0, the cost of one last request, which is sent when {@code lastAfter} has been served
 */
record CostPlan(long cost, long batch, long firstCost, long lastCost, long lastAfter) {
    static CostPlan of(long cost, long batch) {
        return new CostPlan(cost, batch, 0, 0, Long.MAX_VALUE);
    }

    CostPlan beginningWith(long costOfFirst) {
        return new CostPlan(cost, batch, costOfFirst, lastCost, lastAfter);
    }

    CostPlan endingWith(long lastCost, long after) {
        return new CostPlan(cost, batch, firstCost, lastCost, after);
    }
}
