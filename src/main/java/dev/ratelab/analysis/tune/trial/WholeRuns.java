package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.SummaryCollector;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Metric;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Judges a setting by running the whole simulation, which suits any policy, limiter and traffic. */
final class WholeRuns implements Evaluator {
    /** How many attempts a run goes on for before it looks at its losses again. */
    private static final int STEP = 4096;

    private final RunSetup setup;
    private final Goals goals;
    private final int ruleIndex;
    private final long peakSpanNanos;
    private final long backendSpanNanos;
    private final boolean timed;
    private final long fromNanos;
    private final byte[] kinds;
    private final LossAttribution blame;
    private @Nullable RequestCounts sentInAll;

    /** Attempts before {@code fromNanos} are decided, and so warm the limiter up, but are not counted. */
    WholeRuns(TunedRule target, RunSetup setup, Goals goals, boolean timed, long fromNanos) {
        this.setup = setup;
        ruleIndex = target.ruleIndex();
        peakSpanNanos = target.scenario().peakSpanNanos();
        backendSpanNanos = goals.backendSpanNanos();
        this.goals = goals;
        this.timed = timed;
        this.fromNanos = fromNanos;
        kinds = RequestCounts.kinds(setup.traffic(), goals);
        blame = new LossAttribution(setup, ruleIndex);
    }

    /** Matching and keys do not depend on the limiter, so they are worked out only once. */
    private RunSetup with(Spec<Algorithm> limiter, long shiftNanos) {
        List<Rule> rules = new ArrayList<>(setup.policy().rules());
        rules.set(ruleIndex, rules.get(ruleIndex).with(limiter));
        rules.replaceAll(rule -> shiftNanos == 0 ? rule : rule.with(ClockPhases.shifted(rule.limiter(), shiftNanos)));
        BoundPolicy old = setup.bound();
        BoundPolicy bound = new BoundPolicy(
                old.policy().withRules(rules),
                old.directory(),
                old.allowed(),
                old.scopes(),
                old.startEpochNanos() + shiftNanos,
                old.seed());
        return new RunSetup(setup.traffic(), bound, setup.backend(), setup.firstClosedLoopId());
    }

    @Override
    public double[] measure(Spec<Algorithm> limiter, long shiftNanos, Progress progress) {
        RunSetup tried = with(limiter, shiftNanos);
        SummaryCollector peaks = timed ? tally(tried, peakSpanNanos) : null;
        SummaryCollector passed = timed && backendSpanNanos != peakSpanNanos ? tally(tried, backendSpanNanos) : null;
        Counter counter = new Counter();
        Observer all = peaks == null ? counter : counter.and(passed == null ? peaks : peaks.and(passed));
        Simulation simulation = new Simulation(tried);
        simulation.observe(fromNanos == 0 ? all : later(all));
        simulation.run(progress);
        double[] values = counter.losses.values(counter.sent);
        if (peaks != null) {
            Summary summary = peaks.summary(simulation);
            ToDoubleFunction<Metric> measured =
                    metric -> summary.whyUnmeasured(metric).isPresent() ? Double.NaN : summary.value(metric);
            values[Measure.PEAK.ordinal()] = measured.applyAsDouble(Metric.PEAK);
            values[Measure.BACKEND_RATE.ordinal()] = passed == null
                    ? measured.applyAsDouble(Metric.PEAK_OF_ALL)
                    : passed.summary(simulation).value(Metric.PEAK_OF_ALL);
            values[Measure.WAIT_P99.ordinal()] = measured.applyAsDouble(Metric.WAIT_P99);
            values[Measure.WAIT_MAX.ordinal()] = measured.applyAsDouble(Metric.WAIT_MAX);
            values[Measure.BACKEND_P99.ordinal()] = measured.applyAsDouble(Metric.LATENCY_P99);
        }
        return values;
    }

    /** Losses only grow, so a run can stop once they pass a goal. Closed-loop users leave no total to hold them against. */
    @Override
    public boolean promising(Spec<Algorithm> limiter, Progress progress) {
        boolean boundsLosses =
                goals.measures().stream().anyMatch(measure -> !measure.timed() && measure != Measure.ABUSE_ADMITTED);
        if (!boundsLosses || !setup.traffic().crowds().isEmpty()) {
            return true;
        }
        RequestCounts sent = sentInAll(progress);
        Counter counter = new Counter();
        Simulation simulation = new Simulation(with(limiter, 0));
        simulation.observe(counter);
        while (!simulation.finished()) {
            simulation.runUntil(Durations.NEVER, (long) simulation.arrivals() + STEP, progress);
            if (goals.losesTooMuch(counter.losses.values(sent))) {
                return false;
            }
        }
        return true;
    }

    private synchronized RequestCounts sentInAll(Progress progress) {
        if (sentInAll == null) {
            RequestCounts sent = new RequestCounts();
            FirstAttempts.forEach(setup, progress, attempt -> sent.add(kinds[attempt.caller], blame.matches(attempt)));
            sentInAll = sent;
        }
        return sentInAll;
    }

    private SummaryCollector tally(RunSetup tried, long spanNanos) {
        return fromNanos == 0 ? new SummaryCollector(tried, spanNanos) : SummaryCollector.ofPart(tried, spanNanos);
    }

    private Observer later(Observer observer) {
        return new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                if (attempt.timeNanos >= fromNanos) {
                    observer.decided(attempt, verdict, nowNanos);
                }
            }

            @Override
            public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
                if (attempt.timeNanos >= fromNanos) {
                    observer.replied(attempt, reply, last, nowNanos);
                }
            }
        };
    }

    private final class Counter implements Observer.Bulk {
        final LossCounts losses = new LossCounts();
        final RequestCounts sent = new RequestCounts();

        /** Batches come from a lone rule that matches every request. */
        @Override
        public void decided(Batch batch) {
            for (int row = batch.fromRow; row < batch.toRow; row++) {
                int kind = kinds[batch.requests.caller[row]];
                sent.add(kind, true);
                if (batch.verdicts[row] < 0) {
                    losses.add(batch.requests.client[row], kind, 1);
                }
            }
        }

        @Override
        public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
            if (!last) {
                return;
            }
            int kind = kinds[attempt.caller];
            sent.add(kind, blame.matches(attempt));
            if (reply != Reply.SERVED && blame.onTunedRule(attempt, reply)) {
                losses.add(attempt.client, kind, 1);
            } else if (reply != Reply.SERVED) {
                losses.addOther(kind);
            }
        }
    }

    @Override
    public long leastAmount(Spec<Algorithm> boundless, long shiftNanos, Progress progress) {
        Simulation simulation = new Simulation(with(boundless, shiftNanos));
        ActiveRule layer = simulation.runtime().layers().get(ruleIndex);
        long amount = Evaluator.amount(boundless);
        boolean reacts = setup.traffic().reacts();
        long[] least = {1};
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt attempt) {
                need(attempt, attempt.timeNanos);
            }

            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                // Another rule's refusal carries a Retry-After, which this rule must not lengthen.
                if (verdict < 0 && reacts) {
                    need(attempt, nowNanos);
                }
            }

            private void need(SimulatedAttempt attempt, long nowNanos) {
                int slot = layer.slot(attempt);
                if (slot != ActiveRule.OUTSIDE) {
                    least[0] = Math.max(
                            least[0], amount - layer.limiter().remaining(slot, nowNanos) + layer.cost(attempt));
                }
            }
        });
        simulation.run(progress);
        return least[0];
    }
}
