package dev.ratelab.chart;

import dev.ratelab.analysis.tune.TuningResult;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The tuner's drawings as figures to save. */
public final class TuneFigure {
    private static final int WIDTH = 1100;
    private static final int CARD_HEIGHT = 640;
    private static final int HEAD = 62;

    private TuneFigure() {}

    /** The map, then any comparison and ramp. */
    public static Figure of(TuningResult tuning) {
        Study study = tuning.study();
        List<Drawing> drawings = new ArrayList<>(List.of(
                HeatMap.of(tuning.grid(), study.colour(), tuning.present().limiter(), Optional.of(tuning.solution()))));
        if (!tuning.algorithms().isEmpty()) {
            drawings.add(new AlgorithmsPlot(tuning.algorithms()));
        }
        tuning.ramp().map(RampPlot::new).ifPresent(drawings::add);
        return of(study, drawings);
    }

    /** A card for each drawing, under the study's name and goals. */
    public static Figure of(Study study, List<Drawing> drawings) {
        TunedRule target = study.target();
        String name = target.scenario().name() + ": " + target.policy().name();
        Drawing all = (pen, box) -> {
            pen.pageTitle(name, WIDTH);
            pen.textWithin(WIDTH - 36, study.goals().describe().text(), 18, 50, pen.body());
            for (int i = 0; i < drawings.size(); i++) {
                Box card = pen.card(new Box(16, HEAD + i * (CARD_HEIGHT + 12), WIDTH - 32, CARD_HEIGHT));
                drawings.get(i).draw(pen, card.inset(16));
            }
        };
        return new Figure(all, WIDTH, HEAD + drawings.size() * (CARD_HEIGHT + 12) + 4);
    }
}
