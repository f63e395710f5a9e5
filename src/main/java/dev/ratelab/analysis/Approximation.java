package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The requests that a policy decides differently from an exact sliding log on the same traffic.
 *
 * @param differing by request id, for first attempts of open-loop traffic
 */
public record Approximation(BitSet differing, long wronglyAllowed, long wronglyRejected) {
    /** Whether the policy has a rule that sets out to estimate a log. */
    public static boolean applies(Policy policy) {
        return policy.activeRules().stream()
                .anyMatch(rule -> rule.limiter().type().approximatesLog());
    }

    /** Whether any request is the same under every policy. Closed-loop users ask differently under each. */
    static boolean comparable(Recording recording) {
        return recording.setup().firstClosedLoopId() > 0;
    }

    /** {@link #ofEstimates}, for a policy that it {@link #applies} to. */
    public static Optional<Approximation> ifEstimated(Recording recording, Progress progress) {
        return applies(recording.setup().policy()) && comparable(recording)
                ? Optional.of(ofEstimates(recording, progress))
                : Optional.empty();
    }

    /** Against the same policy with only its sliding counters and segments made exact. */
    public static Approximation ofEstimates(Recording recording, Progress progress) {
        RunSetup setup = recording
                .setup()
                .with(madeExact(
                        recording.setup().policy(),
                        rule -> rule.limiter().type().approximatesLog(),
                        recording.summary().spanNanos()));
        BitSet differing = Refusals.atFirst(setup, progress);
        differing.xor(recording.refusedAtFirst());
        BitSet wronglyRejected = (BitSet) differing.clone();
        wronglyRejected.and(recording.refusedAtFirst());
        return new Approximation(
                differing, differing.cardinality() - wronglyRejected.cardinality(), wronglyRejected.cardinality());
    }

    /** One store that keeps every limit that the policy states with an exact log. */
    static Policy withExactLogs(Policy policy, long spanNanos) {
        return madeExact(
                new Policy(policy.settings().without(Policy.CLUSTER)),
                rule -> rule.stated().isPresent(),
                spanNanos);
    }

    private static Policy madeExact(Policy policy, Predicate<Rule> replaced, long spanNanos) {
        return policy.withRules(policy.rules().stream()
                .map(rule -> replaced.test(rule) ? exact(rule, spanNanos) : rule)
                .toList());
    }

    /** A window keeps its own length. A bucket has none, so its rate is held over the peak span if that is longer. */
    private static Rule exact(Rule rule, long spanNanos) {
        Algorithm type = rule.limiter().type();
        Rate rate = type.stated(rule.limiter().settings()).orElseThrow();
        long windowNanos =
                rule.limiter().settings().find(Algorithm.WINDOW).orElse(Math.max(spanNanos, rate.periodNanos()));
        Settings log = Settings.NONE
                .with(Algorithm.LIMIT, Math.min(InputLimits.COUNT, rate.limitIn(windowNanos)))
                .with(Algorithm.WINDOW, windowNanos);
        Settings kept = rule.settings().without(Rule.REFUND);
        return new Rule(type.weighsCost() ? kept : kept.with(Rule.COST, 1L)).with(new Spec<>(new SlidingLog(), log));
    }

    public long count() {
        return wronglyAllowed + wronglyRejected;
    }
}
