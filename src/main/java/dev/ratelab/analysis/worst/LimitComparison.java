package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.ReferenceLimit;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** A worst case held against one rule's limit. Both are in that rule's unit, over a span that is at least its period. */
public final class LimitComparison {
    private final Rule rule;
    private final Finding headline;
    private final ReferenceLimit yardstick;
    private final boolean inRequests;

    /** Sends what the headline's request does, at a cost of 1 if the unit is requests. */
    private final WorstCaseSearch search;

    /** None unless all that one key gets through is charged to one key of this rule. */
    private final PresentTraffic present;

    private OptionalLong worst = OptionalLong.empty();
    private boolean exact;
    private OptionalLong twiceNanos = OptionalLong.empty();

    private LimitComparison(Rule rule, WorstCaseSearch worstCase, Finding headline, PresentTraffic given) {
        this.rule = rule;
        this.headline = headline;
        Policy policy = worstCase.policy();
        yardstick = ReferenceLimit.atLeast(rule, headline.spanNanos());
        inRequests = !rule.countsCost() && worstCase.maxCost() > 1;
        search = worstCase.only(headline.witness().request(), inRequests ? 1 : worstCase.maxCost());
        boolean chargedAll = (rule.matchesAll() || worstCase.rulesMatchAlike())
                && rule.refund() == Rule.Refund.NONE
                && !WorstCaseKey.splits(policy, rule);
        present = chargedAll && !inRequests ? given : PresentTraffic.NONE;
    }

    /**
     * The lowest limit in the figure's own unit and span, if the figure reaches it. Otherwise the rule that the request
     * fills most.
     *
     * @param searched what the search found, before the present traffic could raise it to the headline
     */
    static Optional<LimitComparison> of(
            WorstCaseSearch worstCase, Finding searched, Finding headline, PresentTraffic present) {
        RepeatedRequest request = searched.witness().request();
        List<LimitComparison> candidates = request.meets(worstCase.policy()).stream()
                .filter(rule -> rule.stated().isPresent() && !(searched.bounded() && request.refundedBy(rule)))
                .map(rule -> new LimitComparison(rule, worstCase, headline, present))
                .sorted(Comparator.comparing((LimitComparison each) -> !each.sameUnitAndSpan())
                        .thenComparingLong(LimitComparison::limit)
                        .thenComparingDouble(each -> each.stated().perNano()))
                .toList();
        if (candidates.isEmpty() || !searched.bounded()) {
            return candidates.stream().findFirst();
        }
        LimitComparison chosen = candidates.get(0).measure(searched);
        if (!chosen.sameUnitAndSpan() || chosen.multiple().orElse(0.0) < 1) {
            for (LimitComparison other : candidates.subList(1, candidates.size())) {
                chosen = other.measure(searched).multiple().orElse(0.0)
                                > chosen.multiple().orElse(0.0)
                        ? other
                        : chosen;
            }
        }
        LimitComparison kept = chosen;
        kept.twiceNanos = kept.present.quicken(
                Exposure.extra(() -> kept.search.quickestNanos(kept.twice())).orElse(OptionalLong.empty()),
                kept.twice());
        return Optional.of(kept);
    }

    private LimitComparison measure(Finding searched) {
        Optional<Finding> found =
                sameUnitAndSpan() ? Optional.of(searched) : Exposure.extra(() -> search.in(spanNanos()));
        found.filter(Finding::bounded).ifPresent(finding -> {
            long floor =
                    sameUnitAndSpan() && present.withinMaxCost() ? headline.admitted() : present.floorIn(spanNanos());
            worst = OptionalLong.of(Math.max(finding.admitted(), floor));
            exact = headline.exact() && finding.exact() && floor <= finding.admitted();
        });
        return this;
    }

    private boolean sameUnitAndSpan() {
        return !inRequests && spanNanos() == headline.spanNanos();
    }

    /** Whether the headline figure itself is what is held against the limit. */
    public boolean direct() {
        return sameUnitAndSpan() && worst.orElse(headline.admitted()) == headline.admitted();
    }

    public String ruleTitle() {
        return rule.title(search.policy().rules().indexOf(rule));
    }

    public Rate stated() {
        return rule.stated().orElseThrow();
    }

    /** Whether the rule counts requests while the headline adds up their costs. */
    public boolean inRequests() {
        return inRequests;
    }

    public String unit() {
        return rule.countsCost() ? "cost" : "requests";
    }

    public long spanNanos() {
        return yardstick.spanNanos();
    }

    /** The stated count for each period that the span begins. */
    public long limit() {
        return yardstick.limit().orElseThrow();
    }

    /** The worst case in the limit's unit and span; empty if it has no bound, or is past the search's limits. */
    public OptionalLong worst() {
        return worst;
    }

    public Optional<Double> multiple() {
        return worst.isEmpty() ? Optional.empty() : yardstick.overshoot(worst.getAsLong());
    }

    /** Twice the stated count. */
    public long twice() {
        return 2 * stated().limitIn(stated().periodNanos());
    }

    /** The shortest time that was found from the first to the last of {@link #twice}. */
    public OptionalLong twiceNanos() {
        return twiceNanos;
    }

    /** The traffic that gets {@link #twice} through in that time. */
    public Finding twiceFinding(Progress progress) {
        return present.raise(search.with(progress).in(twiceNanos.orElseThrow() + 1), progress);
    }

    private String amount(long amount) {
        return inRequests ? Words.count(amount, "request") : Numbers.grouped(amount);
    }

    /** "10", with its unit and span where they are not the headline's: "500 requests in 1 min". */
    public String describeLimit() {
        return amount(limit()) + (spanNanos() == headline.spanNanos() ? "" : " in " + Durations.label(spanNanos()));
    }

    /** "2.0×" or "at least 2.0×". */
    public Optional<String> describeMultiple() {
        return multiple().map(ratio -> Finding.qualifier(exact) + Numbers.times(ratio));
    }

    /** "200 in 48 s". */
    public Optional<String> describeTwice() {
        return twiceNanos.stream()
                .mapToObj(nanos -> amount(twice()) + (nanos == 0 ? " at once" : " in " + Durations.brief(nanos)))
                .findFirst();
    }
}
