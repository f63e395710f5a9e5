package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Textbook;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Exact;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One policy's worst case over a span, beside what it states and what the present traffic got.
 *
 * @param twiceNanos the shortest time from the first to the last of twice the stated count
 * @param atAnyCost the figure if requests could cost anything, where that is higher
 * @param withoutLoopholes the figure without refunds and a store's faults, where those leave none
 */
public record Exposure(
        WorstCase worstCase,
        Finding finding,
        Optional<Rate> stated,
        OptionalLong twiceNanos,
        OptionalLong atAnyCost,
        OptionalLong withoutLoopholes,
        Optional<Achieved> achieved) {
    private static final int CURVE_POINTS = 360;

    /** The three lines of a policy's chart, at the same ascending spans. A line that does not apply is empty. */
    @SuppressWarnings("ArrayRecordComponent") // Columns for drawing; nothing compares them.
    public record Curves(long[] spansNanos, long[] worst, long[] achieved) {}

    public static Exposure of(
            Scenario scenario,
            Optional<Traffic> traffic,
            Policy policy,
            long spanNanos,
            long maxCost,
            Progress progress) {
        return InputException.within("policy " + Words.quote(policy.name()), () -> {
            long seed = scenario.settings().get(Scenario.SEED);
            WorstCase worstCase = new WorstCase(policy, seed, maxCost, progress);
            Finding finding = worstCase.in(spanNanos);
            Optional<Rate> stated = worstCase.stated(finding);
            boolean mayDiffer = finding.bounded()
                    && finding.witness().size() <= Search.MOST_UNITS
                    && !policy.activeRules().stream()
                            .allMatch(rule -> Textbook.forgets(rule.limiter()) && Textbook.additive(rule));
            return new Exposure(
                    worstCase,
                    finding,
                    stated,
                    stated.filter(rate -> finding.bounded())
                            .map(rate -> extra(() -> worstCase.quickestNanos(2 * countOf(rate))))
                            .orElse(OptionalLong.empty()),
                    !mayDiffer
                            ? OptionalLong.empty()
                            : extra(() -> LongStream.of(new WorstCase(policy, seed, Limits.COST, progress)
                                            .in(spanNanos)
                                            .admitted())
                                    .filter(admitted -> admitted > finding.admitted())
                                    .findFirst()),
                    finding.bounded()
                            ? OptionalLong.empty()
                            : extra(() -> Stream.of(new WorstCase(withoutLoopholes(policy), seed, maxCost, progress)
                                            .in(spanNanos))
                                    .filter(Finding::bounded)
                                    .mapToLong(Finding::admitted)
                                    .findFirst()),
                    traffic.filter(each -> each.expected() <= Achieved.MOST_REQUESTS)
                            .map(each -> new Achieved(Setup.of(scenario, each, policy), progress)));
        });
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
    private static OptionalLong extra(Supplier<OptionalLong> search) {
        try {
            return search.get();
        } catch (InputException tooLong) {
            return OptionalLong.empty();
        }
    }

    private static long countOf(Rate rate) {
        return rate.limitIn(rate.periodNanos());
    }

    public String name() {
        return worstCase.policy().name();
    }

    /** What the stated rate promises for the span: its count for each period begun. */
    public Optional<Long> limit() {
        return stated.map(rate -> rate.limitIn(finding.spanNanos()));
    }

    /** Twice the stated count. */
    public long twice() {
        return 2 * stated.map(Exposure::countOf).orElse(0L);
    }

    /** "200 in 48 s", or empty if twice the limit never passes. */
    public String describeTwice() {
        if (twiceNanos.isEmpty()) {
            return "";
        }
        return Numbers.grouped(twice())
                + (twiceNanos.getAsLong() == 0 ? " at once" : " in " + Durations.brief(twiceNanos.getAsLong()));
    }

    /** The worst case as a multiple of the limit. */
    public Optional<Double> overshoot() {
        return limit().filter(limit -> finding.bounded()).map(limit -> Summary.share(finding.admitted(), limit));
    }

    public Optional<Long> present() {
        return achieved.map(each -> each.in(finding.spanNanos()));
    }

    public List<String> notes() {
        List<String> notes = new ArrayList<>(worstCase.notes(finding));
        if (finding.bounded()
                && present().filter(peak -> peak > finding.admitted()).isPresent()) {
            notes.add(
                    "a client in the present traffic gets more, by using several keys or in a way that the search missed");
        }
        atAnyCost.ifPresent(cost -> notes.add(
                cost >= Limits.COST
                        ? "a request of any cost passes, however large"
                        : "with requests of any cost, " + Numbers.grouped(cost) + " can be served"));
        withoutLoopholes.ifPresent(cost ->
                notes.add((worstCase.policy().settings().group(Policy.CLUSTER).has(Cluster.FAULTS)
                                ? "without faults or refunds, "
                                : "without refunds, ")
                        + Numbers.grouped(cost) + " can be served"));
        return notes;
    }

    /** The curves up to this span, with a point on each side of the steps that are known. */
    public Curves curves(long longestNanos, Progress progress) {
        LongStream even = LongStream.rangeClosed(1, CURVE_POINTS).map(i -> Exact.mulDiv(longestNanos, i, CURVE_POINTS));
        long twiceAt = twiceNanos.orElse(0);
        long spanNanos = finding.spanNanos();
        long[] spans = LongStream.concat(even, LongStream.of(1, 2, twiceAt, twiceAt + 1, spanNanos, spanNanos + 2))
                .filter(nanos -> nanos >= 1 && nanos <= longestNanos)
                .distinct()
                .sorted()
                .toArray();
        return new Curves(
                spans,
                finding.bounded() ? worstCase.curve(spans).orElseThrow() : new long[0],
                achieved.map(each -> each.in(spans, progress)).orElse(new long[0]));
    }
}
