package dev.ratelab.analysis;

import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * One policy as the lanes show it.
 *
 * @param error against an exact log, for a policy with a sliding counter or segments
 */
public record Lane(
        Recording recording,
        Optional<Approximation> error,
        Focus focus,
        Trace trace,
        RuleHistory history,
        List<ChangeMarker> changes,
        Optional<Message> keyName)
        implements LaneData {
    public static Lane of(
            Recording recording, Optional<Approximation> error, Focus focus, Viewport view, Progress progress) {
        return new Lane(
                recording,
                error,
                focus,
                Trace.of(recording, focus, error.map(Approximation::differing).orElseGet(BitSet::new), view, progress),
                focus.history(recording.summary()),
                ChangeMarker.of(recording.setup()),
                focus.keyName(recording.setup()));
    }

    /** Runs the scenario, and traces each of its lanes over the whole run. They draw the client that is rejected most. */
    public static List<Lane> all(Scenario scenario, Traffic traffic, int columns, Progress progress) {
        List<Recording> recordings = ParallelTasks.map(
                scenario.lanes(),
                progress,
                (policy, taskProgress) -> Recording.of(
                        RunSetup.of(scenario, traffic, policy), scenario.peakSpanNanos(), 0, taskProgress));
        Focus.Wish wish = Focus.Wish.usual(Recording.mostRejected(recordings));
        return ParallelTasks.map(
                recordings,
                progress,
                (recording, taskProgress) -> of(
                        recording,
                        Approximation.ifEstimated(recording, taskProgress),
                        Focus.of(recording.setup(), wish, taskProgress),
                        Viewport.whole(traffic, recordings, columns),
                        taskProgress));
    }

    @Override
    public Summary summary() {
        return recording.summary();
    }

    @Override
    public int drawnRule() {
        return focus.rule();
    }
}
