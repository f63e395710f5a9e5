package dev.ratelab.serve;

import dev.ratelab.analysis.LiveTrace;
import dev.ratelab.analysis.ReferenceLimit;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Words;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.text.Message;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One policy meeting the real requests without answering any, and what its lane draws. */
final class Shadow implements LiveGate.Listener {
    /** No request has this key, so its state is a fresh one. */
    private static final String NO_KEY = "\n";

    private static final int MOST_REMEMBERED = 4096;

    private record Served(LiveRequest visitor, long nanos, long decidedNanos) {}

    /** A client is followed only once it has been rejected, which is after the burst that its line should show. */
    private final Deque<Served> lately = new ArrayDeque<>();

    private final Spotlight spotlight;
    private final LiveTrace trace;
    private LiveGate gate;

    /** The rule whose state is drawn, or -1 for a policy that is switched off. */
    private int rule;

    private ReferenceLimit yardstick = ReferenceLimit.none(Durations.SECOND);

    private boolean peakOfAll;
    private List<ActiveRule> layers = List.of();
    private long[] refusals = {};
    private String client = "";

    /** The client's key under the rule, once one of its requests has met it. */
    private @Nullable String key;

    private int node;

    /** Where Redis decides, what it last reported for the key, and when. */
    private Hit.Shared told = Hit.Shared.unchecked(0);

    private long toldNanos;

    private boolean shared;

    Shadow(LiveGate gate, Spotlight spotlight) {
        this.gate = gate;
        this.spotlight = spotlight;
        trace = new LiveTrace();
        describe(0);
    }

    String name() {
        return gate.policy().name();
    }

    void change(Policy policy, long nowNanos) {
        LiveGate next = gate.changedTo(policy, nowNanos);
        if (!next.equals(gate)) {
            gate = next;
            describe(nowNanos);
        }
    }

    private void describe(long nowNanos) {
        Policy policy = gate.policy();
        layers = gate.gate().layers();
        List<Rule> rules = policy.rules();
        // The rule that tells most about any one client: it is enforced, states a rate, meets everything and has keys.
        int drawn = IntStream.range(0, rules.size())
                .boxed()
                .min(Comparator.comparing((Integer i) -> rules.get(i).dryRun())
                        .thenComparing(i -> rules.get(i).stated().isEmpty())
                        .thenComparing(i -> !rules.get(i).matchesAll())
                        .thenComparing(i -> rules.get(i).global()))
                .orElseThrow();
        rule = layers.isEmpty() ? -1 : drawn;
        node = Math.min(node, policy.stores() - 1);
        refusals = new long[layers.size()];
        // A live run has no peak span, so the rule's own period stands in for it.
        long spanNanos = rules.get(drawn).stated().map(Rate::periodNanos).orElse(Durations.SECOND);
        yardstick = rule < 0 ? ReferenceLimit.none(spanNanos) : ReferenceLimit.of(policy, drawn, spanNanos);
        peakOfAll = rules.get(drawn).global();
        trace.measureOver(yardstick.spanNanos(), nowNanos);
    }

    void take(Hit hit, boolean serving, String followed) {
        follow(followed, hit.nanos());
        Hit.Shared real = serving ? hit.shared() : null;
        shared = real != null;
        gate.advanceTo(hit.nanos());
        boolean focused = focused(hit.visitor());
        if (focused && !shared) {
            sample(hit.nanos());
        }
        if (real != null) {
            if (focused) {
                sample(hit.nanos());
                told = real;
                toldNanos = hit.nanos();
            }
            record(hit.visitor(), hit.nanos(), real.verdict(), hit.nanos());
        } else if (!gate.offer(hit.visitor(), hit.nanos(), this)) {
            record(hit.visitor(), hit.nanos(), Outcome.REFUSED, hit.nanos());
        }
    }

    private void follow(String followed, long nowNanos) {
        if (!followed.equals(client)) {
            client = followed;
            if (!peakOfAll) {
                key = null;
                told = Hit.Shared.unchecked(0);
                List<Served> own =
                        lately.stream().filter(each -> focused(each.visitor())).toList();
                trace.refocus(own.isEmpty() ? nowNanos : own.get(0).decidedNanos());
                own.forEach(each -> trace.served(each.nanos(), amount(each.visitor()), each.decidedNanos()));
            }
        }
    }

    private boolean focused(LiveRequest visitor) {
        boolean own = peakOfAll || visitor.client().equals(client);
        if (rule < 0) {
            return own;
        }
        String its = own || key != null ? gate.key(rule, visitor) : null;
        key = key == null ? its : key;
        return its != null && its.equals(key);
    }

    @Override
    public void decided(LiveGate by, LiveGate.Visit visit, long verdict, long nowNanos) {
        for (long rest = by.equals(gate) ? visit.fullMask : 0; rest != 0; rest &= rest - 1) {
            refusals[Long.numberOfTrailingZeros(rest)]++;
        }
        if (trace.isEmpty() && by.equals(gate) && focused(visit.visitor)) {
            node = visit.node;
        }
        record(visit.visitor, visit.timeNanos, verdict, nowNanos);
    }

    private void record(LiveRequest visitor, long arrivedNanos, long verdict, long nowNanos) {
        trace.decided(arrivedNanos, verdict);
        if (verdict == Outcome.REFUSED) {
            spotlight.rejected(visitor.client());
        } else {
            if (lately.size() == MOST_REMEMBERED) {
                lately.removeFirst();
            }
            lately.addLast(new Served(visitor, arrivedNanos + verdict, nowNanos));
        }
        if (focused(visitor)) {
            if (verdict >= 0) {
                trace.served(arrivedNanos + verdict, amount(visitor), nowNanos);
            }
            sample(nowNanos);
        }
    }

    private int amount(LiveRequest visitor) {
        return yardstick.amount(visitor.cost(), visitor.call());
    }

    void advanceTo(long nowNanos, String followed) {
        follow(followed, nowNanos);
        gate.advanceTo(nowNanos);
        trace.advanceTo(nowNanos);
        sample(nowNanos);
    }

    private void sample(long nowNanos) {
        if (shared && told.remaining() >= 0) {
            trace.state(nowNanos, (double) told.remaining(), Durations.NEVER);
        } else if (!shared && rule >= 0 && key != null) {
            Limiter limiter = layers.get(rule).limiter();
            int slot = gate.slot(rule, key, node);
            trace.state(nowNanos, limiter.gauge(slot, nowNanos), limiter.nextEdgeNanos(slot, nowNanos));
        }
    }

    /** Redis tells only the room and the reset, so every kind of window is drawn as a count. */
    private Mechanism reported(long nowNanos) {
        boolean known = told.rule() >= 0 && told.rule() < layers.size();
        int index = known ? told.rule() : rule;
        Rule its = layers.get(index).rule();
        long full = its.gauge().full();
        long leftNanos = Math.max(0, told.resetNanos() - (nowNanos - toldNanos));
        long used = known && leftNanos > 0 ? Math.max(0, full - told.remaining()) : 0;
        Mechanism kind = layers.get(index).limiter().mechanism(gate.slot(index, NO_KEY, 0), nowNanos);
        if (kind instanceof Mechanism.Tokens || kind instanceof Mechanism.Schedule) {
            return new Mechanism.Tokens((double) (full - used), full, 0);
        }
        if (kind instanceof Mechanism.Level level) {
            return new Mechanism.Level((double) used, full, level.queues());
        }
        long windowNanos = its.stated().map(Rate::periodNanos).orElse(1L);
        return new Mechanism.Counter(used, full, leftNanos, Math.max(leftNanos, windowNanos), false);
    }

    LiveLane lane(Viewport view, long nowNanos) {
        Policy policy = gate.policy();
        Optional<Rule> drawn =
                rule < 0 ? Optional.empty() : Optional.of(layers.get(rule).rule());
        Optional<Algorithm.Gauge> gauge = drawn.map(each -> shared
                ? new Algorithm.Gauge(
                        "room that Redis last reported", each.gauge().full())
                : each.with(policy.limiterOnNode(each)).gauge());
        Optional<Mechanism> mechanism = gauge.map(full -> shared
                ? reported(nowNanos)
                : layers.get(rule)
                        .limiter()
                        .mechanism(gate.slot(rule, Objects.requireNonNullElse(key, NO_KEY), node), nowNanos));
        List<Summary.RuleCount> rules = IntStream.range(0, layers.size())
                .mapToObj(i -> new Summary.RuleCount(
                        Message.verbatim(layers.get(i).rule().title(i)),
                        layers.get(i).rule().dryRun(),
                        trace.offered(),
                        refusals[i],
                        Optional.empty()))
                .toList();
        Summary summary = trace.summary(policy, rules);
        String whose = peakOfAll ? "everyone" : Objects.requireNonNullElse(key, client);
        return new LiveLane(
                summary,
                trace.in(view),
                rule,
                gauge,
                yardstick,
                Optional.of(Words.printable(whose) + (policy.stores() > 1 && !shared ? " · node " + (node + 1) : ""))
                        .filter(unused -> !whose.isEmpty()),
                mechanism);
    }
}
