package dev.ratelab.traffic;

import dev.ratelab.model.Call;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Requests;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Replays a log's rows. */
final class LogEmitter extends Emitter {
    private final Log log;
    private final long zeroNanos;
    private final int[] clients;

    LogEmitter(Source source, Log log, long startEpochNanos, ClientNames names, int firstCaller, int firstCall) {
        super(source, firstCaller, firstCall);
        this.log = log;
        zeroNanos = log.realTimes() ? startEpochNanos : 0;
        clients = log.callers().stream()
                .mapToInt(caller -> names.single(caller.client()))
                .toArray();
    }

    Log log() {
        return log;
    }

    @Override
    int callers() {
        return clients.length;
    }

    @Override
    List<Call> calls() {
        return log.calls();
    }

    @Override
    int client(int index) {
        return clients[index];
    }

    @Override
    Origin origin(int index) {
        return Origin.of(log.callers().get(index).address());
    }

    @Override
    String tier(int index) {
        return log.callers().get(index).tier();
    }

    @Override
    Stream<String> tiers() {
        return log.callers().stream().map(Log.Caller::tier).distinct();
    }

    @Override
    long endNanos() {
        return log.size() == 0 ? 0 : Math.max(0, log.timeNanos()[log.size() - 1] - zeroNanos + 1);
    }

    @Override
    double expected(long untilNanos) {
        return log.countBefore(zeroNanos + untilNanos) - log.countBefore(zeroNanos);
    }

    @Override
    Optional<Feed> feed(long untilNanos) {
        return Optional.of(new Rows(log.countBefore(zeroNanos), log.countBefore(zeroNanos + untilNanos)));
    }

    private final class Rows implements Feed {
        private final int end;
        private int row;

        Rows(int first, int end) {
            row = first;
            this.end = end;
        }

        @Override
        public long nextNanos() {
            return row < end ? log.timeNanos()[row] - zeroNanos : Durations.NEVER;
        }

        @Override
        public void emit(Requests block, long lastNanos) {
            for (; !block.full() && nextNanos() <= lastNanos; row++) {
                int caller = log.caller()[row];
                block.add(
                        nextNanos(),
                        clients[caller],
                        firstCaller + caller,
                        firstCall + log.call()[row],
                        log.cost()[row],
                        log.durationNanos()[row]);
            }
        }

        @Override
        public void copyFrom(Feed other) {
            row = ((Rows) other).row;
        }
    }
}
