package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.Balancer;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/** Requests that achieve a figure. Their times are offsets from the default start, as in a native log. */
public final class Witness {
    /** This many rows fit in the default heap, together with their replay. */
    static final int MOST_ROWS = 12_000_000;

    /** There are so many bystanders that none of them gets more through than the client itself. */
    private static final int BYSTANDERS = 256;

    private final RepeatedRequest request;
    private final boolean recorded;
    private final Map<LogRows.Caller, Integer> callerIds = new LinkedHashMap<>();
    private final Map<Operation, Integer> operationIds = new LinkedHashMap<>();
    private final LongArrayList timeNanos = new LongArrayList();
    private final IntArrayList costs = new IntArrayList();
    private final IntArrayList callers = new IntArrayList();
    private final IntArrayList operations = new IntArrayList();
    private final LongArrayList durationNanos = new LongArrayList();

    /** An empty witness for a search. Its requests all ask for the same operation and take no time. */
    Witness(RepeatedRequest request) {
        this(request, false);
        callerIds.put(new LogRows.Caller(request.client(), request.address().toString(), request.tier()), 0);
        operationIds.put(request.operation(), 0);
    }

    /** An empty witness with no callers yet. A recorded one lists present traffic that beat this request. */
    Witness(RepeatedRequest request, boolean recorded) {
        this.request = request;
        this.recorded = recorded;
    }

    /** The first time from {@code leastNanos} with this phase in all periods, or that time if the wait is too long. */
    static long nextAtPhase(long leastNanos, long phaseNanos, Stream<Long> periodsNanos) {
        BinaryOperator<BigInteger> commonMultiple = (a, b) -> a.multiply(b).divide(a.gcd(b));
        BigInteger common = periodsNanos.map(BigInteger::valueOf).reduce(BigInteger.ONE, commonMultiple);
        BigInteger waitNanos = BigInteger.valueOf(phaseNanos - leastNanos).mod(common);
        boolean near = waitNanos.compareTo(BigInteger.valueOf(InputLimits.SIMULATED_NANOS / 2 - leastNanos)) < 0;
        return near ? leastNanos + waitNanos.longValue() : leastNanos;
    }

    void add(long nanos, long cost) {
        add(nanos, (int) cost, 0, 0, 0);
    }

    void add(long nanos, int cost, LogRows.Caller caller, Operation operation, long takesNanos) {
        int callerId = callerIds.computeIfAbsent(caller, unused -> callerIds.size());
        add(nanos, cost, callerId, operationIds.computeIfAbsent(operation, unused -> operationIds.size()), takesNanos);
    }

    private void add(long nanos, int cost, int caller, int operation, long takesNanos) {
        if (size() == MOST_ROWS || nanos > InputLimits.SIMULATED_NANOS) {
            String key = size() == MOST_ROWS ? "analysis.worst.notes.tooLong" : "analysis.worst.notes.tooLate";
            throw InputException.of(key, MOST_ROWS);
        }
        timeNanos.add(nanos);
        costs.add(cost);
        callers.add(caller);
        operations.add(operation);
        durationNanos.add(takesNanos);
    }

    /**
     * The same requests, sent once to each of the policy's stores. If a random balancer picks a node that already has
     * its copy, a bystander's request takes that turn.
     */
    Witness onEveryNode(Policy policy) {
        Balancer balancer = new Balancer(policy, request.seed());
        Attempt attempt = new Attempt();
        Witness spread = new Witness(request);
        BitSet reached = new BitSet();
        int bystanders = 0;
        for (int row = 0; row < size(); row++) {
            reached.clear();
            for (int left = policy.stores(); left > 0; ) {
                balancer.route(attempt);
                if (reached.get(attempt.node)) {
                    String name = "bystander-" + (1 + bystanders++ % BYSTANDERS);
                    spread.add(
                            timeNanos(row), 1, new LogRows.Caller(name, name, request.tier()), request.operation(), 0);
                } else {
                    reached.set(attempt.node);
                    spread.add(timeNanos(row), cost(row));
                    left--;
                }
            }
        }
        return spread;
    }

    BoundPolicy bind(Policy policy) {
        return RunSetup.of(traffic(), policy, Optional.empty()).bound();
    }

    /** The peak that a simulation of these requests measures. */
    long replay(Policy policy, Optional<Settings> backend, long spanNanos, Progress progress) {
        return SummaryCollector.run(RunSetup.of(traffic(), policy, backend), spanNanos, progress)
                .peak();
    }

    /** A copy of the requests, as the rows of a log. */
    public LogRows rows() {
        return new LogRows(
                timeNanos.toLongArray(),
                callers.toIntArray(),
                operations.toIntArray(),
                costs.toIntArray(),
                durationNanos.toLongArray(),
                List.copyOf(callerIds.keySet()),
                List.copyOf(operationIds.keySet()),
                false);
    }

    private Traffic traffic() {
        Log log = Log.of(rows());
        Source source = new Source(Settings.NONE.with(Source.LOG, "witness"));
        Traffic.Recipe recipe = new Traffic.Recipe(List.of(source), request.seed(), Optional.empty(), Optional.empty());
        return new Traffic(recipe, unused -> log);
    }

    /** The request that the search made up. */
    public RepeatedRequest request() {
        return request;
    }

    /** Whether the requests are taken from the present traffic. */
    public boolean recorded() {
        return recorded;
    }

    public int size() {
        return timeNanos.size();
    }

    long timeNanos(int row) {
        return timeNanos.getLong(row);
    }

    int cost(int row) {
        return costs.getInt(row);
    }
}
