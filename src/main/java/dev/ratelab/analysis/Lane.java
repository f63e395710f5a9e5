package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * One policy as the lanes show it.
 *
 * @param error against an exact log, for a policy with a sliding counter or segments
 */
public record Lane(Recording recording, Optional<Approximation> error, Focus focus, Trace trace) implements LaneData {
    public static Lane of(
            Recording recording, Optional<Approximation> error, Focus focus, Viewport view, Progress progress) {
        return new Lane(
                recording,
                error,
                focus,
                Trace.of(recording, focus, error.map(Approximation::differing).orElseGet(BitSet::new), view, progress));
    }

    /** A lane for each of the scenario's, over its whole length, on the client that is rejected most. */
    public static List<Lane> all(Scenario scenario, Traffic traffic, int columns, Progress progress) {
        List<Recording> recordings = ParallelTasks.map(
                scenario.lanes(),
                progress,
                (policy, watchful) ->
                        Recording.of(RunSetup.of(scenario, traffic, policy), scenario.peakSpanNanos(), 0, watchful));
        Focus.Wish wish = Focus.Wish.usual(Recording.mostRejected(recordings));
        return ParallelTasks.map(
                recordings,
                progress,
                (recording, watchful) -> of(
                        recording,
                        Approximation.ifEstimated(recording, watchful),
                        Focus.of(recording.setup(), wish, watchful),
                        Viewport.whole(traffic, recordings, columns),
                        watchful));
    }

    @Override
    public Summary summary() {
        return recording.summary();
    }

    @Override
    public int drawnRule() {
        return focus.rule();
    }

    /** The rule whose state is drawn; empty for a policy that is switched off. */
    public Optional<Rule> rule() {
        return focus.probe().map(unused -> summary().policy().rules().get(focus.rule()));
    }

    /** What one store of that rule measures. */
    @Override
    public Optional<Algorithm.Gauge> gauge() {
        return rule().map(rule ->
                rule.with(summary().policy().limiterOnNode(rule)).gauge());
    }

    @Override
    public ReferenceLimit yardstick() {
        return focus.yardstick(summary());
    }

    /** Whose state is drawn, where there is more than one key that it could be. */
    @Override
    public Optional<String> whose() {
        RunSetup setup = recording.setup();
        boolean several = setup.traffic().clients() > 1
                || setup.policy().stores() > 1
                || rule().filter(rule -> rule.keyedBy(Rule.Key.PATH) || rule.keyedBy(Rule.Key.METHOD))
                        .isPresent();
        return several ? focus.describe(setup).or(() -> Optional.of("everyone")) : Optional.empty();
    }
}
