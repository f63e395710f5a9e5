package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.PolicyRuntime;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The worst case of one request on one node: the best of the runs from every start. */
final class NodeSearch {
    /** Up to this many requests, a run sends them one by one as a real client would. */
    static final long MOST_UNITS = 50_000;

    /** After this many steps, no further start is tried. */
    private static final long BUDGET = 30_000_000;

    private static final long MOST_SCALE = 10_000;

    /** A run, and whether it is proved that none does better. */
    record Best(GreedyRun run, boolean proved) {
        long served() {
            return run.servedIn(0);
        }
    }

    final RepeatedRequest request;

    /** The enforced rules that meet the request, as one node runs them. */
    final List<Rule> met;

    /** Those of them that keep what they charge. */
    final List<Rule> binding;

    private final long maxCost;
    private final long mostUnits;
    private final Progress progress;

    NodeSearch(Policy policy, RepeatedRequest request, long maxCost, long mostUnits, Progress progress) {
        this.request = request;
        this.maxCost = maxCost;
        this.mostUnits = mostUnits;
        this.progress = progress;
        met = request.meets(policy).stream()
                .map(rule -> rule.with(policy.limiterOnNode(rule)))
                .toList();
        binding = met.stream()
                .filter(rule -> !request.refundedBy(rule))
                .map(this::bare)
                .toList();
    }

    /** The rule for one key. A fixed cost of 1 is dropped where it is every request's own, so that proofs apply. */
    private Rule bare(Rule rule) {
        Rule bare = Rule.of(rule.limiter());
        return rule.settings()
                .find(Rule.COST)
                .filter(cost -> cost > 1 || maxCost > 1)
                .map(cost -> new Rule(bare.settings().with(Rule.COST, cost)))
                .orElse(bare);
    }

    private BoundPolicy bound() {
        return new Witness(request).bind(Policy.of("", binding));
    }

    private boolean additive() {
        return binding.stream().allMatch(Textbook::additive);
    }

    /** The rate of a lone leaky queue that drains no more than a unit in a nanosecond. */
    private Optional<Rate.Fraction> drain() {
        return binding.size() == 1
                        && Textbook.queues(binding.get(0).limiter())
                        && !binding.get(0).settings().has(Rule.COST)
                ? binding.get(0).stated().map(Rate::fraction).filter(rate -> rate.count() <= rate.nanos())
                : Optional.empty();
    }

    Best best(long spanNanos) {
        long[] spans = {spanNanos};
        Runs runs = runs(spans, Long.MAX_VALUE);
        Comparator<GreedyRun> byServed = Comparator.comparingLong(run -> run.servedIn(0));
        List<GreedyRun> tried = new ArrayList<>(runs.all());
        if (costMatters()) {
            runs.all().stream()
                    .filter(run -> run.costs.cost() == 1 && run.servedIn(0) > 0)
                    .collect(Collectors.toMap(
                            run -> run.costs, run -> run, BinaryOperator.maxBy(byServed), LinkedHashMap::new))
                    .forEach((costs, run) -> tried.add(new GreedyRun(
                                    bound(),
                                    run.start,
                                    costs.endingWith(finaleCost(), run.servedIn(0) - 1),
                                    spans,
                                    Long.MAX_VALUE,
                                    null)
                            .run(progress)));
        }
        GreedyRun best = Collections.max(tried, byServed);
        // A queue for permits can hold back requests that were charged earlier, and release them together.
        boolean bunches = met.stream().anyMatch(rule -> rule.lendsPermits() && rule.queues());
        boolean proved = binding.size() == 1
                ? runs.complete() && (additive() || drain().isPresent())
                : additive() && best.servedIn(0) == leastOfEachRule(spanNanos);
        return new Best(best, proved && !bunches);
    }

    /** Layered rules cannot pass more than any one of them would alone. */
    private long leastOfEachRule(long spanNanos) {
        long least = Long.MAX_VALUE;
        for (Rule rule : binding) {
            Rate rate = rule.stated().orElseThrow();
            if (spanNanos * rate.perNano() / rule.gauge().full() < mostUnits + MOST_UNITS) {
                Best alone = new NodeSearch(Policy.of("", List.of(rule)), request, InputLimits.COST, 0, progress)
                        .best(spanNanos);
                least = alone.proved() ? Math.min(least, alone.served()) : least;
            }
        }
        return least;
    }

    Witness witness(Best best, long spanNanos) {
        Witness witness = new Witness(request);
        new GreedyRun(bound(), best.run().start, best.run().costs, new long[] {spanNanos}, Long.MAX_VALUE, witness)
                .run(progress);
        return witness;
    }

    /** The most served in each of these ascending spans. */
    long[] curve(long[] spansNanos) {
        if (costMatters()) {
            return Arrays.stream(spansNanos).map(span -> best(span).served()).toArray();
        }
        List<GreedyRun> runs = runs(spansNanos, Long.MAX_VALUE).all();
        return IntStream.range(0, spansNanos.length)
                .mapToLong(span ->
                        runs.stream().mapToLong(run -> run.servedIn(span)).max().orElseThrow())
                .toArray();
    }

    /** The shortest time from the first to the last of requests that come to this much, or never. */
    long quickestNanos(long target) {
        return runs(new long[] {InputLimits.SIMULATED_NANOS}, target).all().stream()
                .mapToLong(GreedyRun::reachedNanos)
                .min()
                .orElseThrow();
    }

    private boolean costMatters() {
        return maxCost > 1 && !additive();
    }

    /** The largest cost that can ever pass, which a rule that gives its charge back limits too. */
    private long finaleCost() {
        PolicyRuntime runtime = new PolicyRuntime(new Witness(request)
                .bind(Policy.of("", met.stream().map(this::bare).toList())));
        Attempt attempt = new Attempt();
        long passes = 1;
        for (long fails = maxCost + 1; fails - passes > 1; ) {
            attempt.cost = (int) ((passes + fails) / 2);
            if (runtime.waitNanos(attempt, 0) == Durations.NEVER) {
                fails = attempt.cost;
            } else {
                passes = attempt.cost;
            }
        }
        return passes;
    }

    private static long leastRoom(List<Rule> rules) {
        return rules.stream().mapToLong(rule -> rule.gauge().full()).min().orElse(Long.MAX_VALUE);
    }

    private record Runs(List<GreedyRun> all, boolean complete) {}

    private Runs runs(long[] spansNanos, long target) {
        BoundPolicy bound = bound();
        long dearest = costMatters() ? finaleCost() : 1;
        StartStrategies starts = new StartStrategies(bound, maxCost, dearest);
        boolean complete = starts.complete();
        boolean large = Math.min(target, expected(spansNanos[spansNanos.length - 1])) > mostUnits;
        boolean batches = additive() || drain().isPresent();
        long batch = large && batches ? Math.min(InputLimits.COST, leastRoom(met)) : 1;
        List<StartStrategy> tried = new ArrayList<>(large && !batches ? rehearsed(spansNanos, target) : starts.all());
        if (drain().isPresent() && (!large || Arrays.stream(spansNanos).anyMatch(this::roundingPays))) {
            long units = unitsToBestRounding();
            if (units
                    <= (spansNanos.length == 1 && target == Long.MAX_VALUE && roundingPays(spansNanos[0])
                            ? Witness.MOST_ROWS / 2
                            : MOST_UNITS)) {
                tried.add(StartStrategy.underWayAt(ExactMath.mulDivUp(
                        units, drain().get().nanos(), drain().get().count())));
            } else {
                complete &= !roundingPays(spansNanos[0]);
            }
        }
        List<GreedyRun> runs = new ArrayList<>();
        long steps = 0;
        for (StartStrategy start : tried) {
            if (steps > BUDGET) {
                return new Runs(runs, false);
            }
            boolean underWay = start.countFromNanos() > start.startNanos();
            for (CostPlan costs : costPlans(underWay ? 1 : batch, dearest, target)) {
                GreedyRun run = new GreedyRun(bound, start, costs, spansNanos, target, null).run(progress);
                runs.add(run);
                steps += run.steps();
                if (run.bottomless()) {
                    return new Runs(List.of(run), false);
                }
            }
        }
        return new Runs(runs, complete);
    }

    /** Where requests must go one by one and there are very many, a scaled-down copy of the rules picks the start. */
    private List<StartStrategy> rehearsed(long[] spansNanos, long target) {
        long scale = Math.min(target, expected(spansNanos[spansNanos.length - 1])) / (MOST_UNITS / 10) + 1;
        Settings cluster =
                Settings.NONE.with(Cluster.NODES, Math.min(scale, MOST_SCALE)).with(Cluster.DIVIDE, true);
        Policy small = new Policy(Policy.of("", binding).settings().with(Policy.CLUSTER, cluster));
        boolean racing = target != Long.MAX_VALUE;
        List<GreedyRun> runs = new NodeSearch(small, request, 1, Long.MAX_VALUE, progress)
                .runs(spansNanos, racing ? ExactMath.mulDivUp(target, 1, cluster.get(Cluster.NODES)) : target)
                .all();
        return IntStream.range(0, spansNanos.length)
                .mapToObj(span -> Collections.max(
                                runs,
                                Comparator.comparingLong(run -> racing ? -run.reachedNanos() : run.servedIn(span)))
                        .start)
                .distinct()
                .toList();
    }

    private List<CostPlan> costPlans(long batch, long cost, long target) {
        List<CostPlan> costPlans = new ArrayList<>(List.of(CostPlan.of(1, batch)));
        if (costMatters()) {
            if (drain().isEmpty()) {
                costPlans.add(CostPlan.of(cost, 1));
                costPlans.add(CostPlan.of(1, batch).beginningWith(cost));
                balancedCost()
                        .filter(each -> each > 1 && each < cost)
                        .ifPresent(each -> costPlans.add(CostPlan.of(each, 1)));
            }
            if (target != Long.MAX_VALUE) {
                costPlans.add(CostPlan.of(1, batch).endingWith(cost, Math.max(0, target - cost)));
            }
        }
        return costPlans;
    }

    /** The cost at which a limit on cost and a limit on requests fill together. Dearer requests leave room unused. */
    private Optional<Long> balancedCost() {
        return leastPerNano(true)
                .flatMap(cost -> leastPerNano(false).map(requests -> (long) Math.ceil(cost / requests)));
    }

    private Optional<Double> leastPerNano(boolean ofCost) {
        return binding.stream()
                .filter(rule -> rule.countsCost() == ofCost)
                .flatMap(rule -> rule.stated().stream())
                .map(Rate::perNano)
                .min(Comparator.naturalOrder());
    }

    /** About how much passes in a span. */
    private long expected(long spanNanos) {
        return binding.stream()
                .mapToLong(rule -> (long) (rule.gauge().full()
                        + spanNanos * rule.stated().map(Rate::perNano).orElse(0.0)))
                .min()
                .orElseThrow();
    }

    /** A queue's waits round up, so a span that begins with the most rounded one can hold a request more. */
    private boolean roundingPays(long spanNanos) {
        Rate.Fraction rate = drain().orElseThrow();
        return ExactMath.mulDivUp(spanNanos, rate.count(), rate.nanos())
                > 1 + ExactMath.mulDiv(spanNanos - 1, rate.count(), rate.nanos());
    }

    private long unitsToBestRounding() {
        Rate.Fraction rate = drain().orElseThrow();
        return BigInteger.valueOf(rate.nanos())
                .modInverse(BigInteger.valueOf(rate.count()))
                .longValueExact();
    }
}
