package dev.ratelab.analysis.compare;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.Comparator;

/**
 * How two policies' verdicts on the same requests differ, by first attempts.
 *
 * @param refused served by the first policy and refused by the second
 * @param served the other way round
 * @param retimed served by both, but more than a millisecond apart
 */
public record Disagreement(long requests, long refused, long served, long retimed) {
    private static final int STEP = 512;
    private static final Comparator<Simulation> BY_PROGRESS = Comparator.comparing(Simulation::finished)
            .thenComparingInt(Simulation::nextId)
            .thenComparingLong(Simulation::nowNanos);

    public long differing() {
        return refused + served + retimed;
    }

    /** Runs both side by side. A verdict is then stored only until the other run reaches the same request. */
    public static Disagreement between(RunSetup first, RunSetup second, Progress progress) {
        Matcher matcher = new Matcher();
        Simulation one = new Simulation(first);
        Simulation other = new Simulation(second);
        one.observe(matcher.side(true));
        other.observe(matcher.side(false));
        while (!one.finished() || !other.finished()) {
            Simulation behind = BY_PROGRESS.compare(one, other) <= 0 ? one : other;
            behind.runUntil(Durations.NEVER, (long) behind.arrivals() + STEP, progress);
        }
        return new Disagreement(matcher.requests, matcher.refused, matcher.served, matcher.retimed);
    }

    private static final class Matcher {

        private final Int2LongOpenHashMap ahead = new Int2LongOpenHashMap(4 * STEP);
        private long requests;
        private long refused;
        private long served;
        private long retimed;

        Observer side(boolean isFirst) {
            return new Observer() {
                @Override
                public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                    if (attempt.number == 0 && ahead.containsKey(attempt.id)) {
                        long waiting = ahead.remove(attempt.id);
                        compare(isFirst ? verdict : waiting, isFirst ? waiting : verdict);
                    } else if (attempt.number == 0) {
                        ahead.put(attempt.id, verdict);
                    }
                }
            };
        }

        private void compare(long first, long second) {
            requests++;
            refused += first >= 0 && second < 0 ? 1 : 0;
            served += first < 0 && second >= 0 ? 1 : 0;
            retimed += first >= 0 && second >= 0 && Math.abs(first - second) > Durations.MILLISECOND ? 1 : 0;
        }
    }
}
