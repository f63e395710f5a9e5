package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.Gcra;
import dev.ratelab.limiter.bucket.LeakyBucket;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingCounter;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/** What is known to hold for the textbook limiters. Searches use it for shortcuts and proofs, and assume nothing of the rest. */
public final class Textbook {
    private Textbook() {}

    /** The parameter that says how much fits at once, for a textbook limiter of rates. */
    public static Optional<Param<Long>> amount(Algorithm type) {
        if (type instanceof TokenBucket) {
            return Optional.of(TokenBucket.CAPACITY);
        }
        if (type instanceof LeakyBucket) {
            return Optional.of(LeakyBucket.CAPACITY);
        }
        if (type instanceof Gcra) {
            return Optional.of(Gcra.BURST);
        }
        boolean window = type instanceof FixedWindow
                || type instanceof SlidingLog
                || type instanceof SlidingCounter
                || type instanceof SlidingSegments;
        return window ? Optional.of(Algorithm.LIMIT) : Optional.empty();
    }

    /** Whether it serves at once or never, so that a request of cost k is the same as k requests at one instant. */
    public static boolean additive(Rule rule) {
        return amount(rule.limiter().type()).isPresent()
                && !queues(rule.limiter())
                && !rule.settings().has(Rule.COST);
    }

    public static boolean queues(Spec<Algorithm> limiter) {
        return limiter.type() instanceof LeakyBucket
                && limiter.settings().get(LeakyBucket.MODE) == LeakyBucket.Mode.QUEUE;
    }

    /** Whether a key whose room is all back behaves as a new one, and a rejection never leaves less room than a pass. */
    public static boolean forgets(Spec<Algorithm> limiter) {
        Settings settings = limiter.settings();
        if (limiter.type() instanceof FixedWindow) {
            return settings.get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK && !settings.has(FixedWindow.BLOCK);
        }
        if (limiter.type() instanceof TokenBucket) {
            return settings.get(TokenBucket.REFILL_MODE) == TokenBucket.RefillMode.SMOOTH
                    && !settings.has(TokenBucket.INITIAL);
        }
        return amount(limiter.type()).isPresent();
    }

    /** Whether a rejection leaves the room and the waits as they were. */
    public static boolean ignoresRejections(Spec<Algorithm> limiter) {
        return amount(limiter.type()).isPresent()
                && !limiter.settings().get(Algorithm.COUNT_REJECTED)
                && !limiter.settings().has(FixedWindow.BLOCK);
    }
}
