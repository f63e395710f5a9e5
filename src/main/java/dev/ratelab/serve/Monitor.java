package dev.ratelab.serve;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.trace.Tracer;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.LiveRuntime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Reads the journal on a thread of its own, so that requests never wait for drawing. It runs each policy on the requests that
 * arrived, keeps what the lanes draw, and writes the log. The serving policy runs here a second time, so its state can be read
 * without taking the server's lock.
 */
public final class Monitor {
    /** The longest stretch that can be drawn. */
    public static final long LONGEST_SPAN_NANOS = Tracer.KEPT_NANOS;

    /**
     * The lanes at one instant, the serving policy's first.
     *
     * @param clients those lately rejected most
     */
    public record Picture(List<LiveLane> lanes, List<String> clients, long nowNanos) {}

    private final RequestJournal journal;
    private final ServeOptions options;
    private final long seed;
    private final Optional<TrafficRecorder> recorder;
    private final ClientRanking ranking = new ClientRanking();
    private List<Policy> policies;
    private UnaryOperator<LiveRequest> disguise;
    private List<ShadowRun> shadows = List.of();
    private long nowNanos;

    Monitor(
            RequestJournal journal,
            List<Policy> policies,
            ServeOptions options,
            long seed,
            Optional<TrafficRecorder> recorder) {
        this.journal = journal;
        this.policies = policies;
        this.options = options;
        this.seed = seed;
        this.recorder = recorder;
        disguise = options.disguise(policies);
    }

    synchronized void catchUp() {
        RequestJournal.Page page = journal.turn();
        for (RequestJournal.Entry entry : page.entries()) {
            if (entry instanceof RecordedRequest hit) {
                if (shadows.isEmpty()) {
                    shadows = policies.stream()
                            .map(policy -> shadow(policy, page.startEpochNanos()))
                            .toList();
                }
                take(hit);
                recorder.ifPresent(log -> log.add(disguise.apply(hit.request()), page.startEpochNanos() + hit.nanos()));
            } else if (entry instanceof RequestJournal.Change change) {
                change(change, page.startEpochNanos());
            }
        }
        nowNanos = page.untilNanos();
        ranking.review(nowNanos);
        shadows.forEach(shadow -> shadow.advanceTo(nowNanos));
    }

    private ShadowRun shadow(Policy policy, long startEpochNanos) {
        return new ShadowRun(
                new LiveRuntime(
                        policy, new LiveRuntime.Options(options.maxKeys(), options.workNanos(), startEpochNanos, seed)),
                ranking);
    }

    private void take(RecordedRequest hit) {
        ranking.saw(hit.request().client());
        for (int i = 0; i < shadows.size(); i++) {
            shadows.get(i).take(hit.request(), hit.nanos(), i == 0 ? hit.shared() : null);
        }
    }

    private void change(RequestJournal.Change change, long startEpochNanos) {
        policies = change.policies();
        disguise = options.disguise(policies);
        if (shadows.isEmpty()) {
            return;
        }
        // The first lane is always what was really served. The others follow their policies by name.
        Map<String, ShadowRun> byName = shadows.stream()
                .skip(1)
                .collect(Collectors.toMap(ShadowRun::name, each -> each, (first, second) -> first));
        List<ShadowRun> next = new ArrayList<>();
        for (Policy policy : policies) {
            ShadowRun old = next.isEmpty() ? shadows.get(0) : byName.get(policy.name());
            ShadowRun shadow = old != null ? old : shadow(policy, startEpochNanos);
            shadow.change(policy, change.nanos());
            next.add(shadow);
        }
        shadows = next;
    }

    /** Draws this client's state from now on; with none, that of the one rejected most. */
    public synchronized void follow(Optional<String> client) {
        ranking.choose(client);
    }

    /** The last stretch of this length, traced in this many columns. */
    public synchronized Picture picture(long spanNanos, int columns) {
        catchUp();
        long toNanos = Math.max(spanNanos, nowNanos + spanNanos / 50);
        return picture(new Viewport(toNanos - spanNanos, toNanos, Math.max(1, columns)));
    }

    /** Any stretch of the last {@link #LONGEST_SPAN_NANOS}, beside the present state and counts. */
    public synchronized Picture picture(Viewport view) {
        List<ShadowRun> shown = shadows.isEmpty()
                ? policies.stream().map(policy -> shadow(policy, 0)).toList()
                : shadows;
        return new Picture(
                shown.stream().map(shadow -> shadow.lane(view, nowNanos)).toList(), ranking.leaders(), nowNanos);
    }

    /** Saves every request so far as a native log. */
    public void save(Path file) {
        TrafficRecorder log = recorder.orElseThrow();
        long bytes;
        synchronized (this) {
            catchUp();
            bytes = log.flush();
        }
        log.save(file, bytes);
    }

    synchronized void close() {
        recorder.ifPresent(TrafficRecorder::close);
    }
}
