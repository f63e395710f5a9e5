package dev.ratelab.analysis.worst;

import dev.ratelab.model.InputException;
import java.util.List;

/** A {@link WorstCaseQuery}'s answer: the span and cost that were used, and a worst case or a problem for each policy. */
public record WorstCases(long spanNanos, long maxCost, List<PolicyWorstCase> policies, List<InputException> problems) {}
