package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.HeatMap;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Which cell of the heat map the pointer or the keyboard is on, and what to say about it. */
final class MapViewModel {
    private Optional<HeatMap> map = Optional.empty();
    private Optional<HeatMap.Place> place = Optional.empty();

    Optional<HeatMap> map() {
        return map;
    }

    /** It is empty if the drawing is not a heat map, or has no such cell. */
    Optional<HeatMap.Place> place() {
        return place.filter(at -> map.filter(now -> at.column() < now.grid().columns()
                        && at.row() < now.grid().rows())
                .isPresent());
    }

    void show(Drawing drawing) {
        map = drawing instanceof HeatMap next ? Optional.of(next) : Optional.empty();
    }

    void point(Optional<HeatMap.Place> next) {
        place = next;
    }

    /** The first move starts from the present setting. */
    void move(int right, int up) {
        map.ifPresent(now -> {
            HeatMap.Place from = place().or(now::presentPlace).orElse(new HeatMap.Place(0, 0));
            place = Optional.of(new HeatMap.Place(
                    Math.max(0, Math.min(now.grid().columns() - 1, from.column() + right)),
                    Math.max(0, Math.min(now.grid().rows() - 1, from.row() + up))));
        });
    }

    Optional<Spec<Algorithm>> setting() {
        return place().flatMap(at -> map.orElseThrow().grid().setting(at.column(), at.row()));
    }

    /** The cell's setting and its figures, one on each line. There must be a {@link #place}. */
    Message reading() {
        HeatMap.Place at = place().orElseThrow();
        SettingsGrid grid = map.orElseThrow().grid();
        Study study = grid.study();
        if (setting().isEmpty()) {
            return Message.of("gui.tune.view.impossible");
        }
        List<Object> lines = new ArrayList<>(List.of(study.describe(setting().orElseThrow())));
        grid.at(at.column(), at.row())
                .ifPresentOrElse(
                        trial -> lines.addAll(figures(study, trial)),
                        () -> lines.add(Message.of("gui.tune.view.notYet")));
        grid.leastCapacity(at.column())
                .ifPresent(least -> lines.add(Message.of(
                        "gui.tune.view.rejectsNothing",
                        study.ranges().get(0).param().name(),
                        least)));
        return Message.joined("\n", lines);
    }

    private List<Message> figures(Study study, Trial trial) {
        List<Message> lines = new ArrayList<>();
        for (Measure measure : Measure.values()) {
            boolean asked = measure == map.orElseThrow().colour()
                    || study.goals().measures().contains(measure);
            if (trial.value(measure) > 0 || (asked && trial.has(measure))) {
                String key = trial.missed(study.goals()).contains(measure)
                        ? "gui.tune.view.overGoal"
                        : "gui.tune.view.figure";
                lines.add(Message.of(key, study.withSpan(measure, measure.title()), trial.format(measure)));
            }
        }
        lines.add(trial.locksOut() ? Message.of("gui.tune.view.locksOut") : Message.NONE);
        return lines;
    }
}
