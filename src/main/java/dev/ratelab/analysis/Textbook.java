package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Param;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/** What is known to hold for the textbook limiters. */
public final class Textbook {
    private Textbook() {}

    /** @deprecated Use {@link Algorithm#capacityParam}. */
    @Deprecated
    public static Optional<Param<Long>> amount(Algorithm type) {
        return type.capacityParam();
    }

    /** @deprecated Test that the type has a capacityParam, that its bucket does not pace, and that the rule has no cost. */
    @Deprecated
    public static boolean additive(Rule rule) {
        return amount(rule.limiter().type()).isPresent()
                && !queues(rule.limiter())
                && !rule.settings().has(Rule.COST);
    }

    /** @deprecated Test for a capacityParam and a Shape.Bucket that paces. */
    @Deprecated
    public static boolean queues(Spec<Algorithm> limiter) {
        return amount(limiter.type()).isPresent()
                && limiter.type().shape(limiter.settings()) instanceof Shape.Bucket bucket
                && bucket.paces();
    }

    /** @deprecated Use {@link Shape#forgets}. */
    @Deprecated
    public static boolean forgets(Spec<Algorithm> limiter) {
        return amount(limiter.type()).isPresent()
                && limiter.type().shape(limiter.settings()).forgets();
    }

    /** @deprecated Use {@link Shape#ignoresRejections}. */
    @Deprecated
    public static boolean ignoresRejections(Spec<Algorithm> limiter) {
        return amount(limiter.type()).isPresent()
                && limiter.type().shape(limiter.settings()).ignoresRejections();
    }
}
