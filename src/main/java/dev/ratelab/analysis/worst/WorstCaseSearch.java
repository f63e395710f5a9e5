package dev.ratelab.analysis.worst;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/**
 * Finds the most that one key can get through a policy, with the settings that it has after its last change. Every
 * figure is measured by simulating a witness. A figure is called exact only if it meets a proved bound.
 */
public final class WorstCaseSearch {
    /** The longest span. The rest of the simulated time is left for the requests that prepare it. */
    public static final long LONGEST_SPAN_NANOS = 5 * 365 * Durations.DAY;

    /** The policy with its changes, on which every witness is replayed. */
    private final Policy given;

    /** The policy after its last change, which is the one that is searched. */
    final Policy policy;

    private final FaultEffects faults;
    private final List<NodeSearch> searches;
    final long maxCost;
    final Progress progress;

    /** The seed matters to a random balancer. No request of the client costs more than {@code maxCost}. */
    public WorstCaseSearch(Policy policy, long seed, long maxCost, Progress progress) {
        this(
                policy,
                CandidateRequests.against(policy, seed, Pseudonyms::looksLikeKey),
                maxCost,
                NodeSearch.MOST_UNITS,
                progress);
    }

    WorstCaseSearch(Policy given, List<RepeatedRequest> requests, long maxCost, long mostUnits, Progress progress) {
        this.given = given;
        policy = given.last();

        this.maxCost = maxCost;
        this.progress = progress;
        faults = FaultEffects.of(given);
        Map<List<List<Rule>>, NodeSearch> distinct = new LinkedHashMap<>();
        for (RepeatedRequest request : requests) {
            NodeSearch search = new NodeSearch(
                    faults.asKept(policy), request, maxCost, mostUnits / nodes() / faults.mostCopies(), progress);
            distinct.putIfAbsent(List.of(search.met, search.binding), search);
        }
        searches = List.copyOf(distinct.values());
    }

    /** The search for one kind of request, which may cost this much. */
    WorstCaseSearch only(RepeatedRequest request, long otherMaxCost, Progress own) {
        return new WorstCaseSearch(given, List.of(request), otherMaxCost, NodeSearch.MOST_UNITS, own);
    }

    static Optional<Long> lastChangeNanos(Policy policy) {
        return policy.changeNanos().stream().max(Comparator.naturalOrder());
    }

    Optional<Long> lastChangeNanos() {
        return lastChangeNanos(given);
    }

    /** How many stores one client can reach. */
    private int nodes() {
        return cluster().get(Cluster.BALANCE) == Cluster.Balance.STICKY ? 1 : policy.stores();
    }

    private Settings cluster() {
        return policy.settings().group(Policy.CLUSTER);
    }

    private List<Rule> enforced() {
        return policy.activeRules().stream().filter(rule -> !rule.dryRun()).toList();
    }

    /**
     * Whether one search covers every request. If rules match or key requests differently, a client could mix them and
     * get more.
     */
    private boolean searchedWhole() {
        return searches.size() == 1
                && !cluster().has(Cluster.FAULTS)
                && rulesMatchAlike()
                && !WorstCaseKey.escapesSomeLimit(policy);
    }

    boolean rulesMatchAlike() {
        return enforced().stream()
                        .map(rule -> List.of(rule.match(), rule.exceptions()))
                        .distinct()
                        .count()
                == 1;
    }

    /** A request that nothing bounds, with the time and the reason. */
    private record Unlimited(RepeatedRequest request, FaultEffects.Loophole loophole) {}

    private Optional<Unlimited> unlimited() {
        for (NodeSearch search : searches) {
            Optional<FaultEffects.Loophole> loophole = search.binding.isEmpty()
                    ? Optional.of(new FaultEffects.Loophole(faults.earliestNanos(), whyNothingBinds(search.met)))
                    : faults.loophole(search.binding);
            if (loophole.isPresent()) {
                return Optional.of(new Unlimited(search.request, loophole.get()));
            }
        }
        return Optional.empty();
    }

    public Finding in(long spanNanos) {
        if (spanNanos > LONGEST_SPAN_NANOS) {
            throw InputException.of("analysis.worst.notes.spanTooLong");
        }
        Optional<Unlimited> unlimited = unlimited();
        if (unlimited.isPresent()) {
            Witness witness = new Witness(unlimited.get().request());
            long nanos = Math.min(unlimited.get().loophole().fromNanos(), InputLimits.SIMULATED_NANOS - 1);
            IntStream.range(0, unlimited.get().loophole().requests()).forEach(unused -> witness.add(nanos, 1));
            long shown = witness.replay(given, Optional.empty(), spanNanos, progress);
            return new Finding(spanNanos, shown, Finding.Certainty.UNBOUNDED, witness);
        }
        NodeSearch.Best best = searches.stream()
                .map(search -> search.best(spanNanos + faults.leadNanos(search.binding)))
                .max(Comparator.comparingLong(NodeSearch.Best::served))
                .orElseThrow();
        List<Rule> binding = best.search().binding;
        Witness healthy = best.search().witness(best, spanNanos + faults.leadNanos(binding));
        Witness alone = faults.adapt(healthy, best.run().start.startNanos(), binding);
        Witness witness = nodes() == 1 ? alone : alone.onEveryNode(policy);
        long admitted = witness.replay(given, Optional.empty(), spanNanos, progress);
        boolean exact = best.proved() && searchedWhole() && admitted == best.served() * nodes();
        Finding.Certainty certainty = exact ? Finding.Certainty.EXACT : Finding.Certainty.BEST_FOUND;
        return new Finding(
                spanNanos, admitted, best.run().unlimited() ? Finding.Certainty.UNBOUNDED : certainty, witness);
    }

    /** The figure for each of these ascending spans, from the same runs but without their replay. Empty if unbounded. */
    Optional<long[]> curve(long[] spansNanos) {
        if (unlimited().isPresent()) {
            return Optional.empty();
        }
        long[] most = new long[spansNanos.length];
        for (NodeSearch search : searches) {
            long leadNanos = faults.leadNanos(search.binding);
            long[] curve = search.curve(
                    Arrays.stream(spansNanos).map(nanos -> nanos + leadNanos).toArray());
            Arrays.setAll(most, span -> Math.max(most[span], curve[span] * nodes()));
        }
        return Optional.of(most);
    }

    /** The shortest time from the first to the last of requests that come to this much cost, if they ever can. */
    OptionalLong quickestNanos(long cost) {
        if (unlimited().isPresent()) {
            return OptionalLong.of(0);
        }
        long costPerNode = ExactMath.mulDivUp(cost, 1, nodes());
        return searches.stream()
                .mapToLong(search -> Math.max(0, search.quickestNanos(costPerNode) - faults.leadNanos(search.binding)))
                .filter(nanos -> nanos < LONGEST_SPAN_NANOS)
                .min();
    }

    /** What a reader of this figure should know. */
    List<Message> notes(Finding finding) {
        List<Message> notes = new ArrayList<>();
        lastChangeNanos()
                .ifPresent(nanos -> notes.add(Message.of("analysis.worst.notes.lastSettings", Durations.label(nanos))));
        if (!finding.bounded()) {
            notes.add(
                    unlimited().map(each -> each.loophole().why()).orElse(Message.of("analysis.worst.notes.noLimit")));
        } else if (nodes() > 1) {
            notes.add(Message.of("analysis.worst.notes.nodes", nodes()));
        }
        if (finding.bounded() && cluster().has(Cluster.FAULTS)) {
            notes.add(Message.of("analysis.worst.notes.faults"));
        }
        if (!enforced().stream().allMatch(Rule::matchesAll)) {
            if (!finding.witness().recorded()) {
                notes.add(Message.of(
                        "analysis.worst.notes.request",
                        finding.witness().request().describe()));
            }
            if (enforced().stream().noneMatch(rule -> rule.matchesAll() && !rule.lendsPermits())) {
                notes.add(Message.of("analysis.worst.notes.unmatched"));
            }
        }
        WorstCaseKey.note(policy).filter(unused -> finding.bounded()).ifPresent(notes::add);
        return notes;
    }

    /** Returns the key of a message. */
    private String whyNothingBinds(List<Rule> met) {
        if (met.isEmpty()) {
            return policy.activeRules().isEmpty() ? "analysis.worst.notes.switchedOff" : "analysis.worst.notes.noRule";
        }
        return met.stream().allMatch(Rule::lendsPermits)
                ? "analysis.worst.notes.concurrency"
                : "analysis.worst.notes.refunds";
    }
}
