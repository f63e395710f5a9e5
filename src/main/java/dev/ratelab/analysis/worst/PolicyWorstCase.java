package dev.ratelab.analysis.worst;

import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * One policy's worst case over a span, beside its stated limit and what the present traffic got. If the policy changes during
 * a run, all three are those of its last settings.
 */
public final class PolicyWorstCase {
    private static final int CURVE_POINTS = 360;

    private final WorstCaseSearch search;
    private final PresentTraffic present;
    private final Finding searched;
    private final Finding finding;
    private final Optional<LimitComparison> limit;
    private final Optional<Finding> atAnyCost;

    /** The figure without refunds and a store's faults, if with them there is no bound. */
    private final Optional<Finding> withoutLoopholes;

    /** The lines of a policy's chart, at the same ascending spans. A line that does not apply is empty. */
    @SuppressWarnings("ArrayRecordComponent") // They are only drawn, and never compared.
    public record Curves(long[] spansNanos, long[] worst, long[] achieved) {}

    private PolicyWorstCase(
            Scenario scenario,
            Optional<Traffic> traffic,
            Policy given,
            long spanNanos,
            long maxCost,
            Progress progress) {
        long seed = scenario.settings().get(Scenario.SEED);
        List<RepeatedRequest> requests = CandidateRequests.against(given, seed, name -> isSecret(name, traffic));
        search = new WorstCaseSearch(given, requests, maxCost, NodeSearch.MOST_UNITS, progress);
        Policy last = search.policy;
        searched = search.in(spanNanos);
        present = traffic.map(each -> PresentTraffic.of(scenario, each, given, maxCost, progress))
                .orElse(PresentTraffic.NONE);
        Finding raised = present.raise(searched, progress);
        finding = raised;
        limit = LimitComparison.of(search, searched, raised, present);
        boolean costMatters = raised.bounded()
                && searched.witness().size() <= NodeSearch.MOST_UNITS
                && !last.activeRules().stream().allMatch(rule -> rule.shape().forgets() && Proofs.additive(rule));
        atAnyCost = !costMatters
                ? Optional.empty()
                : unlessTooLong(() -> new WorstCaseSearch(last, seed, InputLimits.COST, progress).in(spanNanos))
                        .filter(other -> other.admitted() > raised.admitted());
        withoutLoopholes = raised.bounded()
                ? Optional.empty()
                : unlessTooLong(() ->
                                new WorstCaseSearch(withoutLoopholes(last), seed, maxCost, progress).in(spanNanos))
                        .filter(Finding::bounded);
    }

    /** The front ends ask through a {@link WorstCaseQuery}, which chooses the span and the cost. */
    public static PolicyWorstCase of(
            Scenario scenario,
            Optional<Traffic> traffic,
            Policy policy,
            long spanNanos,
            long maxCost,
            Progress progress) {
        return new PolicyWorstCase(scenario, traffic, policy, spanNanos, maxCost, progress);
    }

    private static boolean isSecret(String name, Optional<Traffic> traffic) {
        Predicate<Traffic> hidesName = each -> each.findClient(name).stream()
                .anyMatch(client -> !each.clientName(client).equals(name));
        return Pseudonyms.looksLikeKey(name) || traffic.filter(hidesName).isPresent();
    }

    private static Policy withoutLoopholes(Policy policy) {
        Settings healthy = policy.settings()
                .find(Policy.CLUSTER)
                .map(cluster -> policy.settings().with(Policy.CLUSTER, cluster.without(Cluster.FAULTS)))
                .orElse(policy.settings());
        return new Policy(healthy)
                .withRules(policy.rules().stream()
                        .map(rule -> new Rule(rule.settings().without(Rule.REFUND)))
                        .toList());
    }

    /** Searches for an extra figure. If that is past the limits of the search, it is left out and the main figure stays. */
    static <T> Optional<T> unlessTooLong(Supplier<T> search) {
        try {
            return Optional.of(search.get());
        } catch (InputException tooLong) {
            return Optional.empty();
        }
    }

    /** The policy after its last change. */
    public Policy policy() {
        return search.policy;
    }

    /** Whether the given policy changes during a run. */
    public boolean changes() {
        return search.lastChangeNanos().isPresent();
    }

    public String name() {
        return policy().name();
    }

    /** It is never below the {@link #present} traffic, unless that has requests above the highest cost that was assumed. */
    public Finding finding() {
        return finding;
    }

    /** It is empty if no rule states a rate. */
    public Optional<LimitComparison> limit() {
        return limit;
    }

    /** The figure if requests could have any cost, where that is higher. */
    public Optional<Long> atAnyCost() {
        return atAnyCost.map(Finding::admitted);
    }

    /** The present traffic's peak at each of its {@link Traffic#ends}. It is empty without traffic. */
    public List<Long> present() {
        return present.in(finding.spanNanos());
    }

    /** Sentences that a reader of the figure should know. */
    public List<Message> notes() {
        List<Message> notes = new ArrayList<>(search.notes(finding));
        if (changes() && !present().isEmpty()) {
            notes.add(Message.of("analysis.worst.notes.presentUnderLast"));
        }
        if (finding.witness().recorded()) {
            notes.add(Message.of("analysis.worst.notes.presentIsWitness", searched.admitted()));
        } else if (finding.admitted() > searched.admitted()) {
            notes.add(Message.of("analysis.worst.notes.cannotRepeat", searched.admitted()));
        } else if (finding.bounded() && present().stream().anyMatch(peak -> peak > finding.admitted())) {
            notes.add(Message.of("analysis.worst.notes.presentCostsMore", search.maxCost));
        }
        if (present.tooLarge()) {
            notes.add(Message.of("analysis.worst.notes.presentTooLarge", ServedRequests.MOST_REQUESTS));
        }
        atAnyCost.ifPresent(other -> notes.add(
                other.admitted() >= InputLimits.COST
                        ? Message.of("analysis.worst.notes.anyCostPasses")
                        : Message.of("analysis.worst.notes.atAnyCost", other.describe())));
        boolean faults = policy().settings().group(Policy.CLUSTER).has(Cluster.FAULTS);
        withoutLoopholes.ifPresent(other -> notes.add(Message.of(
                faults ? "analysis.worst.notes.withoutFaults" : "analysis.worst.notes.withoutRefunds",
                other.describe())));
        return notes;
    }

    /** The curves up to this span. They have a point on each side of the steps that are already known. */
    public Curves curves(long longestNanos, Progress progress) {
        LongStream even =
                LongStream.rangeClosed(1, CURVE_POINTS).map(i -> ExactMath.mulDiv(longestNanos, i, CURVE_POINTS));
        long twiceAt = limit.map(each -> each.twiceNanos().orElse(0)).orElse(0L);
        long spanNanos = finding.spanNanos();
        long[] spans = LongStream.concat(even, LongStream.of(1, 2, twiceAt, twiceAt + 1, spanNanos, spanNanos + 2))
                .filter(nanos -> nanos >= 1 && nanos <= longestNanos)
                .distinct()
                .sorted()
                .toArray();
        long[] achieved = present.curve(spans, progress);
        long[] worst = finding.bounded() ? search.curve(spans).orElseThrow() : new long[0];
        long[] raised = present.withinMaxCost() ? PresentTraffic.higher(worst, achieved) : worst;
        // A recorded witness can get more than the present traffic, because it leaves the other clients out.
        Arrays.setAll(raised, i -> Math.max(raised[i], spans[i] >= spanNanos ? finding.admitted() : 0));
        return new Curves(spans, raised, achieved);
    }
}
