package dev.ratelab.gui.session;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.compare.Approximation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.Results;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A scenario's finished run, as the views share it. The lists follow {@link Scenario#lanes}. */
public record FinishedRun(
        Scenario scenario,
        Traffic traffic,
        List<Recording> recordings,
        List<Optional<Approximation>> errors,
        int mostRejectedClient) {
    /** Runs the scenario, reusing whatever the previous run has that an edit left as it was. */
    static FinishedRun of(Scenario scenario, Optional<FinishedRun> previous, Log.Reader logs, Progress progress) {
        Traffic.Recipe recipe = scenario.recipe();
        Optional<FinishedRun> sameTraffic =
                previous.filter(run -> run.traffic.recipe().equals(recipe));
        Traffic traffic = sameTraffic.map(FinishedRun::traffic).orElseGet(() -> new Traffic(recipe, logs));
        Optional<FinishedRun> reusable =
                sameTraffic.filter(run -> run.scenario.peakSpanNanos() == scenario.peakSpanNanos()
                        && run.scenario
                                .settings()
                                .find(Scenario.BACKEND)
                                .equals(scenario.settings().find(Scenario.BACKEND)));
        List<Policy> before = reusable.map(run -> run.scenario.lanes()).orElse(List.of());
        List<Policy> lanes = scenario.lanes();
        long budgetBytes = Runtime.getRuntime().maxMemory() / 8 / Math.max(1, lanes.size());
        progress.expect(traffic.expected()
                * lanes.stream()
                        .filter(policy -> !before.contains(policy))
                        .mapToInt(policy -> Approximation.applies(policy) ? 2 : 1)
                        .sum());
        record Recorded(Recording recording, Optional<Approximation> error) {}
        List<Recorded> recorded = ParallelTasks.map(lanes, progress, (policy, watchful) -> {
            int index = before.indexOf(policy);
            if (index >= 0) {
                return new Recorded(
                        reusable.orElseThrow().recordings.get(index),
                        reusable.orElseThrow().errors.get(index));
            }
            Recording recording = Recording.of(
                    RunSetup.of(scenario, traffic, policy), scenario.peakSpanNanos(), budgetBytes, watchful);
            return new Recorded(recording, Approximation.ifEstimated(recording, watchful));
        });
        List<Recording> recordings = recorded.stream().map(Recorded::recording).toList();
        return new FinishedRun(
                scenario,
                traffic,
                recordings,
                recorded.stream().map(Recorded::error).toList(),
                Recording.mostRejected(recordings));
    }

    public Results results() {
        return new Results(
                scenario, traffic, recordings.stream().map(Recording::summary).toList());
    }

    /** The recordings of the scenario's own policies, without the lane that has no limiter. */
    public List<Recording> policies() {
        return recordings.subList(0, scenario.policies().size());
    }

    /** About how many requests one more pass over every lane handles. */
    public long requestsPerPass() {
        return recordings.stream()
                .mapToLong(recording -> recording.summary().offered())
                .sum();
    }

    /** Runs are equal only to themselves: comparing their bits on every change would cost more than redrawing. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
