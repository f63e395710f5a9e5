package dev.ratelab.analysis.worst;

import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The most that {@link WorstCaseKey} can get through a policy. Every figure is what the engine measures on a witness, and it is
 * called exact only where that meets a proved bound.
 */
public final class WorstCaseSearch {
    /** The longest span, which leaves time to prepare for it. */
    public static final long LONGEST_SPAN_NANOS = 5 * 365 * Durations.DAY;

    private final Policy policy;
    private final FaultEffects faults;
    private final List<NodeSearch> searches;
    private final List<RepeatedRequest> requests;
    private final long maxCost;
    private final Progress progress;

    /** The seed matters to a random balancer. No request of the client costs more than {@code maxCost}. */
    public WorstCaseSearch(Policy policy, long seed, long maxCost, Progress progress) {
        this(policy, seed, maxCost, Pseudonyms::looksLikeKey, progress);
    }

    /** A secret name that a rule matches is sent as its pseudonym, which matches too. */
    WorstCaseSearch(Policy policy, long seed, long maxCost, Predicate<String> isSecret, Progress progress) {
        this(policy, CandidateRequests.against(policy, seed, isSecret), maxCost, NodeSearch.MOST_UNITS, progress);
    }

    WorstCaseSearch(Policy policy, List<RepeatedRequest> requests, long maxCost, long mostUnits, Progress progress) {
        this.policy = policy;
        this.requests = requests;
        this.maxCost = maxCost;
        this.progress = progress;
        faults = FaultEffects.of(policy);
        Map<List<List<Rule>>, NodeSearch> distinct = new LinkedHashMap<>();
        for (RepeatedRequest request : requests) {
            NodeSearch search = new NodeSearch(
                    faults.asKept(policy), request, maxCost, mostUnits / nodes() / faults.mostCopies(), progress);
            distinct.putIfAbsent(List.of(search.met, search.binding), search);
        }
        searches = List.copyOf(distinct.values());
    }

    /** The same search for another piece of work. */
    public WorstCaseSearch with(Progress other) {
        return new WorstCaseSearch(policy, requests, maxCost, NodeSearch.MOST_UNITS, other);
    }

    /** The search for one kind of request, which may cost this much. */
    WorstCaseSearch only(RepeatedRequest request, long otherMaxCost) {
        return new WorstCaseSearch(policy, List.of(request), otherMaxCost, NodeSearch.MOST_UNITS, progress);
    }

    long maxCost() {
        return maxCost;
    }

    public Policy policy() {
        return policy;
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

    /** Whether one search speaks for every request. Rules that match or key requests differently let a client mix them. */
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

    /** A request whom nothing bounds, from when, and why. */
    private record Unlimited(RepeatedRequest request, FaultEffects.Loophole loophole) {}

    private Optional<Unlimited> unlimited() {
        return searches.stream()
                .flatMap(search -> (search.binding.isEmpty()
                                ? Optional.of(new FaultEffects.Loophole(0, whyNothingBinds(search.met)))
                                : faults.loophole(search.binding))
                        .map(loophole -> new Unlimited(search.request, loophole)).stream())
                .findFirst();
    }

    public Finding in(long spanNanos) {
        if (spanNanos > LONGEST_SPAN_NANOS) {
            throw new InputException("the span is past the limit of 5 years");
        }
        Optional<Unlimited> unlimited = unlimited();
        if (unlimited.isPresent()) {
            Witness witness = new Witness(unlimited.get().request());
            long nanos = Math.min(unlimited.get().loophole().fromNanos(), InputLimits.SIMULATED_NANOS - 1);
            IntStream.range(0, unlimited.get().loophole().requests()).forEach(unused -> witness.add(nanos, 1));
            return new Finding(
                    spanNanos,
                    witness.replay(policy, Optional.empty(), spanNanos, progress),
                    Finding.Certainty.UNBOUNDED,
                    witness);
        }
        Map.Entry<NodeSearch, NodeSearch.Best> top = searches.stream()
                .map(search -> Map.entry(search, search.best(spanNanos + faults.leadNanos(search.binding))))
                .max(Comparator.comparingLong(entry -> entry.getValue().served()))
                .orElseThrow();
        NodeSearch.Best best = top.getValue();
        List<Rule> binding = top.getKey().binding;
        Witness alone = faults.adapt(
                top.getKey().witness(best, spanNanos + faults.leadNanos(binding)),
                best.run().start.startNanos(),
                binding);
        Witness witness = nodes() == 1 ? alone : alone.onEveryNode(policy);
        long admitted = witness.replay(policy, Optional.empty(), spanNanos, progress);
        Finding.Certainty certainty = best.run().bottomless()
                ? Finding.Certainty.UNBOUNDED
                : best.proved() && searchedWhole() && admitted == best.served() * nodes()
                        ? Finding.Certainty.EXACT
                        : Finding.Certainty.BEST_FOUND;
        return new Finding(spanNanos, admitted, certainty, witness);
    }

    /** The figure for each of these ascending spans, from the same runs but without their replay. Empty if unbounded. */
    public Optional<long[]> curve(long[] spansNanos) {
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
    public OptionalLong quickestNanos(long cost) {
        if (unlimited().isPresent()) {
            return OptionalLong.of(0);
        }
        return searches.stream()
                .mapToLong(search -> Math.max(
                        0,
                        search.quickestNanos(ExactMath.mulDivUp(cost, 1, nodes())) - faults.leadNanos(search.binding)))
                .filter(nanos -> nanos < LONGEST_SPAN_NANOS)
                .min();
    }

    /** What a reader of this figure should know. */
    public List<String> notes(Finding finding) {
        List<String> notes = new ArrayList<>();
        if (!finding.bounded()) {
            notes.add(unlimited()
                    .map(each -> each.loophole().why())
                    .orElse("with these settings the limiter lets any number through at once"));
        } else if (nodes() > 1) {
            notes.add("each of the " + nodes() + " nodes counts by itself");
        }
        if (finding.bounded() && cluster().has(Cluster.FAULTS)) {
            notes.add("the store's faults may let more through in other ways");
        }
        if (!enforced().stream().allMatch(Rule::matchesAll)) {
            boolean coversAll = enforced().stream().anyMatch(rule -> rule.matchesAll() && !rule.lendsPermits());
            if (!finding.witness().recorded()) {
                notes.add("the figure is for " + finding.witness().request().describe());
            }
            if (!coversAll) {
                notes.add("a request that matches no rule on its rate is not limited");
            }
        }
        if (finding.bounded()) {
            WorstCaseKey.variable(policy)
                    .ifPresent(part ->
                            notes.add("a client that changes its " + part + " gets a new key, and may get more"));
        }
        return notes;
    }

    private String whyNothingBinds(List<Rule> met) {
        if (met.isEmpty()) {
            return policy.activeRules().isEmpty() ? "the policy is switched off" : "no rule is enforced";
        }
        return met.stream().allMatch(Rule::lendsPermits)
                ? "it limits the requests in progress, so any number of quick ones pass"
                : "refunded responses do not count, so any number of them pass";
    }
}
