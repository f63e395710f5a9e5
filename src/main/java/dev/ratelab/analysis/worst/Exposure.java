package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** One policy's worst case over a span, beside what it states and what the present traffic got. */
public final class Exposure {
    private static final int CURVE_POINTS = 360;

    private final WorstCaseSearch worstCase;
    private final PresentTraffic present;
    private final Finding searched;
    private final Finding finding;
    private final Optional<LimitComparison> limit;
    private final Optional<Finding> atAnyCost;

    /** The figure without refunds and a store's faults, where those leave none. */
    private final Optional<Finding> withoutLoopholes;

    /** The three lines of a policy's chart, at the same ascending spans. A line that does not apply is empty. */
    @SuppressWarnings("ArrayRecordComponent") // Columns for drawing; nothing compares them.
    public record Curves(long[] spansNanos, long[] worst, long[] achieved) {}

    private Exposure(
            Scenario scenario,
            Optional<Traffic> traffic,
            Policy policy,
            long spanNanos,
            long maxCost,
            Progress progress) {
        long seed = scenario.settings().get(Scenario.SEED);
        worstCase = new WorstCaseSearch(policy, seed, maxCost, name -> isSecret(name, traffic), progress);
        searched = worstCase.in(spanNanos);
        present = traffic.map(each -> PresentTraffic.of(scenario, each, policy, maxCost, progress))
                .orElse(PresentTraffic.NONE);
        Finding raised = present.raise(searched, progress);
        finding = raised;
        limit = LimitComparison.of(worstCase, searched, raised, present);
        boolean costMatters = raised.bounded()
                && searched.witness().size() <= NodeSearch.MOST_UNITS
                && !policy.activeRules().stream()
                        .allMatch(rule -> Textbook.forgets(rule.limiter()) && Textbook.additive(rule));
        atAnyCost = !costMatters
                ? Optional.empty()
                : extra(() -> new WorstCaseSearch(policy, seed, InputLimits.COST, progress).in(spanNanos))
                        .filter(other -> other.admitted() > raised.admitted());
        withoutLoopholes = raised.bounded()
                ? Optional.empty()
                : extra(() -> new WorstCaseSearch(withoutLoopholes(policy), seed, maxCost, progress).in(spanNanos))
                        .filter(Finding::bounded);
    }

    public static Exposure of(
            Scenario scenario,
            Optional<Traffic> traffic,
            Policy policy,
            long spanNanos,
            long maxCost,
            Progress progress) {
        return InputException.within(
                "policy " + Words.quote(policy.name()),
                () -> new Exposure(scenario, traffic, policy, spanNanos, maxCost, progress));
    }

    private static boolean isSecret(String name, Optional<Traffic> traffic) {
        return Pseudonyms.looksLikeKey(name)
                || traffic.filter(each -> each.findClient(name).stream()
                                .anyMatch(client -> !each.clientName(client).equals(name)))
                        .isPresent();
    }

    private static Policy withoutLoopholes(Policy policy) {
        Settings sound = policy.settings()
                .find(Policy.CLUSTER)
                .map(cluster -> policy.settings().with(Policy.CLUSTER, cluster.without(Cluster.FAULTS)))
                .orElse(policy.settings());
        return new Policy(sound)
                .withRules(policy.rules().stream()
                        .map(rule -> new Rule(rule.settings().without(Rule.REFUND)))
                        .toList());
    }

    /** A further figure, which is left out if it is past the search's limits although the main one is not. */
    static <T> Optional<T> extra(Supplier<T> search) {
        try {
            return Optional.of(search.get());
        } catch (InputException tooLong) {
            return Optional.empty();
        }
    }

    public Policy policy() {
        return worstCase.policy();
    }

    public String name() {
        return policy().name();
    }

    /** It is never below the {@link #present} traffic, unless that costs more than was assumed. */
    public Finding finding() {
        return finding;
    }

    /** Empty if no rule states a rate. */
    public Optional<LimitComparison> limit() {
        return limit;
    }

    /** The figure if requests could cost anything, where that is higher. */
    public Optional<Long> atAnyCost() {
        return atAnyCost.map(Finding::admitted);
    }

    /** The present traffic's peak at each of its {@link Traffic#ends}; empty without traffic. */
    public List<Long> present() {
        return present.in(finding.spanNanos());
    }

    public List<String> notes() {
        List<String> notes = new ArrayList<>(worstCase.notes(finding));
        if (finding.witness().recorded()) {
            notes.add("the present traffic beats the search's " + Numbers.grouped(searched.admitted())
                    + ", so it is the witness");
        } else if (finding.admitted() > searched.admitted()) {
            notes.add("the figure is the present traffic's, which a log cannot repeat; the witness gets "
                    + Numbers.grouped(searched.admitted()));
        } else if (finding.bounded() && present().stream().anyMatch(peak -> peak > finding.admitted())) {
            notes.add("the present traffic has requests that cost more than " + Numbers.grouped(worstCase.maxCost()));
        }
        if (present.leftOut()) {
            notes.add("the present traffic is not compared, because it has more than "
                    + Words.count(Achieved.MOST_REQUESTS, "request"));
        }
        atAnyCost.ifPresent(other -> notes.add(
                other.admitted() >= InputLimits.COST
                        ? "a request of any cost passes, however large"
                        : "with requests of any cost, " + other.describe() + " can be served"));
        withoutLoopholes.ifPresent(
                other -> notes.add((policy().settings().group(Policy.CLUSTER).has(Cluster.FAULTS)
                                ? "without faults or refunds, "
                                : "without refunds, ")
                        + other.describe() + " can be served"));
        return notes;
    }

    /** The curves up to this span, with a point on each side of the steps that are known. */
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
        long[] worst = finding.bounded() ? worstCase.curve(spans).orElseThrow() : new long[0];
        long[] raised = present.withinMaxCost() ? PresentTraffic.higher(worst, achieved) : worst;
        // The key's own requests may get more without the other clients than with them.
        Arrays.setAll(raised, i -> Math.max(raised[i], spans[i] >= spanNanos ? finding.admitted() : 0));
        return new Curves(spans, raised, achieved);
    }
}
