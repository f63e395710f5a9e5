package dev.ratelab.analysis;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.sim.Batch;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the most that one of a rule's keys is served in its span, counting only the requests that the rule meets. */
final class RuleMeter implements Observer.Bulk, PeakMeter.Reading {
    private final KeyIndex scope;
    private final ReferenceLimit yardstick;
    private final List<Operation> calls;
    private final PeakMeter meter;
    private final ServiceOrder services;

    /** Keys that are mixed with paths are mostly unused, so they are numbered as they turn up. Null for others. */
    private final @Nullable Long2IntOpenHashMap numbers;

    private final SimulatedAttempt row = new SimulatedAttempt();

    RuleMeter(RunSetup setup, int rule, ReferenceLimit yardstick, long mostRemembered) {
        this.yardstick = yardstick;
        scope = setup.bound().scopes().get(rule);
        calls = setup.traffic().calls();
        boolean sparse = scope.keys() > setup.traffic().callers();
        numbers = sparse ? new Long2IntOpenHashMap() : null;
        meter = new PeakMeter(yardstick.spanNanos(), sparse ? 0 : (int) scope.keys(), setup, this, mostRemembered);
        services = new ServiceOrder(meter);
    }

    @Override
    public int key(SimulatedAttempt flight) {
        long key = scope.key(flight);
        if (numbers == null || key == KeyIndex.OUTSIDE) {
            return (int) key;
        }
        numbers.putIfAbsent(key, numbers.size());
        meter.makeRoomFor(numbers.size());
        return numbers.get(key);
    }

    @Override
    public int amount(SimulatedAttempt flight) {
        return yardstick.amount(flight.cost, calls.get(flight.call));
    }

    @Override
    public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
        int key = verdict < 0 ? -1 : key(flight);
        int amount = key < 0 ? 0 : amount(flight);
        if (amount > 0) {
            services.add(flight.timeNanos + verdict, key, amount, nowNanos);
        }
    }

    @Override
    public void decided(Batch batch) {
        batch.tellOneByOne(this, row);
    }

    /** Call it once the run has ended. */
    long peak() {
        services.passOn(Durations.NEVER);
        return meter.peak();
    }
}
