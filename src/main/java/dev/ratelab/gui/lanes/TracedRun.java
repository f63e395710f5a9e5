package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.trace.Focus;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.chart.lane.LanesFigure;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.model.Progress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** A run's lanes, traced for one stretch of time. */
public record TracedRun(FinishedRun run, Viewport view, List<Lane> lanes) {
    /** Whose state the lanes draw: a client's or else the most rejected one's, and a rule's for each policy's name. */
    record Choice(Optional<String> client, Map<String, Integer> rules) {}

    /** Traces the lanes, reusing what it can of those that were shown before. */
    @SuppressWarnings("ReferenceEquality") // A recording that an edit left alone is the same object.
    static TracedRun of(FinishedRun run, Viewport view, Choice choice, List<Lane> before, Progress progress) {
        OptionalInt client = choice.client().map(run.traffic()::findClient).orElse(OptionalInt.empty());
        IntStream indexes = IntStream.range(0, run.recordings().size());
        return new TracedRun(run, view, ParallelTasks.map(indexes.boxed().toList(), progress, (index, task) -> {
            Recording recording = run.recordings().get(index);
            int chosen = choice.rules().getOrDefault(recording.summary().name(), Integer.MAX_VALUE);
            OptionalInt rule =
                    chosen < recording.summary().rules().size() ? OptionalInt.of(chosen) : OptionalInt.empty();
            Focus.Wish wish = new Focus.Wish(client, rule, run.mostRejectedClient());
            for (Lane old : before) {
                if (old.recording() == recording && old.focus().wish().equals(wish)) {
                    boolean same = old.trace().view().equals(view);
                    return same ? old : Lane.of(recording, run.errors().get(index), old.focus(), view, task);
                }
            }
            return Lane.of(recording, run.errors().get(index), Focus.of(recording.setup(), wish, task), view, task);
        }));
    }

    /** The whole of a finished run as a figure, drawn from its recordings. */
    public static LanesFigure wholeFigure(FinishedRun run, Progress progress) {
        Viewport view = Viewport.whole(run.traffic(), run.recordings(), LanesFigure.columns(LanesFigure.WIDTH));
        TracedRun shown = of(run, view, new Choice(Optional.empty(), Map.of()), List.of(), progress);
        return new LanesFigure(shown.lanes, OptionalLong.empty(), LanesFigure.WIDTH, progress);
    }
}
