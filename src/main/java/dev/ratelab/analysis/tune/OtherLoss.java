package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.LossAttribution;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * Requests that are lost, but not because of the tuned rule.
 *
 * @param rule the title of the rule that loses them; empty if it is the backend or a client's timeout
 * @param lost how many, at each of the traffic's {@link Traffic#ends}
 * @param legitimate the same, of those that are not marked abusive
 * @param requests how many the traffic has in all
 */
public record OtherLoss(Optional<String> rule, List<Long> lost, List<Long> legitimate, long requests) {
    static List<OtherLoss> of(TunedRule target, Spec<Algorithm> limiter, Traffic traffic, Progress progress) {
        List<Rule> rules = target.policy().rules();
        if (rules.size() == 1
                && !traffic.reacts()
                && !target.scenario().settings().has(Scenario.BACKEND)) {
            return List.of();
        }
        TunedRule tuned = new TunedRule(target.with(limiter), target.policyIndex(), target.ruleIndex());
        List<Counter> ends = traffic.ends().stream()
                .map(end -> new Counter(tuned.setup(end), target.ruleIndex()).run(progress))
                .toList();
        return IntStream.rangeClosed(0, rules.size())
                .filter(cause -> ends.stream().anyMatch(end -> end.lost[cause] > 0))
                .mapToObj(cause -> new OtherLoss(
                        cause < rules.size() ? Optional.of(rules.get(cause).title(cause)) : Optional.empty(),
                        ends.stream().map(end -> end.lost[cause]).toList(),
                        ends.stream().map(end -> end.legitimate[cause]).toList(),
                        ends.get(0).requests))
                .toList();
    }

    /** Counts by rule, with one more place for the losses that no rule causes. */
    private static final class Counter implements Observer {
        private final RunSetup setup;
        private final LossAttribution blame;
        private final long[] lost;
        private final long[] legitimate;
        private long requests;

        Counter(RunSetup setup, int ruleIndex) {
            this.setup = setup;
            blame = new LossAttribution(setup, ruleIndex);
            lost = new long[setup.policy().rules().size() + 1];
            legitimate = new long[lost.length];
        }

        Counter run(Progress progress) {
            Simulation simulation = new Simulation(setup);
            simulation.observe(this);
            simulation.run(progress);
            return this;
        }

        @Override
        public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
            requests += last ? 1 : 0;
            if (!last || reply == Reply.SERVED || blame.onTunedRule(attempt, reply)) {
                return;
            }
            long rules = blame.rules(attempt, reply);
            if (rules == 0) {
                add(lost.length - 1, attempt);
            }
            for (long rest = rules; rest != 0; rest &= rest - 1) {
                add(Long.numberOfTrailingZeros(rest), attempt);
            }
        }

        private void add(int cause, SimulatedAttempt attempt) {
            lost[cause]++;
            legitimate[cause] += setup.traffic().abusive(attempt.caller) ? 0 : 1;
        }
    }

    /** "Rule a still loses 296 of all 660 requests (44.8%)." */
    public String describe() {
        return rule.map(title -> "Rule " + title + " still loses ").orElse("Overload and timeouts still lose ")
                + range(lost, Numbers::grouped) + " of all " + Words.count(requests, "request") + " ("
                + range(lost, count -> Numbers.percent(Summary.share(count, requests))) + ")"
                + (legitimate.equals(lost)
                        ? ""
                        : Collections.max(legitimate) == 0
                                ? ", all of them abusive"
                                : ", " + range(legitimate, Numbers::grouped) + " of them legitimate")
                + ".";
    }

    private static String range(List<Long> counts, LongFunction<String> format) {
        return Numbers.range(
                counts.stream().mapToDouble(Long::doubleValue).toArray(), count -> format.apply((long) count));
    }
}
