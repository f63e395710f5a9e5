package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.model.Progress;
import dev.ratelab.report.ExplanationText;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One attempt, in the lane where it was chosen. Each lane that had the same attempt has an answer. */
public record SelectedAttempt(int lane, List<RunSetup> setups, List<Optional<Explanation>> answers) {
    /** Finds an attempt in one of the lanes, and asks the others about the same one. */
    public static Optional<SelectedAttempt> find(
            List<Checkpoints> lanes,
            int lane,
            Function<AttemptFinder, Optional<Explanation>> search,
            Progress progress) {
        if (lane >= lanes.size()) {
            return Optional.empty();
        }
        List<RunSetup> setups = lanes.stream().map(Checkpoints::setup).toList();
        return search.apply(new AttemptFinder(lanes.get(lane), progress)).map(found -> {
            Explanation.Request request = found.request();
            IntFunction<Optional<Explanation>> answer = other -> other == lane || !request.openLoop()
                    ? Optional.of(found).filter(unused -> other == lane)
                    : Explainer.ofRequest(lanes.get(other), request.id(), request.attempt(), progress);
            IntStream allLanes = IntStream.range(0, lanes.size()).parallel();
            return new SelectedAttempt(lane, setups, allLanes.mapToObj(answer).toList());
        });
    }

    public Explanation explanation() {
        return answers.get(lane).orElseThrow();
    }

    public Explanation.Request request() {
        return explanation().request();
    }

    Optional<Explanation> answerOf(int other) {
        return other < answers.size() ? answers.get(other) : Optional.empty();
    }

    Traffic traffic() {
        return setups.get(lane).traffic();
    }

    /** The same attempt as another lane met it. */
    SelectedAttempt in(int other) {
        return new SelectedAttempt(other, setups, answers);
    }

    /** Every lane's explanation, as the command line prints it. */
    String plainText() {
        return ExplanationText.write(answers.stream().flatMap(Optional::stream).toList());
    }
}
