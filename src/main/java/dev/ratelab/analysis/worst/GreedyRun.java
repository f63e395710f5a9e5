package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.PolicyRuntime;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One request taking all that a real {@link PolicyRuntime} will give, as soon as it will give it. It runs once. */
final class GreedyRun {
    private static final long MOST_STEPS = 4L * Witness.MOST_ROWS;
    private static final long POLL_NANOS = Durations.MILLISECOND;

    /** More than this at one instant, beyond any stated room, is taken for a limiter that does not limit. */
    private static final long BOTTOMLESS = 1_000_000;

    final StartStrategy start;
    final CostPlan costs;

    private final PolicyRuntime runtime;
    private final ActiveRule[] layers;
    /** By layer; 0 where a request is charged its own cost. */
    private final long[] fixedCosts;

    private final Attempt attempt = new Attempt();
    private final long[] spansNanos;
    private final long target;
    private final long[] servedIn;
    private final long fullRoom;
    private final boolean patient;
    private final Rate.@Nullable Fraction drain;
    private final @Nullable Witness witness;
    private long nowNanos;
    private long fromNanos = Durations.NEVER;
    private long lastServedNanos;
    private long total;
    private long steps;
    private long atOnce;
    private boolean begun;

    /**
     * @param spansNanos the spans to count over, ascending
     * @param target stops once this much has been served
     * @param witness takes the requests, if given
     */
    GreedyRun(
            BoundPolicy bound,
            StartStrategy start,
            CostPlan costs,
            long[] spansNanos,
            long target,
            @Nullable Witness witness) {
        this.start = start;
        this.costs = costs;
        this.spansNanos = spansNanos;
        this.target = target;
        this.witness = witness;
        patient = start.tactic() == StartStrategy.Tactic.WAIT_FOR_ALL;
        runtime = new PolicyRuntime(bound);
        layers = runtime.layers().toArray(ActiveRule[]::new);
        fixedCosts = Arrays.stream(layers)
                .mapToLong(layer -> layer.rule().settings().find(Rule.COST).orElse(0L))
                .toArray();
        servedIn = new long[spansNanos.length];
        fullRoom = Arrays.stream(layers)
                .mapToLong(layer -> layer.rule().gauge().full())
                .min()
                .orElseThrow();
        Rule first = layers[0].rule();
        drain = Textbook.queues(first.limiter()) ? first.stated().orElseThrow().fraction() : null;
    }

    GreedyRun run(Progress progress) {
        if (start.firstRequestCost() > 0) {
            send(start.firstRequestCost());
        }
        nowNanos = start.startNanos();
        while (nowNanos < endNanos() && total < target && total <= costs.finaleAfter() && !bottomless()) {
            if (++steps % (1 << 16) == 0) {
                progress.advanced(1 << 16);
                if (steps > MOST_STEPS) {
                    throw Witness.tooLong();
                }
            }
            long cost = nextCost();
            if (waitNanos(cost) > 0) {
                pause(cost);
            } else if (!serve(cost)) {
                break;
            }
            nowNanos = start.nextChanceNanos(nowNanos);
        }
        Arrays.parallelPrefix(servedIn, Long::sum);
        return this;
    }

    private long endNanos() {
        return Math.min(InputLimits.SIMULATED_NANOS, ExactMath.plus(fromNanos, spansNanos[spansNanos.length - 1]));
    }

    private long nextCost() {
        if (total == costs.finaleAfter()) {
            return costs.finaleCost();
        }
        if (total == 0 && costs.firstCost() > 0) {
            return costs.firstCost();
        }
        if (costs.batch() == 1) {
            return costs.cost();
        }
        long most = Math.min(costs.batch(), Math.min(target, costs.finaleAfter()) - total);
        if (drain != null) {
            // A batch is served with its first unit, so it may hold only units that are served within the same span.
            int span = spanOf(ExactMath.mulDivUp(total, drain.nanos(), drain.count()));
            long units = span == spansNanos.length
                    ? 0
                    : ExactMath.plus(1, ExactMath.mulDiv(spansNanos[span] - 1, drain.count(), drain.nanos()));
            most = Math.min(most, Math.min(units, target - 1) - total);
        }
        return Math.max(1, Math.min(most, runtime.remaining(attempt, nowNanos)));
    }

    /** The first span that holds this offset from the first counted request. */
    private int spanOf(long offsetNanos) {
        int found = Arrays.binarySearch(spansNanos, offsetNanos);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** Sends a request that has room, and says whether another could still be served in time. */
    private boolean serve(long cost) {
        if (total == 0 && start.tactic() == StartStrategy.Tactic.DELAY_FIRST && nowNanos >= start.countFromNanos()) {
            dawdle(cost);
        }
        long verdict = send(cost);
        if (verdict < 0) {
            nowNanos += POLL_NANOS;
            return true;
        }
        long servedNanos = nowNanos + verdict;
        if (servedNanos >= endNanos()) {
            return false;
        }
        atOnce += verdict == 0 ? 1 : 0;
        if (servedNanos >= start.countFromNanos()) {
            fromNanos = Math.min(fromNanos, servedNanos);
            lastServedNanos = Math.max(lastServedNanos, servedNanos);
            servedIn[spanOf(servedNanos - fromNanos)] += cost;
            nowNanos += total == 0 && start.tactic() == StartStrategy.Tactic.PAUSE_AFTER_FIRST ? 1 : 0;
            total += cost;
        }
        return true;
    }

    private void dawdle(long cost) {
        PolicyRuntime trial = new PolicyRuntime(runtime.bound());
        long nextNanos = roomAfter(trial, nowNanos, cost);
        for (long tooLateNanos = nextNanos < endNanos() ? nextNanos : nowNanos; tooLateNanos - nowNanos > 1; ) {
            long middleNanos = (nowNanos + tooLateNanos) >>> 1;
            if (roomAfter(trial, middleNanos, cost) <= nextNanos) {
                nowNanos = middleNanos;
            } else {
                tooLateNanos = middleNanos;
            }
        }
    }

    /** When there would next be room, if this request were sent at this time; never if it would be refused. */
    private long roomAfter(PolicyRuntime trial, long nanos, long cost) {
        trial.copyFrom(runtime);
        attempt.timeNanos = nanos;
        attempt.cost = (int) cost;
        boolean refused = trial.decide(attempt) < 0;
        attempt.cost = 1;
        return refused ? Durations.NEVER : ExactMath.plus(nanos, trial.waitNanos(attempt, nanos));
    }

    private long send(long cost) {
        if (witness != null) {
            witness.add(nowNanos, cost);
        }
        begun = true;
        attempt.timeNanos = nowNanos;
        attempt.cost = (int) cost;
        return runtime.decide(attempt);
    }

    /** The wait for room itself. The runtime's would also count a place in a timed queue, which serves no sooner. */
    private long waitNanos(long cost) {
        long longest = 0;
        for (int i = 0; i < layers.length; i++) {
            longest = Math.max(
                    longest, layers[i].limiter().waitNanos(0, nowNanos, fixedCosts[i] > 0 ? fixedCosts[i] : cost));
        }
        return longest;
    }

    private void pause(long cost) {
        atOnce = 0;
        // An empty bucket only starts to fill at its first request.
        if (!begun
                || (start.tactic() == StartStrategy.Tactic.TRIGGER_BLOCKS
                        && Arrays.stream(layers).anyMatch(this::blockPays))) {
            send(1);
        }
        long waitNanos = waitNanos(cost);
        long nextNanos = ExactMath.plus(nowNanos, waitNanos == Limiter.UNKNOWN ? POLL_NANOS : waitNanos);
        if (costs.batch() > 1 || patient) {
            nextNanos = Math.max(nextNanos, latestWithoutLoss(nextNanos));
        }
        nowNanos = nextNanos;
    }

    private boolean blockPays(ActiveRule layer) {
        long blockNanos =
                layer.rule().limiter().settings().find(FixedWindow.BLOCK).orElse(Durations.NEVER);
        return blockNanos < layer.limiter().waitNanos(0, nowNanos, 1);
    }

    /**
     * How long room can be left to build up. Half a bucket cannot overflow, but whatever is there must be taken before
     * an edge and before the end of each span.
     */
    private long latestWithoutLoss(long soonestNanos) {
        long wanted = Math.min(patient ? fullRoom : fullRoom / 2, Math.min(target, costs.finaleAfter()) - total);
        long waitNanos = waitNanos(Math.max(1, wanted));
        if (waitNanos >= Limiter.UNKNOWN || soonestNanos >= endNanos() || fromNanos == Durations.NEVER) {
            return soonestNanos;
        }
        long latestNanos = Math.min(
                ExactMath.plus(nowNanos, waitNanos),
                ExactMath.plus(fromNanos, spansNanos[spanOf(soonestNanos - fromNanos)] - 1));
        for (int i = 0; i < layers.length && !patient; i++) {
            latestNanos = Math.min(latestNanos, layers[i].limiter().nextEdgeNanos(0, soonestNanos) - 1);
        }
        return latestNanos;
    }

    boolean bottomless() {
        return atOnce > BOTTOMLESS + 4 * fullRoom
                && Textbook.amount(layers[0].rule().limiter().type()).isEmpty();
    }

    /** The cost served within the span at this index. */
    long servedIn(int span) {
        return servedIn[span];
    }

    /** From the first counted request to the one that reached the target, or never. */
    long reachedNanos() {
        return total >= target ? lastServedNanos - fromNanos : Durations.NEVER;
    }

    long steps() {
        return steps;
    }
}
