package dev.ratelab.analysis.compare;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.Ranged;
import dev.ratelab.analysis.replay.RejectionRecorder;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What changes when one policy replaces another on the same traffic. A request is refused if its last attempt is.
 * Closed-loop users are left out, because they send different requests under each policy.
 */
public final class PolicyDiff implements Ranged<PolicyDiff> {
    /** A request that one policy refuses and the other does not. */
    public record Change(int id, long timeNanos, String client, Operation call, boolean newlyRefused) {}

    /** The requests of one client, one path or everyone. */
    public record Row(String name, long requests, long refusedBefore, long newlyRefused, long newlyAdmitted) {
        public long refusedAfter() {
            return refusedBefore + newlyRefused - newlyAdmitted;
        }

        /** Never refused before, and refused now. */
        public boolean newlyHurt() {
            return refusedBefore == 0 && newlyRefused > 0;
        }

        /** Refused before, and never now. */
        public boolean newlyClear() {
            return refusedBefore > 0 && refusedAfter() == 0;
        }

        private Row plus(Row other) {
            return new Row(
                    name,
                    requests + other.requests,
                    refusedBefore + other.refusedBefore,
                    newlyRefused + other.newlyRefused,
                    newlyAdmitted + other.newlyAdmitted);
        }
    }

    /** For each id, a count of its requests by whether each policy refuses them. */
    private static final class Counts {
        private static final int BEFORE = 1;
        private static final int AFTER = 2;

        private final int[] counts;

        Counts(int ids) {
            counts = new int[4 * ids];
        }

        void add(int id, boolean before, boolean after) {
            counts[4 * id + (before ? BEFORE : 0) + (after ? AFTER : 0)]++;
        }

        Row row(int id, String name) {
            long admitted = counts[4 * id + BEFORE];
            long refused = counts[4 * id + AFTER];
            long always = counts[4 * id + BEFORE + AFTER];
            return new Row(name, counts[4 * id] + admitted + refused + always, admitted + always, refused, admitted);
        }
    }

    private static final Comparator<Row> MOST_HURT_FIRST = Comparator.comparingLong(Row::newlyRefused)
            .thenComparingLong(Row::newlyAdmitted)
            .reversed()
            .thenComparing(Row::name);

    private record Run(RunSetup setup, BitSet refused) {}

    private final Run before;
    private final Run after;
    private final Row total;
    private final List<Row> clients;
    private final List<Row> paths;
    private final Optional<PolicyDiff> atOnce;

    private PolicyDiff(Run before, Run after, Optional<PolicyDiff> atOnce, Progress progress) {
        this.before = before;
        this.after = after;
        this.atOnce = atOnce;
        Traffic traffic = traffic();
        Counts byClient = new Counts(traffic.clients());
        Counts byCall = new Counts(traffic.operations().size());
        int id = 0;
        for (RequestBlock block : traffic.blocks()) {
            for (int row = 0; row < block.size; row++, id++) {
                byClient.add(block.client[row], before.refused.get(id), after.refused.get(id));
                byCall.add(block.operation[row], before.refused.get(id), after.refused.get(id));
            }
            progress.advanced(block.size);
        }
        clients = changed(IntStream.range(0, traffic.clients())
                .filter(client -> differs(byClient.row(client, "")))
                .mapToObj(client -> byClient.row(client, traffic.clientName(client))));
        Map<String, Row> byPath = IntStream.range(0, traffic.operations().size())
                .mapToObj(
                        call -> byCall.row(call, traffic.operations().get(call).path()))
                .collect(Collectors.toMap(Row::name, row -> row, Row::plus));
        paths = changed(byPath.values().stream());
        total = byPath.values().stream().reduce(new Row("", 0, 0, 0, 0), Row::plus);
    }

    /** Runs both policies, and then goes through the traffic a third time to add up the differences. */
    public static PolicyDiff of(RunSetup before, Policy after, Progress progress) {
        return ofEach(before, List.of(after), progress).get(0);
    }

    /** One policy against each of several, on all cores. */
    public static List<PolicyDiff> ofEach(RunSetup before, List<Policy> others, Progress progress) {
        List<RunSetup> setups = Stream.concat(Stream.of(before), others.stream().map(before::with))
                .toList();
        List<Run> runs = ParallelTasks.map(setups, progress, (setup, task) -> new Run(setup, refusedBy(setup, task)));
        Optional<List<PolicyDiff>> atOnce = before.atOnce().map(other -> ofEach(other, others, progress));
        List<Integer> indexes = IntStream.range(0, others.size()).boxed().toList();
        return ParallelTasks.map(
                indexes,
                progress,
                (i, task) -> new PolicyDiff(runs.get(0), runs.get(i + 1), atOnce.map(all -> all.get(i)), task));
    }

    @Override
    public Optional<PolicyDiff> atOnce() {
        return atOnce;
    }

    private static BitSet refusedBy(RunSetup setup, Progress progress) {
        if (!setup.traffic().reacts()) {
            return RejectionRecorder.atFirst(setup, progress);
        }
        BitSet refused = new BitSet();
        Simulation simulation = new Simulation(setup);
        simulation.observe(new Observer() {
            @Override
            public void replied(SimulatedAttempt attempt, Reply reply, boolean last, long nowNanos) {
                if (last && reply == Reply.REFUSED && attempt.id < setup.firstClosedLoopId()) {
                    refused.set(attempt.id);
                }
            }
        });
        simulation.run(progress);
        return refused;
    }

    private static boolean differs(Row row) {
        return row.newlyRefused() + row.newlyAdmitted() > 0;
    }

    private static List<Row> changed(Stream<Row> rows) {
        return rows.filter(PolicyDiff::differs).sorted(MOST_HURT_FIRST).toList();
    }

    public Policy before() {
        return before.setup.policy();
    }

    public Policy after() {
        return after.setup.policy();
    }

    public Traffic traffic() {
        return before.setup.traffic();
    }

    public Row total() {
        return total;
    }

    /** The clients for whom anything changes, those with most newly refused first. */
    public List<Row> clients() {
        return clients;
    }

    public List<Row> paths() {
        return paths;
    }

    /** Passes the changed requests of one client, or of all, to the taker in order of time. It stops when the taker returns false. */
    public void changes(OptionalInt client, Predicate<Change> taker, Progress progress) {
        Traffic traffic = traffic();
        int id = 0;
        for (RequestBlock block : traffic.blocks()) {
            for (int row = 0; row < block.size; row++, id++) {
                boolean refused = after.refused.get(id);
                if (before.refused.get(id) == refused || client.orElse(block.client[row]) != block.client[row]) {
                    continue;
                }
                String name = traffic.clientName(block.client[row]);
                Operation operation = traffic.operations().get(block.operation[row]);
                if (!taker.test(new Change(id, block.timeNanos[row], name, operation, refused))) {
                    return;
                }
            }
            progress.advanced(block.size);
        }
    }

    public List<Change> firstChanges(OptionalInt client, int most, Progress progress) {
        List<Change> first = new ArrayList<>();
        changes(client, change -> first.add(change) && first.size() < most, progress);
        return first;
    }
}
