package dev.ratelab.analysis;

import dev.ratelab.limiter.Calculation;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Replays a policy to one attempt, and asks the real limiters for their working as it arrives. */
public final class Explainer implements Observer {
    /** How many attempts back a key's last request is looked for, to show what has drained or refilled since. */
    private static final int LOOK_BACK = 40_000;

    private final PolicyRuntime gate;
    private final RunSetup setup;
    private final int ordinal;
    private final List<ActiveRule> layers;
    private final List<Int2LongMap> lastSeen = new ArrayList<>();
    private final Map<Integer, Calculation> workings = new TreeMap<>();
    private final BitSet hadRoom = new BitSet();
    private @Nullable Function<Reply, Explanation> decided;
    private @Nullable Reply reply;
    private boolean queued;

    private Explainer(Simulation simulation, int ordinal) {
        gate = simulation.runtime();
        setup = simulation.setup();
        this.ordinal = ordinal;
        layers = gate.layers();
        layers.forEach(layer -> lastSeen.add(new Int2LongOpenHashMap()));
    }

    /** Explains the attempt with this ordinal, if the policy met that many. */
    public static Optional<Explanation> ofOrdinal(Checkpoints checkpoints, int ordinal, Progress progress) {
        Simulation simulation = checkpoints.after(Math.max(0, ordinal - LOOK_BACK), progress);
        Explainer explainer = new Explainer(simulation, ordinal);
        simulation.observe(explainer);
        simulation.runUntil(Durations.NEVER, ordinal + 1L, progress);
        simulation.runUntil(() -> explainer.decided != null && explainer.reply != null, progress);
        Reply reply = explainer.reply;
        return reply == null
                ? Optional.empty()
                : Optional.ofNullable(explainer.decided).map(rest -> rest.apply(reply));
    }

    /** Explains one attempt of a request, if the policy met it. */
    public static Optional<Explanation> ofRequest(Checkpoints checkpoints, int id, int attempt, Progress progress) {
        if (!checkpoints.setup().traffic().reacts()) {
            return attempt == 0 ? ofOrdinal(checkpoints, id, progress) : Optional.empty();
        }
        boolean openLoop = id < checkpoints.setup().firstClosedLoopId();
        Simulation simulation = checkpoints.from(checkpoint -> openLoop && checkpoint.nextId() <= id);
        Checkpoints near = checkpoints;
        if (openLoop && simulation.nextId() < id - LOOK_BACK) {
            // One more checkpoint saves replaying the long way twice, once to find the attempt and once to explain it.
            simulation.runUntil(() -> simulation.nextId() >= id - LOOK_BACK, progress);
            near = new Checkpoints(checkpoints.setup(), List.of(simulation.copy()));
        }
        int[] found = {-1};
        simulation.observe(new Observer() {
            @Override
            public void arriving(SimulatedAttempt flight) {
                found[0] = flight.id == id && flight.attempt == attempt ? flight.ordinal : found[0];
            }
        });
        simulation.runUntil(() -> found[0] >= 0, progress);
        return found[0] < 0 ? Optional.empty() : ofOrdinal(near, found[0], progress);
    }

    @Override
    public void arriving(SimulatedAttempt flight) {
        for (int i = 0; i < layers.size() && flight.ordinal <= ordinal; i++) {
            int slot = layers.get(i).slot(flight);
            if (slot != ActiveRule.OUTSIDE && flight.ordinal == ordinal) {
                Calculation working = new Calculation(
                        lastSeen.get(i).containsKey(slot)
                                ? OptionalLong.of(lastSeen.get(i).get(slot))
                                : OptionalLong.empty());
                Limiter limiter = layers.get(i).limiter();
                limiter.explain(slot, flight.timeNanos, layers.get(i).cost(flight), working);
                hadRoom.set(
                        i, limiter.fits(slot, flight.timeNanos, layers.get(i).cost(flight)));
                workings.put(i, working);
            }
            lastSeen.get(i).put(slot, flight.timeNanos);
        }
    }

    @Override
    public void queued(SimulatedAttempt flight) {
        queued |= flight.ordinal == ordinal;
    }

    @Override
    public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
        if (flight.ordinal != ordinal) {
            return;
        }
        boolean refused = verdict < 0;
        int decider = refused ? longestWait(flight, nowNanos) : verdict > 0 ? flight.slowestRule : -1;
        Traffic traffic = setup.traffic();
        List<Explanation.RuleWorking> rules = workings.entrySet().stream()
                .map(entry -> {
                    int i = entry.getKey();
                    Rule rule = layers.get(i).rule();
                    return new Explanation.RuleWorking(
                            Message.verbatim(rule.title(i)),
                            Message.verbatim(KeyIndex.describe(rule, traffic, flight)),
                            entry.getValue().steps(),
                            hadRoom.get(i),
                            rule.dryRun(),
                            i == decider);
                })
                .toList();
        Explanation.Request request = new Explanation.Request(
                flight.id,
                flight.attempt,
                ordinal,
                flight.timeNanos,
                flight.client,
                traffic.clientName(flight.client),
                traffic.calls().get(flight.call),
                flight.cost,
                setup.policy().stores() > 1 ? OptionalInt.of(flight.node) : OptionalInt.empty(),
                flight.id < setup.firstClosedLoopId());
        Message reason = reason(flight, verdict, decider, nowNanos);
        long waitNanos = refused ? gate.retryAfterNanos(flight, nowNanos) : 0;
        List<Headers.Header> headers = Headers.of(gate, flight, nowNanos, refused ? waitNanos : Durations.NEVER);
        decided = ending ->
                new Explanation(setup.policy().name(), request, verdict, reason, rules, waitNanos, headers, ending);
    }

    @Override
    public void replied(SimulatedAttempt flight, Reply ending, boolean last, long nowNanos) {
        reply = flight.ordinal == ordinal ? ending : reply;
    }

    /** Of the enforced rules that had no room, the one that keeps the request out longest. */
    private int longestWait(SimulatedAttempt flight, long nowNanos) {
        return workings.keySet().stream()
                .filter(i -> (flight.fullMask >>> i & 1) != 0
                        && !layers.get(i).rule().dryRun())
                .max(Comparator.comparingLong(i -> layers.get(i)
                        .limiter()
                        .waitNanos(
                                layers.get(i).slot(flight),
                                nowNanos,
                                layers.get(i).cost(flight))))
                .orElseThrow();
    }

    private Message reason(SimulatedAttempt flight, long verdict, int decider, long nowNanos) {
        if (verdict > 0) {
            return Message.verbatim(
                    Objects.requireNonNull(workings.get(decider)).holdUp());
        }
        if (verdict < 0) {
            if (queued) {
                return Message.of("analysis.explanation.pushedOut", Durations.brief(nowNanos - flight.timeNanos));
            }
            return gate.waitNanos(flight, nowNanos) == Durations.NEVER
                    ? Message.of("analysis.explanation.tooCostly")
                    : Message.verbatim(
                            Objects.requireNonNull(workings.get(decider)).shortage());
        }
        if (layers.isEmpty()) {
            return Message.of("analysis.explanation.switchedOff");
        }
        if (workings.isEmpty()) {
            return Message.of(
                    setup.bound().allowed().get(flight.caller)
                            ? "analysis.explanation.allowlisted"
                            : "analysis.explanation.noRuleMatches");
        }
        if (flight.fullMask != 0) {
            return Message.of("analysis.explanation.onlyDryRun");
        }
        return Message.of(
                workings.size() == 1 ? "analysis.explanation.thereIsRoom" : "analysis.explanation.everyRuleHasRoom");
    }
}
