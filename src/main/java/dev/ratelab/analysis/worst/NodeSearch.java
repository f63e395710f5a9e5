package dev.ratelab.analysis.worst;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Settings;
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
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The worst case of one repeated request on one node. It is the best {@link GreedyRun} over all {@link
 * StartStrategies}.
 */
final class NodeSearch {
    /** Up to this many requests, a run sends them one by one as a real client would. */
    static final long MOST_UNITS = 50_000;

    /** After this many steps in all, no further start is tried. */
    private static final long BUDGET = 30_000_000;

    private static final long MOST_SCALE = 10_000;

    /** The best run, and whether it is proved that no traffic gets more. */
    record Best(NodeSearch search, GreedyRun run, boolean proved) {
        long served() {
            return run.servedIn(0);
        }
    }

    final RepeatedRequest request;

    /** The enforced rules that meet the request, as one node runs them. */
    final List<Rule> met;

    /** Those of them that do not give their charge back, and so bound the request. */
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

    /**
     * The rule without its match and key. A fixed cost of 1 is dropped if every request costs 1 anyway, so that the
     * proofs apply.
     */
    private Rule bare(Rule rule) {
        Rule bare = Rule.of(rule.limiter());
        boolean keepsCost = rule.settings().find(Rule.COST).orElse(1L) > 1 || maxCost > 1;
        return keepsCost ? new Rule(bare.settings().withValueFrom(rule.settings(), Rule.COST)) : bare;
    }

    private BoundPolicy bound() {
        return new Witness(request).bind(Policy.of("", binding));
    }

    private boolean additive() {
        return binding.stream().allMatch(Proofs::additive);
    }

    /** The rate of a lone leaky queue that drains no more than a unit in a nanosecond. */
    private Optional<Rate.Fraction> drain() {
        return binding.size() == 1 && !binding.get(0).settings().has(Rule.COST)
                ? Proofs.drain(binding.get(0)).filter(rate -> rate.count() <= rate.nanos())
                : Optional.empty();
    }

    Best best(long spanNanos) {
        long[] spans = {spanNanos};
        Runs runs = runs(spans, Long.MAX_VALUE);
        Comparator<GreedyRun> byServed = Comparator.comparingLong(run -> run.servedIn(0));
        List<GreedyRun> tried = new ArrayList<>(runs.all());
        if (costMatters()) {
            // The best run of small requests is repeated with one of the highest cost in place of its last.
            Map<CostPlan, GreedyRun> bestByPlan = new LinkedHashMap<>();
            runs.all().stream()
                    .filter(run -> run.costs.cost() == 1 && run.servedIn(0) > 0)
                    .forEach(run -> bestByPlan.merge(run.costs, run, BinaryOperator.maxBy(byServed)));
            for (GreedyRun run : bestByPlan.values()) {
                CostPlan costs = run.costs.endingWith(lastCost(), run.servedIn(0) - 1);
                tried.add(new GreedyRun(bound(), run.start, costs, spans, Long.MAX_VALUE, null).run(progress));
            }
        }
        GreedyRun best = Collections.max(tried, byServed);
        // A queue for permits can hold back requests that were charged earlier, and release them together.
        boolean bunches = met.stream().anyMatch(rule -> rule.lendsPermits() && rule.queues());
        boolean proved = binding.size() == 1
                ? runs.complete() && (additive() || drain().isPresent())
                : additive() && best.servedIn(0) == leastOfEachRule(spanNanos);
        return new Best(this, best, proved && !bunches);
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
        long[] most = new long[spansNanos.length];
        runs.forEach(run -> Arrays.setAll(most, span -> Math.max(most[span], run.servedIn(span))));
        return most;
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

    /** The highest cost that can ever pass. A rule that gives its charge back limits this too. */
    private long lastCost() {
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

    private record Runs(List<GreedyRun> all, boolean complete) {}

    private Runs runs(long[] spansNanos, long target) {
        BoundPolicy bound = bound();
        long highestCost = costMatters() ? lastCost() : 1;
        StartStrategies starts = new StartStrategies(bound, maxCost, highestCost);
        boolean complete = starts.complete();
        boolean large = Math.min(target, expected(spansNanos[spansNanos.length - 1])) > mostUnits;
        boolean batches = additive() || drain().isPresent();
        long leastRoom = met.stream().mapToLong(rule -> rule.gauge().full()).reduce(InputLimits.COST, Math::min);
        long batch = large && batches ? leastRoom : 1;
        List<StartStrategy> tried =
                new ArrayList<>(large && !batches ? chosenOnSmallCopy(spansNanos, target) : starts.all());
        if (drain().isPresent() && (!large || Arrays.stream(spansNanos).anyMatch(this::roundingPays))) {
            // The wait of the request with this number is the one that is rounded up most.
            Rate.Fraction rate = drain().get();
            long units = BigInteger.valueOf(rate.nanos())
                    .modInverse(BigInteger.valueOf(rate.count()))
                    .longValueExact();
            boolean needed = spansNanos.length == 1 && target == Long.MAX_VALUE && roundingPays(spansNanos[0]);
            if (units <= (needed ? Witness.MOST_ROWS / 2 : MOST_UNITS)) {
                tried.add(StartStrategy.underWayAt(ExactMath.mulDivUp(units, rate.nanos(), rate.count())));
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
            for (CostPlan costs : costPlans(underWay ? 1 : batch, highestCost, target)) {
                GreedyRun run = new GreedyRun(bound, start, costs, spansNanos, target, null).run(progress);
                runs.add(run);
                steps += run.steps();
                if (run.unlimited()) {
                    return new Runs(List.of(run), false);
                }
            }
        }
        return new Runs(runs, complete);
    }

    /**
     * If very many requests must go one by one, only the starts that are best on a scaled-down copy of the rules are
     * tried.
     */
    private List<StartStrategy> chosenOnSmallCopy(long[] spansNanos, long target) {
        long scale = Math.min(target, expected(spansNanos[spansNanos.length - 1])) / (MOST_UNITS / 10) + 1;
        Settings cluster =
                Settings.NONE.with(Cluster.NODES, Math.min(scale, MOST_SCALE)).with(Cluster.DIVIDE, true);
        Policy small = new Policy(Policy.of("", binding).settings().with(Policy.CLUSTER, cluster));
        boolean racing = target != Long.MAX_VALUE;
        List<GreedyRun> runs = new NodeSearch(small, request, 1, Long.MAX_VALUE, progress)
                .runs(spansNanos, racing ? ExactMath.mulDivUp(target, 1, cluster.get(Cluster.NODES)) : target)
                .all();
        IntFunction<Comparator<GreedyRun>> order =
                span -> Comparator.comparingLong(run -> racing ? -run.reachedNanos() : run.servedIn(span));
        return IntStream.range(0, spansNanos.length)
                .mapToObj(span -> Collections.max(runs, order.apply(span)).start)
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

    /** The cost at which a limit on cost and a limit on requests fill together. Higher costs leave room unused. */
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

    /**
     * A queue rounds its waits up. So a span that begins with the wait that is rounded most can hold one more request.
     */
    private boolean roundingPays(long spanNanos) {
        Rate.Fraction rate = drain().orElseThrow();
        return ExactMath.mulDivUp(spanNanos, rate.count(), rate.nanos())
                > 1 + ExactMath.mulDiv(spanNanos - 1, rate.count(), rate.nanos());
    }
}
