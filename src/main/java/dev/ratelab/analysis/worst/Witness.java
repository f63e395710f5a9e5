package dev.ratelab.analysis.worst;

import dev.ratelab.analysis.Tally;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Attempt;
import dev.ratelab.policy.BoundPolicy;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Setup;
import dev.ratelab.traffic.Log;
import dev.ratelab.traffic.LogRows;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Requests that achieve a figure. Their times are offsets from the default start, as in a native log. */
public final class Witness {
    /** What fits the default heap together with its replay. */
    static final int MOST_ROWS = 12_000_000;

    /** Bystanders take turns, so that none of them gets more through than the sender. */
    private static final int BYSTANDERS = 256;

    private final Sender sender;
    private final String address;
    private final LongArrayList timeNanos = new LongArrayList();
    private final IntArrayList costs = new IntArrayList();
    private final IntArrayList callers = new IntArrayList();
    private int bystanders;

    Witness(Sender sender) {
        this.sender = sender;
        address = sender.address().toString();
    }

    static InputException tooLong() {
        return new InputException("the worst case over this span takes more than the limit of "
                + Numbers.grouped(MOST_ROWS) + " requests to show; choose a shorter span");
    }

    void add(long nanos, long cost) {
        add(nanos, (int) cost, 0);
    }

    private void add(long nanos, int cost, int caller) {
        if (size() == MOST_ROWS) {
            throw tooLong();
        }
        timeNanos.add(nanos);
        costs.add(cost);
        callers.add(caller);
    }

    /**
     * The same requests sent to each of the policy's stores. Where a random balancer picks a node that has had its
     * copy, a bystander's request takes that turn.
     */
    Witness onEveryNode(Policy policy) {
        Gate router = new Gate(new Witness(sender).bind(policy));
        Attempt attempt = new Attempt();
        Witness spread = new Witness(sender);
        BitSet reached = new BitSet();
        for (int row = 0; row < size(); row++) {
            reached.clear();
            for (int left = policy.stores(); left > 0; ) {
                router.route(attempt);
                if (reached.get(attempt.node)) {
                    spread.add(timeNanos(row), 1, 1 + spread.bystanders++ % BYSTANDERS);
                } else {
                    reached.set(attempt.node);
                    spread.add(timeNanos(row), cost(row), 0);
                    left--;
                }
            }
        }
        return spread;
    }

    BoundPolicy bind(Policy policy) {
        return Setup.of(traffic(), policy, Optional.empty()).bound();
    }

    /** The peak that the engine measures when it runs these requests. */
    long replay(Policy policy, long spanNanos, Progress progress) {
        return Tally.run(Setup.of(traffic(), policy, Optional.empty()), spanNanos, progress)
                .peak();
    }

    private Traffic traffic() {
        LogRows rows = new LogRows(
                timeNanos.toLongArray(),
                callers.toIntArray(),
                new int[size()],
                costs.toIntArray(),
                new long[size()],
                IntStream.rangeClosed(0, Math.min(bystanders, BYSTANDERS))
                        .mapToObj(caller -> new LogRows.Caller(name(caller), origin(caller), sender.tier()))
                        .toList(),
                List.of(sender.call()),
                false);
        Log log = Log.of(rows);
        Source source = new Source(Settings.NONE.with(Source.LOG, "witness"));
        return new Traffic(
                new Traffic.Recipe(List.of(source), sender.seed(), Optional.empty(), Optional.empty()), unused -> log);
    }

    private String name(int caller) {
        return caller == 0 ? sender.client() : "bystander-" + caller;
    }

    private String origin(int caller) {
        return caller == 0 ? address : name(caller);
    }

    public Sender sender() {
        return sender;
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

    public String address(int row) {
        return origin(callers.getInt(row));
    }

    public String client(int row) {
        return name(callers.getInt(row));
    }
}
