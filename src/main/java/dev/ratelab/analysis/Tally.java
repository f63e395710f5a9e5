package dev.ratelab.analysis;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Layer;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Reply;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Adds up a whole run into a {@link Summary}. */
public final class Tally implements Observer {
    private static final int REPLIES = Reply.values().length;

    private final Setup setup;
    private final long spanNanos;
    private final PeakMeter meter;
    private final Spread waits = new Spread(3);
    private final @Nullable Spread latency;
    private final long[] matched;
    private final long[] refused;
    private final AlertWatch[] alerts;
    private final List<String> tiers;
    private final Object2IntMap<String> tierIndex = new Object2IntOpenHashMap<>();
    private final boolean oneCohort;

    /** By tier, then legitimate or abusive, then reply. */
    private final long[] fates;

    public Tally(Setup setup, long spanNanos) {
        this.setup = setup;
        this.spanNanos = spanNanos;
        meter = new PeakMeter(spanNanos, setup.traffic().clients(), null);
        latency = setup.backend().isPresent() ? new Spread(3) : null;
        matched = new long[setup.policy().activeRules().size()];
        refused = new long[matched.length];
        alerts = setup.policy().alerts().stream().map(AlertWatch::new).toArray(AlertWatch[]::new);
        tiers = setup.traffic().tiers();
        tiers.forEach(tier -> tierIndex.put(tier, tierIndex.size()));
        oneCohort = tiers.size() <= 1 && !setup.traffic().hasAbuse();
        fates = new long[tiers.size() * 2 * REPLIES];
    }

    /** Runs one policy from start to end. */
    public static Summary run(Setup setup, long spanNanos, Progress progress) {
        Simulation simulation = new Simulation(setup);
        Tally tally = new Tally(setup, spanNanos);
        simulation.observe(tally);
        simulation.run(progress);
        return tally.summary(simulation);
    }

    @Override
    public void decided(Flight flight, long verdict, long nowNanos) {
        if (verdict >= 0) {
            waits.add(verdict);
            meter.add(flight.timeNanos + verdict, flight.client, flight.cost, nowNanos);
        }
        for (int rule = 0; rule < matched.length; rule++) {
            matched[rule] += (flight.matchedMask >>> rule) & 1;
            refused[rule] += (flight.fullMask >>> rule) & 1;
        }
        for (AlertWatch alert : alerts) {
            alert.add(nowNanos, verdict < 0);
        }
    }

    @Override
    public void replied(Flight flight, Reply reply, boolean last, long nowNanos) {
        if (last) {
            fates[(oneCohort ? 0 : cohort(flight.caller) * REPLIES) + reply.ordinal()]++;
        }
        if (latency != null && reply.waitedForBackend()) {
            latency.add(nowNanos - flight.timeNanos);
        }
    }

    private int cohort(int caller) {
        return 2 * tierIndex.getInt(setup.traffic().tier(caller))
                + (setup.traffic().abusive(caller) ? 1 : 0);
    }

    /** The figures of the simulation that this has watched to its end. */
    public Summary summary(Simulation simulation) {
        List<Rule> rules = setup.policy().activeRules();
        List<Summary.Cohort> cohorts = IntStream.range(0, 2 * tiers.size())
                .mapToObj(i -> new Summary.Cohort(tiers.get(i / 2), i % 2 == 1, fate(i * REPLIES)))
                .filter(cohort -> cohort.fate().requests() > 0)
                .toList();
        Summary.Fate fate = cohorts.stream().map(Summary.Cohort::fate).reduce(Summary.Fate.NONE, Summary.Fate::plus);
        meter.drain();
        return new Summary(
                setup.policy(),
                spanNanos,
                simulation.count(Outcome.ALLOWED),
                simulation.count(Outcome.DELAYED),
                simulation.count(Outcome.REJECTED),
                meter.peak(),
                meter.peakOfAll(),
                waits.percentiles(),
                state(simulation.gate()),
                IntStream.range(0, rules.size())
                        .mapToObj(i -> new Summary.RuleCount(
                                rules.get(i).title(i), rules.get(i).dryRun(), matched[i], refused[i]))
                        .toList(),
                fate,
                cohorts,
                Summary.share(fate.served(), setup.traffic().endNanos()) * Durations.SECOND,
                Optional.ofNullable(latency).map(Spread::percentiles),
                Arrays.stream(alerts).flatMap(alert -> alert.finish().stream()).toList());
    }

    private Summary.Fate fate(int at) {
        return new Summary.Fate(
                fates[at + Reply.SERVED.ordinal()],
                fates[at + Reply.REFUSED.ordinal()],
                fates[at + Reply.OVERLOADED.ordinal()],
                fates[at + Reply.TIMED_OUT.ordinal()]);
    }

    private static Summary.State state(Gate gate) {
        long keys = 0;
        long perKey = 0;
        long total = 0;
        for (Layer layer : gate.layers()) {
            LongSummaryStatistics bytes = IntStream.range(0, layer.limiter().keys())
                    .mapToLong(layer.limiter()::stateBytes)
                    .filter(each -> each > 0)
                    .summaryStatistics();
            keys += bytes.getCount();
            perKey += Math.max(0, bytes.getMax());
            total += bytes.getSum();
        }
        return new Summary.State(keys, perKey, total);
    }
}
