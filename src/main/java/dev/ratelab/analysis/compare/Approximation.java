package dev.ratelab.analysis.compare;

import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.replay.RejectionRecorder;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The requests that a policy decides differently from an exact sliding log on the same traffic.
 *
 * @param differing by request id, for first attempts of open-loop traffic
 */
public record Approximation(BitSet differing, long wronglyAllowed, long wronglyRejected) {
    /** Whether some rule of the policy estimates a sliding log at any time. */
    public static boolean applies(Policy policy) {
        return policy.activeRules().stream()
                .flatMap(rule -> rule.stages().stream())
                .anyMatch(rule -> rule.limiter().type().approximatesLog());
    }

    /** Empty unless it {@link #applies} and some requests are open-loop. Only those are the same under both policies. */
    public static Optional<Approximation> ifEstimated(Recording recording, Progress progress) {
        return applies(recording.setup().policy()) && recording.setup().firstClosedLoopId() > 0
                ? Optional.of(ofEstimates(recording, progress))
                : Optional.empty();
    }

    /** Compares with the same policy in which only the sliding counters and segments are replaced by logs. */
    public static Approximation ofEstimates(Recording recording, Progress progress) {
        Predicate<Rule> estimates = rule -> rule.limiter().type().approximatesLog();
        Policy exact = madeExact(
                recording.setup().policy(), estimates, recording.summary().spanNanos());
        BitSet differing = RejectionRecorder.atFirst(recording.setup().with(exact), progress);
        differing.xor(recording.refusedAtFirst());
        BitSet wronglyRejected = (BitSet) differing.clone();
        wronglyRejected.and(recording.refusedAtFirst());
        return new Approximation(
                differing, differing.cardinality() - wronglyRejected.cardinality(), wronglyRejected.cardinality());
    }

    /** The policy with a single store, and with an exact log for every limit that it states. */
    static Policy withExactLogs(Policy policy, long spanNanos) {
        Policy oneStore = new Policy(policy.settings().without(Policy.CLUSTER));
        return madeExact(oneStore, rule -> rule.stated().isPresent(), spanNanos);
    }

    private static Policy madeExact(Policy policy, Predicate<Rule> replaced, long spanNanos) {
        UnaryOperator<Rule> replace = rule -> replaced.test(rule) ? exact(rule, spanNanos) : rule;
        return policy.withRules(
                policy.rules().stream().map(rule -> inEveryStage(rule, replace)).toList());
    }

    /** Edits the rule as it is at the start and after each change, so that the result changes at the same instants. */
    private static Rule inEveryStage(Rule rule, UnaryOperator<Rule> edit) {
        List<Settings> stages =
                rule.stages().stream().map(edit).map(Rule::settings).toList();
        List<Change> changes = IntStream.range(0, rule.changes().size())
                .mapToObj(i -> Change.between(
                        rule.changes().get(i).atNanos(), stages.get(i), stages.get(i + 1), Rule.CHANGES.fields()))
                .toList();
        return new Rule(Rule.CHANGES.with(stages.get(0), changes));
    }

    /** A window keeps its own length. A bucket has none, so its log covers its rate's period or the peak span, whichever is longer. */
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
