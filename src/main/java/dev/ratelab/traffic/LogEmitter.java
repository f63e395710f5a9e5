package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.net.Origin;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Replays a log's rows. */
public final class LogEmitter extends Emitter {
    private final Log log;

    /** The log's time at the start of the scenario. */
    private final long zeroNanos;

    /** The callers who have a request that passes the filters. */
    private final List<LogRows.Caller> callers = new ArrayList<>();

    /** The client of each of those callers. */
    private final int[] clients;

    /** For each of the log's callers, its index in {@link #callers}. */
    private final int[] callerIndexes;

    /** Parsed when a rule first asks. Threads that race store equal records, so no lock is needed. */
    private final @Nullable Origin[] origins;

    public LogEmitter(Source source, Log log, long startEpochNanos, ClientNames names, int firstCaller, int firstCall) {
        super(source, firstCaller, firstCall);
        this.log = log;
        zeroNanos = log.realTimes() ? startEpochNanos : 0;
        LogRows rows = log.rows();
        callerIndexes = new int[rows.callers().size()];
        boolean[] sent = new boolean[callerIndexes.length];
        for (int i = 0; log.kept() != null && i < log.size(); i++) {
            sent[rows.caller()[log.row(i)]] = true;
        }
        for (int caller = 0; caller < callerIndexes.length; caller++) {
            if (log.kept() == null || sent[caller]) {
                callerIndexes[caller] = callers.size();
                callers.add(rows.callers().get(caller));
            }
        }
        origins = new Origin[callers.size()];
        clients = callers.stream()
                .mapToInt(caller -> names.logged(caller.client(), log.isSecret()))
                .toArray();
    }

    public Log log() {
        return log;
    }

    @Override
    public int callers() {
        return clients.length;
    }

    @Override
    public List<Operation> operations() {
        return log.rows().operations();
    }

    @Override
    public int client(int index) {
        return clients[index];
    }

    @Override
    public Origin origin(int index) {
        Origin origin = origins[index];
        if (origin == null) {
            // In a log without addresses, the client's name stands in for one.
            String text = callers.get(index).address();
            origin = Origin.of(
                    text.equals(callers.get(index).client()) && log.isSecret().test(text) ? Pseudonyms.of(text) : text);
            origins[index] = origin;
        }
        return origin;
    }

    @Override
    public String tier(int index) {
        return callers.get(index).tier();
    }

    @Override
    public IntStream costs() {
        int[] costs = log.rows().cost();
        return costs == null ? IntStream.of(1) : IntStream.range(0, log.size()).map(i -> costs[log.row(i)]);
    }

    @Override
    public Stream<String> tiers() {
        return callers.stream().map(LogRows.Caller::tier).distinct();
    }

    @Override
    public long endNanos() {
        return log.size() == 0 ? 0 : Math.max(0, log.timeNanos(log.size() - 1) - zeroNanos + 1);
    }

    @Override
    public double expected(long untilNanos) {
        return log.countBefore(zeroNanos + untilNanos) - log.countBefore(zeroNanos);
    }

    @Override
    public Optional<SourceCursor> feed(long untilNanos) {
        return Optional.of(new Rows(log.countBefore(zeroNanos), log.countBefore(zeroNanos + untilNanos)));
    }

    private final class Rows implements SourceCursor {
        private final int end;
        private int index;

        Rows(int first, int end) {
            index = first;
            this.end = end;
        }

        @Override
        public long nextNanos() {
            return index < end ? log.timeNanos(index) - zeroNanos : Durations.NEVER;
        }

        @Override
        public void emit(RequestBlock block, long lastNanos) {
            LogRows rows = log.rows();
            for (; index < end && block.size < block.client.length; index++) {
                long nanos = log.timeNanos(index) - zeroNanos;
                if (nanos > lastNanos) {
                    return;
                }
                int row = log.row(index);
                int caller = callerIndexes[rows.caller()[row]];
                int at = block.size++;
                block.timeNanos[at] = nanos;
                block.client[at] = clients[caller];
                block.caller[at] = firstCaller + caller;
                block.operation[at] = firstCall + rows.operation()[row];
                block.cost[at] = rows.costOf(row);
                block.durationNanos[at] = rows.durationNanosOf(row);
            }
        }

        @Override
        public void copyFrom(SourceCursor other) {
            index = ((Rows) other).index;
        }
    }
}
