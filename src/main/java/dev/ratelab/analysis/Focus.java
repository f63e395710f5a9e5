package dev.ratelab.analysis;

import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Progress;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.runtime.KeyIndex;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The one key whose state a lane draws, under one rule of the policy.
 *
 * @param probe an attempt with that key; empty if no attempt meets what was asked for
 */
public record Focus(Wish wish, int rule, Optional<SimulatedAttempt> probe) {
    /**
     * What the user has chosen to see. Whatever is left open goes to the key and rule with the most rejections.
     *
     * @param usualClient drawn by all policies of one plain rule, so that their lanes can be compared
     */
    public record Wish(OptionalInt client, OptionalInt rule, int usualClient) {
        public static Wish usual(int client) {
            return new Wish(OptionalInt.empty(), OptionalInt.empty(), client);
        }
    }

    public static Focus of(RunSetup setup, Wish wish, Progress progress) {
        List<KeyIndex> scopes = setup.bound().scopes();
        if (scopes.isEmpty() || setup.traffic().clients() == 0) {
            return new Focus(wish, 0, Optional.empty());
        }
        if (scopes.size() == 1 && scopes.get(0).simple() && setup.policy().stores() == 1) {
            SimulatedAttempt any = new SimulatedAttempt();
            any.client = wish.client().orElse(wish.usualClient());
            return new Focus(wish, 0, Optional.of(any));
        }
        Race race = new Race(scopes, wish);
        Simulation simulation = new Simulation(setup);
        simulation.observe(race);
        simulation.run(progress);
        return new Focus(wish, race.rule, Optional.of(race.leader).filter(unused -> race.lead > 0));
    }

    /** Scores each key of each rule by its rejections, and then by its attempts. */
    private static final class Race implements Observer {
        private final List<KeyIndex> scopes;
        private final Wish wish;
        private final List<Long2LongOpenHashMap> scores;
        private final SimulatedAttempt leader = new SimulatedAttempt();
        private long leaderKey = KeyIndex.OUTSIDE;
        private long lead;
        private int rule;

        Race(List<KeyIndex> scopes, Wish wish) {
            this.scopes = scopes;
            this.wish = wish;
            scores = scopes.stream().map(unused -> new Long2LongOpenHashMap()).toList();
            rule = wish.rule().orElse(0);
        }

        @Override
        public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
            for (int i = 0; i < scopes.size() && wish.client().orElse(flight.client) == flight.client; i++) {
                if (((flight.matchedMask >>> i) & 1) != 0 && wish.rule().orElse(i) == i) {
                    long key = scopes.get(i).key(flight);
                    long points = 1 + (((flight.fullMask >>> i) & 1) << 32);
                    long score = scores.get(i).addTo(key, points) + points;
                    if (score > lead && (i != rule || key != leaderKey)) {
                        leader.copyFrom(flight);
                        leaderKey = key;
                        rule = i;
                    }
                    lead = Math.max(lead, score);
                }
            }
        }
    }

    /** The client that the drawn key belongs to, or one of them. */
    public int client() {
        return wish.client().orElseGet(() -> probe.map(flight -> flight.client).orElse(wish.usualClient()));
    }

    ReferenceLimit yardstick(Summary summary) {
        return probe.map(unused -> ReferenceLimit.of(summary.policy(), rule, summary.spanNanos()))
                .orElseGet(() -> ReferenceLimit.none(summary.spanNanos()));
    }

    public Optional<Mechanism> mechanism(PolicyRuntime gate, long nowNanos) {
        return probe.map(flight -> {
            ActiveRule layer = gate.layers().get(rule);
            return layer.limiter().mechanism(layer.slot(flight), nowNanos);
        });
    }

    /** Whose state it is, in words. */
    public Optional<String> describe(RunSetup setup) {
        return probe.map(flight -> KeyIndex.describe(setup.policy().rules().get(rule), setup.traffic(), flight)
                + (setup.policy().stores() > 1 ? " · node " + (flight.node + 1) : ""));
    }
}
