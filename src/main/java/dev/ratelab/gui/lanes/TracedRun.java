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

/** A run's lanes, traced for one stretch of time. It is equal only to itself, because comparing the contents would be slow. */
public final class TracedRun {
    public final FinishedRun run;
    final Viewport view;
    private final List<Lane> lanes;

    /** Whose state the lanes draw: a client's or else the most rejected one's, and a rule's for each policy's name. */
    record Choice(Optional<String> client, Map<String, Integer> rules) {}

    /** Traces the lanes, reusing what it can of those that were shown before. */
    TracedRun(FinishedRun run, Viewport view, Choice choice, List<Lane> before, Progress progress) {
        this.run = run;
        this.view = view;
        List<Integer> indexes =
                IntStream.range(0, run.recordings().size()).boxed().toList();
        lanes = ParallelTasks.map(indexes, progress, (index, task) -> lane(index, choice, before, task));
    }

    @SuppressWarnings("ReferenceEquality") // A recording that an edit left alone is the same object.
    private Lane lane(int index, Choice choice, List<Lane> before, Progress progress) {
        Recording recording = run.recordings().get(index);
        int rule = choice.rules().getOrDefault(recording.summary().name(), Integer.MAX_VALUE);
        Focus.Wish wish = new Focus.Wish(
                choice.client().map(run.traffic()::findClient).orElse(OptionalInt.empty()),
                rule < recording.summary().rules().size() ? OptionalInt.of(rule) : OptionalInt.empty(),
                run.mostRejectedClient());
        Optional<Lane> same = before.stream()
                .filter(lane -> lane.recording() == recording
                        && wish.equals(lane.focus().wish()))
                .findFirst();
        if (same.isPresent() && same.get().trace().view().equals(view)) {
            return same.get();
        }
        Focus focus = same.map(Lane::focus).orElseGet(() -> Focus.of(recording.setup(), wish, progress));
        return Lane.of(recording, run.errors().get(index), focus, view, progress);
    }

    /** The whole of a finished run as a figure, drawn from its recordings. */
    public static LanesFigure wholeFigure(FinishedRun run, Progress progress) {
        Viewport view = Viewport.whole(run.traffic(), run.recordings(), LanesFigure.columns(LanesFigure.WIDTH));
        TracedRun shown = new TracedRun(run, view, new Choice(Optional.empty(), Map.of()), List.of(), progress);
        return new LanesFigure(shown.lanes, OptionalLong.empty(), LanesFigure.WIDTH, progress);
    }

    public List<Lane> lanes() {
        return lanes;
    }
}
