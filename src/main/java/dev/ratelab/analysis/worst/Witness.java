package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.SummaryCollector;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.Attempt;
import dev.ratelab.runtime.BoundPolicy;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Requests that achieve a figure. Their times are offsets from the default start, as in a native log. */
public final class Witness {
    /** What fits the default heap together with its replay. */
    static final int MOST_ROWS = 12_000_000;

    /** Bystanders take turns, so that none of them gets more through than the request. */
    private static final int BYSTANDERS = 256;

    private final RepeatedRequest request;
    private final boolean recorded;
    private final Numbered<LogRows.Caller> callers = new Numbered<>();
    private final Numbered<Operation> calls = new Numbered<>();
    private final LongArrayList timeNanos = new LongArrayList();
    private final IntArrayList costs = new IntArrayList();
    private final IntArrayList callerIds = new IntArrayList();
    private final IntArrayList callIds = new IntArrayList();
    private final LongArrayList durationNanos = new LongArrayList();

    /** Gives each distinct value a number, from 0. */
    private static final class Numbered<T> {
        private final List<T> values = new ArrayList<>();
        private final Map<T, Integer> ids = new HashMap<>();

        int idOf(T value) {
            return ids.computeIfAbsent(value, unused -> {
                values.add(value);
                return values.size() - 1;
            });
        }
    }

    /** For the requests of a search, which all ask for the same and take no time. */
    Witness(RepeatedRequest request) {
        this(request, false);
        callers.idOf(new LogRows.Caller(request.client(), request.address().toString(), request.tier()));
        calls.idOf(request.operation());
    }

    private Witness(RepeatedRequest request, boolean recorded) {
        this.request = request;
        this.recorded = recorded;
    }

    /** For requests of the present traffic, which beat those of this request. */
    static Witness recordedInPlaceOf(RepeatedRequest request) {
        return new Witness(request, true);
    }

    static InputException tooLong() {
        return new InputException("the worst case over this span takes more than the limit of "
                + Numbers.grouped(MOST_ROWS) + " requests to show; choose a shorter span");
    }

    void add(long nanos, long cost) {
        add(nanos, (int) cost, 0, 0, 0);
    }

    void add(long nanos, int cost, LogRows.Caller caller, Operation operation, long takesNanos) {
        add(nanos, cost, callers.idOf(caller), calls.idOf(operation), takesNanos);
    }

    private void add(long nanos, int cost, int caller, int operation, long takesNanos) {
        if (size() == MOST_ROWS) {
            throw tooLong();
        }
        timeNanos.add(nanos);
        costs.add(cost);
        callerIds.add(caller);
        callIds.add(operation);
        durationNanos.add(takesNanos);
    }

    /**
     * The same requests sent to each of the policy's stores. Where a random balancer picks a node that has had its
     * copy, a bystander's request takes that turn.
     */
    Witness onEveryNode(Policy policy) {
        PolicyRuntime router = new PolicyRuntime(new Witness(request).bind(policy));
        Attempt attempt = new Attempt();
        Witness spread = new Witness(request);
        BitSet reached = new BitSet();
        int bystanders = 0;
        for (int row = 0; row < size(); row++) {
            reached.clear();
            for (int left = policy.stores(); left > 0; ) {
                router.route(attempt);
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

    /** The peak that the engine measures when it runs these requests. */
    long replay(Policy policy, Optional<Settings> backend, long spanNanos, Progress progress) {
        return SummaryCollector.run(RunSetup.of(traffic(), policy, backend), spanNanos, progress)
                .peak();
    }

    private Traffic traffic() {
        LogRows rows = new LogRows(
                timeNanos.toLongArray(),
                callerIds.toIntArray(),
                callIds.toIntArray(),
                costs.toIntArray(),
                durationNanos.toLongArray(),
                List.copyOf(callers.values),
                List.copyOf(calls.values),
                false);
        Log log = Log.of(rows);
        Source source = new Source(Settings.NONE.with(Source.LOG, "witness"));
        return new Traffic(
                new Traffic.Recipe(List.of(source), request.seed(), Optional.empty(), Optional.empty()), unused -> log);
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

    public long timeNanos(int row) {
        return timeNanos.getLong(row);
    }

    public int cost(int row) {
        return costs.getInt(row);
    }

    public LogRows.Caller caller(int row) {
        return callers.values.get(callerIds.getInt(row));
    }

    public Operation operation(int row) {
        return calls.values.get(callIds.getInt(row));
    }

    public long durationNanos(int row) {
        return durationNanos.getLong(row);
    }
}
