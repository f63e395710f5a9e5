package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.nginx.Nginx;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.PolicyRuntime;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The openings worth trying, found by asking the real limiters where their edges are and when they are rested. */
final class Openings {
    /** The other half of the simulated time is left for the span. */
    private static final long LATEST_START_NANOS = InputLimits.SIMULATED_NANOS / 2;

    private final BoundPolicy bound;
    private final Set<Opening> found = new LinkedHashSet<>();
    private boolean complete = true;

    /** The dearest request costs {@code maxCost}, and the dearest that can pass {@code passingCost}. */
    Openings(BoundPolicy bound, long maxCost, long passingCost) {
        this.bound = bound;
        add(0, 0);
        addAround(0);
        addAround(1);
        long room = new PolicyRuntime(bound).remaining(new Attempt(), 0);
        if (maxCost > room) {
            // A request that is too large starts a bucket's grid without spending a token.
            addAround(room + 1);
        }
        List<Rule> rules = bound.policy().rules();
        rules.stream()
                .map(Rule::limiter)
                .filter(limiter -> limiter.type() instanceof Nginx)
                .forEach(this::addLossless);
        if (passingCost > 1) {
            // Leaves so much of a period that a dear request which borrows ahead needs just one unit of its last.
            rules.stream()
                    .filter(Openings::unknown)
                    .filter(rule -> rule.gauge().full() > 0)
                    .forEach(rule -> add(
                            Math.min(
                                    passingCost,
                                    Math.floorMod(1 - passingCost, rule.gauge().full())),
                            0));
        }
        List<Opening> plain = all();
        if (rules.stream().anyMatch(rule -> rule.limiter().settings().has(FixedWindow.BLOCK))) {
            plain.forEach(opening -> found.add(opening.with(Opening.Trick.TRIP_BLOCKS)));
        }
        if (rules.stream().anyMatch(Openings::unknown)) {
            for (Opening.Trick trick :
                    List.of(Opening.Trick.WAIT_FOR_ALL, Opening.Trick.HESITATE, Opening.Trick.DAWDLE)) {
                plain.forEach(opening -> found.add(opening.with(trick)));
            }
        }
    }

    List<Opening> all() {
        return List.copyOf(found);
    }

    /** False if an opening lay too far in the future to try. */
    boolean complete() {
        return complete;
    }

    private static boolean unknown(Rule rule) {
        return Textbook.amount(rule.limiter().type()).isEmpty();
    }

    private void addAround(long primerCost) {
        PolicyRuntime gate = new PolicyRuntime(bound);
        Attempt attempt = new Attempt();
        long roomWhenNew = gate.remaining(attempt, 0);
        long restNanos = 0;
        if (primerCost > 0) {
            attempt.cost = (int) primerCost;
            gate.decide(attempt);
            restNanos = restNanos(gate);
        }
        for (ActiveRule layer : gate.layers()) {
            Rule rule = layer.rule();
            if (primerCost > 0 && (unknown(rule) || roomWhenNew < rule.gauge().full())) {
                add(primerCost, restNanos);
            }
            long periodNanos = rule.stated().map(Rate::periodNanos).orElse(Durations.SECOND);
            // Where segments differ by a nanosecond, the first of a clock window is the longest.
            long clockEdgeNanos = periodNanos - Math.floorMod(bound.startEpochNanos(), periodNanos);
            for (long afterNanos : new long[] {0, restNanos, primerCost == 0 ? clockEdgeNanos : 0}) {
                long edgeNanos = layer.limiter().nextEdgeNanos(0, afterNanos);
                if (edgeNanos != Durations.NEVER) {
                    add(primerCost, edgeNanos - 1);
                    addRunUps(primerCost, rule, edgeNanos);
                }
            }
            if (unknown(rule)) {
                addTimeScales(primerCost, rule, restNanos, periodNanos);
            }
        }
    }

    /** nginx rounds down what has drained since the last request, which loses nothing only after certain gaps. */
    private void addLossless(Spec<Algorithm> nginx) {
        BigInteger thousandths =
                BigInteger.valueOf(Nginx.thousandthsPerSecond(nginx.settings().get(Nginx.RATE)));
        long gapNanos =
                Durations.SECOND / thousandths.gcd(BigInteger.valueOf(1000)).longValue();
        found.add(Opening.onGrid(Durations.MILLISECOND - 1, gapNanos));
    }

    private long restNanos(PolicyRuntime gate) {
        long restNanos = gate.layers().stream()
                .mapToLong(layer ->
                        layer.limiter().resetNanos(0, 0, layer.rule().gauge().full()))
                .filter(nanos -> nanos < Limiter.UNKNOWN)
                .max()
                .orElse(0);
        complete &= restNanos <= LATEST_START_NANOS;
        return Math.min(restNanos, LATEST_START_NANOS);
    }

    /** Starts early enough to get one rule's whole allowance through the slower rules before its edge. */
    private void addRunUps(long primerCost, Rule rule, long edgeNanos) {
        for (Rule other : bound.policy().rules()) {
            long more = rule.gauge().full() - other.gauge().full();
            if (more <= 0 || other.stated().isEmpty()) {
                continue;
            }
            Rate rate = other.stated().get();
            long neededNanos = Math.min(edgeNanos, rate.nanosFor(more));
            add(primerCost, edgeNanos - 1 - neededNanos);
            long periods = ExactMath.mulDivUp(neededNanos, 1, rate.periodNanos());
            for (long some = periods; some > 0; some = Math.min(some - 1, some * 3 / 4)) {
                add(primerCost, edgeNanos - 1 - some * rate.periodNanos());
            }
        }
    }

    /** For a limiter that nothing is known of, every length of time in its settings may be where something changes. */
    private void addTimeScales(long primerCost, Rule rule, long restNanos, long periodNanos) {
        List<Long> scales = new ArrayList<>(List.of(periodNanos, Durations.SECOND, 10 * Durations.SECOND));
        for (Param<?> param : rule.limiter().type().params()) {
            if (param.kind() instanceof Kind.Span
                    && rule.limiter().settings().find(param).orElse(null) instanceof Long nanos) {
                scales.add(nanos);
            }
        }
        for (long nanos : scales) {
            if (primerCost > 0) {
                for (long startNanos : new long[] {nanos, restNanos + nanos}) {
                    add(primerCost, startNanos - 1);
                    add(primerCost, startNanos);
                }
            } else if (nanos * rule.stated().map(Rate::perNano).orElse(0.0) < Search.MOST_UNITS) {
                found.add(Opening.underWayAt(nanos));
            }
        }
    }

    private void add(long primerCost, long startNanos) {
        if (startNanos > LATEST_START_NANOS) {
            complete = false;
        } else if (startNanos >= 0) {
            found.add(Opening.at(primerCost, startNanos));
        }
    }
}
