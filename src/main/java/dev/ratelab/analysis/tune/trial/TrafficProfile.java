package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What the traffic asks of the tuned rule, whatever its setting. */
public final class TrafficProfile {
    /** A request that costs this many times the mean is large. All such requests could be lost within a goal's share. */
    private static final int LARGE_TIMES_MEAN = 10;

    /** A bucket that refills only just faster than it is used would fill too slowly to matter. */
    private static final double REFILL_MARGIN = 1.1;

    private final TunedRule target;
    private final RequestCounts sent = new RequestCounts();
    private final Set<String> protectedTiers;
    private long largestCost = 1;
    private long legitimateCost;

    /** What the busiest key that sends a large request takes with its ordinary ones. */
    private final double ordinaryCostPerNano;

    public TrafficProfile(TunedRule target, Traffic traffic, Goals goals, Progress progress) {
        this.target = target;
        RunSetup setup = target.setup(traffic);
        LossAttribution blame = new LossAttribution(setup, target.ruleIndex());
        byte[] kinds = RequestCounts.kinds(traffic, goals);
        BitSet protectedCallers = new BitSet();
        BitSet matchedCallers = new BitSet();
        FirstAttempts.forEach(setup, progress, attempt -> {
            int kind = kinds[attempt.caller];
            boolean matched = blame.matches(attempt);
            sent.add(kind, matched);
            if (kind == RequestCounts.PROTECTED) {
                protectedCallers.set(attempt.caller);
            }
            if (matched && kind != RequestCounts.ABUSIVE) {
                matchedCallers.set(attempt.caller);
                largestCost = Math.max(largestCost, attempt.cost);
                legitimateCost += attempt.cost;
            }
        });
        double largeCost = LARGE_TIMES_MEAN * (double) legitimateCost / sent.matchedLegitimate();
        ordinaryCostPerNano =
                largestCost >= largeCost && !target.rule().settings().has(Rule.COST)
                        ? (double) ordinaryCost(setup, blame, largeCost, progress)
                                / Math.max(Durations.SECOND, traffic.endNanos() - traffic.firstNanos())
                        : 0;
        protectedTiers = protectedCallers.stream().mapToObj(traffic::tier).collect(Collectors.toSet());
        // A rare cost in a source's mix counts even if this seed did not draw it.
        matchedCallers.stream()
                .mapToObj(traffic::emitter)
                .distinct()
                .flatMap(emitter -> emitter.source().settings().get(Source.COST).stream())
                .forEach(cost -> largestCost = Math.max(largestCost, cost.value()));
        largestCost = target.rule().settings().find(Rule.COST).orElse(largestCost);
    }

    private static long ordinaryCost(RunSetup setup, LossAttribution blame, double largeCost, Progress progress) {
        Long2LongOpenHashMap costByKey = new Long2LongOpenHashMap();
        LongOpenHashSet sendsLarge = new LongOpenHashSet();
        FirstAttempts.forEach(setup, progress, attempt -> {
            if (blame.matches(attempt) && !setup.traffic().abusive(attempt.caller)) {
                if (attempt.cost >= largeCost) {
                    sendsLarge.add(blame.key(attempt));
                } else {
                    costByKey.addTo(blame.key(attempt), attempt.cost);
                }
            }
        });
        return sendsLarge.longStream().map(costByKey::get).max().orElse(0);
    }

    long requests() {
        return sent.all();
    }

    public boolean hasAbuse() {
        return sent.all(RequestCounts.ABUSIVE) > 0;
    }

    /** The most that the rule charges a legitimate request. */
    public long largestCost() {
        return largestCost;
    }

    /** Whether a legitimate request could never fit this setting, however long its client waited. */
    public boolean isLockedOutBy(Spec<Algorithm> limiter) {
        if (largestCost == 1) {
            return false;
        }
        Spec<Algorithm> onNode = target.policy().limiterOnNode(Rule.of(limiter));
        // A bucket that starts above its capacity has room only once.
        if (Textbook.amount(onNode.type()).isPresent()) {
            return roomBesideOrdinaryRequests(onNode) < largestCost;
        }
        Limiter fresh = onNode.type().create(onNode.settings(), new Limiter.Context(1, 0));
        return fresh.waitNanos(0, 0, largestCost) == Durations.NEVER;
    }

    /** A key's ordinary requests hold a part of a window all the time, and keep a bucket from filling unless it refills faster. */
    private long roomBesideOrdinaryRequests(Spec<Algorithm> onNode) {
        double costPerNano = ordinaryCostPerNano / target.policy().stores();
        Rate rate = onNode.type().stated(onNode.settings()).orElseThrow();
        if (onNode.settings().has(Algorithm.WINDOW)) {
            return Evaluator.amount(onNode) - (long) (costPerNano * rate.periodNanos());
        }
        return rate.perNano() >= REFILL_MARGIN * costPerNano ? Evaluator.amount(onNode) : 0;
    }

    /** Refuses a question that every setting would pass only because the traffic has nothing to measure it on. */
    public void check(Study study, Traffic traffic) {
        String rule = "the rule " + Words.quote(target.title());
        refuseIf(sent.all() == 0, "the traffic has no requests to tune on");
        refuseIf(sent.matched() == 0, rule + " matches no request, so its settings change nothing");
        List<String> tiers =
                traffic.tiers().stream().filter(tier -> !tier.isEmpty()).toList();
        for (String tier : study.goals().protectedTiers()) {
            refuseIf(tiers.isEmpty(), "no tier can be protected, because the traffic has none");
            if (!tiers.contains(tier)) {
                throw Words.unknown("tier", tier, tiers);
            }
            refuseIf(
                    !protectedTiers.contains(tier),
                    "the tier " + Words.quote(tier) + " cannot be protected, because no legitimate request has it");
        }
        refuseIf(
                study.asksAbout(Measure.PROTECTED_REJECTED) && protectedTiers.isEmpty(),
                "protected requests cannot be counted until a goal names the tiers to protect");
        refuseIf(
                study.asksAbout(Measure.ABUSE_ADMITTED) && !hasAbuse(),
                "abuse cannot be measured, because "
                        + (traffic.hasAbuse()
                                ? "no abusive source sends a request"
                                : "no source is marked \"abusive\""));
        refuseIf(
                study.asksAbout(Measure.LEGITIMATE_REJECTED) && sent.matchedLegitimate() == 0,
                "legitimate losses cannot be measured, because " + rule + " matches only abusive requests");
    }

    private static void refuseIf(boolean condition, String reason) {
        if (condition) {
            throw new InputException(reason);
        }
    }
}
