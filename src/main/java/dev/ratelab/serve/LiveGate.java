package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import dev.ratelab.model.EventQueue;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Cluster;
import dev.ratelab.policy.Keying;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.KeyedAttempt;
import dev.ratelab.runtime.PolicyRuntime;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PolicyRuntime} for requests that are not known ahead. Like the gate it has no clock or lock. Responses finish and
 * timers fire at their exact times, however late {@link #advanceTo} is called, so a replay decides the same.
 */
final class LiveGate {
    private static final int FINISH = 0;
    private static final int TIMER = 1;

    /** Hears a request's verdict, while the gate still holds the state that it left. */
    @FunctionalInterface
    interface Listener {
        void decided(LiveGate by, Visit visit, long verdict, long nowNanos);
    }

    /** A request on its way through. */
    static final class Visit extends KeyedAttempt {
        final LiveRequest visitor;
        private final Listener listener;

        private Visit(int rules, LiveRequest visitor, Listener listener) {
            super(rules);
            this.visitor = visitor;
            this.listener = listener;
        }
    }

    private final Policy policy;
    private final PolicyRuntime gate;
    private final Keying[] keyings;
    private final KeyTable[] tables;
    private final ServeOptions options;
    private final long workNanos;
    private final EventQueue agenda = new EventQueue();
    private final Int2ObjectMap<Visit> unfinished = new Int2ObjectOpenHashMap<>();

    /** A sticky balancer goes by the order in which clients first came. Null under any other. */
    private final @Nullable Map<String, Integer> clientOrder;

    /** Gates of earlier settings in which requests still wait. */
    private final List<LiveGate> draining = new ArrayList<>();

    private int nextTicket;
    private int waiting;

    LiveGate(Policy policy, ServeOptions options, long startEpochNanos, long seed) {
        this.policy = policy;
        this.options = options;
        workNanos = options.workNanos();
        gate = KeyedAttempt.gate(policy, KeyTable.FIRST_SIZE, startEpochNanos, seed);
        keyings = Keying.of(policy).toArray(Keying[]::new);
        tables = gate.layers().stream()
                .map(layer -> new KeyTable(policy, layer, options.maxKeys()))
                .toArray(KeyTable[]::new);
        boolean sticky = policy.settings().group(Policy.CLUSTER).get(Cluster.BALANCE) == Cluster.Balance.STICKY;
        clientOrder = sticky ? new HashMap<>() : null;
    }

    Policy policy() {
        return policy;
    }

    PolicyRuntime gate() {
        return gate;
    }

    /** The gate for an edit of the policy. What keys have spent stays spent. */
    LiveGate changedTo(Policy next, long nowNanos) {
        if (next.equals(policy)) {
            return this;
        }
        advanceTo(nowNanos);
        LiveGate heir = new LiveGate(
                next, options, gate.bound().startEpochNanos(), gate.bound().seed());
        List<Rule> before = policy.activeRules();
        List<Rule> after = next.activeRules();
        for (int i = 0; i < after.size(); i++) {
            // A rule that only moved is found again; one that was edited is where it was.
            int old = before.contains(after.get(i)) ? before.indexOf(after.get(i)) : i;
            if (old < before.size() && keyings[old].keysAs(heir.keyings[i])) {
                heir.tables[i].inherit(tables[old], nowNanos);
            }
        }
        if (clientOrder != null && heir.clientOrder != null) {
            heir.clientOrder.putAll(clientOrder);
        }
        heir.draining.addAll(draining);
        draining.clear();
        if (waiting > 0) {
            heir.draining.add(this);
        }
        return heir;
    }

    /** Decides a request, now or once it leaves a queue. Returns false, and decides nothing, if its key finds no room. */
    boolean offer(LiveRequest visitor, long nowNanos, Listener listener) {
        advanceTo(nowNanos);
        Visit visit = new Visit(keyings.length, visitor, listener);
        for (int i = 0; i < keyings.length; i++) {
            String key = keyings[i].key(visitor);
            visit.keys[i] = key == null ? ActiveRule.OUTSIDE : tables[i].admit(key, nowNanos);
            if (visit.keys[i] == KeyTable.NO_ROOM) {
                return false;
            }
        }
        visit.timeNanos = nowNanos;
        visit.cost = visitor.cost();
        visit.client = clientOrder == null ? 0 : placeOf(visitor.client(), clientOrder);
        visit.ticket = nextTicket++ & Integer.MAX_VALUE;
        gate.route(visit);
        long verdict = gate.decide(visit);
        if (verdict == Outcome.PENDING) {
            join(visit, nowNanos);
        } else {
            settle(visit, verdict, nowNanos);
        }
        return true;
    }

    private int placeOf(String client, Map<String, Integer> order) {
        if (order.size() < options.maxKeys()) {
            order.putIfAbsent(client, order.size());
        }
        return order.getOrDefault(client, client.hashCode());
    }

    private void join(Visit visit, long nowNanos) {
        keep(visit);
        waiting++;
        if (gate.pushedOut() != PolicyRuntime.NOBODY) {
            Visit oldest = leaveQueue(gate.pushedOut());
            gate.evict(oldest);
            settle(oldest, Outcome.REFUSED, nowNanos);
        } else if (gate.opensQueue()) {
            awaitTurn(gate.queueSlot(), nowNanos);
        }
    }

    private void settle(Visit visit, long verdict, long nowNanos) {
        visit.listener.decided(this, visit, verdict, nowNanos);
        if (gate.awaitsResponses() && verdict == Outcome.REFUSED) {
            finish(visit, nowNanos, false);
        } else if (gate.awaitsResponses()) {
            keep(visit);
            schedule(FINISH, visit.ticket, visit.timeNanos + verdict + workNanos);
        }
    }

    private void finish(Visit visit, long nowNanos, boolean successful) {
        gate.finish(visit, nowNanos, successful);
        admitAll(() -> gate.admitAfter(visit, nowNanos), nowNanos);
    }

    private void admitAll(IntSupplier tickets, long nowNanos) {
        for (int ticket = tickets.getAsInt(); ticket != PolicyRuntime.NOBODY; ticket = tickets.getAsInt()) {
            Visit visit = leaveQueue(ticket);
            settle(visit, gate.admit(visit, nowNanos), nowNanos);
        }
    }

    private void awaitTurn(int slot, long nowNanos) {
        schedule(TIMER, slot, gate.nextTurnNanos(slot, nowNanos));
    }

    /** The event is the time's last bit, so that at one instant responses finish before timers fire. */
    private void schedule(int event, int subject, long nanos) {
        if (nanos < Durations.NEVER / 2) {
            agenda.add(2 * nanos + event, subject, event);
        }
    }

    /** Lets everything happen that is due by this time. */
    void advanceTo(long nowNanos) {
        while (agenda.nextDue() / 2 <= nowNanos) {
            long dueNanos = agenda.nextDue() / 2;
            int subject = agenda.subject();
            boolean finishes = agenda.detail() == FINISH;
            agenda.removeFirst();
            if (finishes) {
                finish(release(subject), dueNanos, true);
            } else {
                admitAll(() -> gate.admitOnTurn(subject, dueNanos), dueNanos);
                awaitTurn(subject, dueNanos);
            }
        }
        if (!draining.isEmpty()) {
            draining.forEach(old -> old.advanceTo(nowNanos));
            draining.removeIf(old -> old.waiting == 0);
        }
    }

    /** When a waiting request may next get its verdict, or never. */
    long nextTurnNanos() {
        long nanos = waiting == 0 || agenda.size() == 0 ? Durations.NEVER : agenda.nextDue() / 2;
        for (int i = 0; i < draining.size(); i++) {
            nanos = Math.min(nanos, draining.get(i).nextTurnNanos());
        }
        return nanos;
    }

    private Visit leaveQueue(int ticket) {
        waiting--;
        return release(ticket);
    }

    private void keep(Visit visit) {
        unfinished.put(visit.ticket, visit);
        hold(visit, 1);
    }

    private Visit release(int ticket) {
        Visit visit = unfinished.remove(ticket);
        hold(visit, -1);
        return visit;
    }

    private void hold(Visit visit, int change) {
        for (int i = 0; i < tables.length; i++) {
            if (visit.keys[i] != ActiveRule.OUTSIDE) {
                tables[i].hold(visit.keys[i], change);
            }
        }
    }

    /** The visitor's key under a rule, or null if the rule does not meet it. */
    @Nullable
    String key(int rule, LiveRequest visitor) {
        return keyings[rule].key(visitor);
    }

    /** Where a rule's limiter has a key on a node, for looking only. */
    int slot(int rule, String key, int node) {
        return tables[rule].find(key) * policy.stores() + node;
    }

    int keys() {
        return Arrays.stream(tables).mapToInt(KeyTable::size).sum();
    }
}
