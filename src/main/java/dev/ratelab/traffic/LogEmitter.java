package dev.ratelab.traffic;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.RequestBlock;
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
    private final long zeroNanos;

    /** Those who sent a request that passes the filters, and each one's client. */
    private final List<LogRows.Caller> callers = new ArrayList<>();

    private final int[] clients;

    /** The place in {@link #callers} of each of the log's own. */
    private final int[] places;

    /** Parsed when a rule first asks. Threads that race store equal records, so no lock is needed. */
    private final @Nullable Origin[] origins;

    public LogEmitter(Source source, Log log, long startEpochNanos, ClientNames names, int firstCaller, int firstCall) {
        super(source, firstCaller, firstCall);
        this.log = log;
        zeroNanos = log.realTimes() ? startEpochNanos : 0;
        LogRows rows = log.rows();
        places = new int[rows.callers().size()];
        boolean[] sent = new boolean[places.length];
        for (int i = 0; log.kept() != null && i < log.size(); i++) {
            sent[rows.caller()[log.row(i)]] = true;
        }
        for (int caller = 0; caller < places.length; caller++) {
            if (log.kept() == null || sent[caller]) {
                places[caller] = callers.size();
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
    public List<Operation> calls() {
        return log.rows().calls();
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
    public Optional<Feed> feed(long untilNanos) {
        return Optional.of(new Rows(log.countBefore(zeroNanos), log.countBefore(zeroNanos + untilNanos)));
    }

    private final class Rows implements Feed {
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
            int count = Math.min(end - index, block.client.length - block.size);
            if (count > 0 && log.timeNanos(index + count - 1) - zeroNanos > lastNanos) {
                count = 0;
                while (log.timeNanos(index + count) - zeroNanos <= lastNanos) {
                    count++;
                }
            }
            copy(block, count);
            block.size += count;
            index += count;
        }

        /** Makes few calls per row, since most logs are over before Java has compiled calls away. */
        private void copy(RequestBlock block, int count) {
            LogRows rows = log.rows();
            int[] kept = log.kept();
            long[] times = log.asLogged() ? rows.timeNanos() : null;
            int[] senders = rows.caller();
            int[] calls = rows.call();

            for (int i = index, at = block.size; i < index + count; i++, at++) {
                int row = kept == null ? i : kept[i];
                int caller = places[senders[row]];
                block.timeNanos[at] = (times == null ? log.timeNanos(i) : times[row]) - zeroNanos;
                block.client[at] = clients[caller];
                block.caller[at] = firstCaller + caller;
                block.call[at] = firstCall + calls[row];
                block.cost[at] = rows.costOf(row);
                block.durationNanos[at] = rows.durationNanosOf(row);
            }
        }

        @Override
        public void copyFrom(Feed other) {
            index = ((Rows) other).index;
        }
    }
}
