package dev.ratelab.analysis.worst;

import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Rate;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/** The properties of textbook limiters that the search's proofs and short cuts rely on. It assumes nothing of other limiters. */
final class Proofs {
    private Proofs() {}

    static boolean textbook(Rule rule) {
        return rule.limiter().type().capacityParam().isPresent();
    }

    /** The rate at which the rule serves its queue, if it is a textbook leaky bucket with a queue. */
    static Optional<Rate.Fraction> drain(Rule rule) {
        boolean paces = textbook(rule) && rule.shape() instanceof Shape.Bucket bucket && bucket.paces();
        return rule.stated().filter(unused -> paces).map(Rate::fraction);
    }

    /** Whether a request of cost k has the same effect as k requests of cost 1 at one instant. */
    static boolean additive(Rule rule) {
        return textbook(rule) && drain(rule).isEmpty() && !rule.settings().has(Rule.COST);
    }

    /** How long the rule shuts a key out after a rejection, or 0. */
    static long blockNanos(Rule rule) {
        return rule.shape() instanceof Shape.Window window ? window.blockNanos() : 0;
    }
}
