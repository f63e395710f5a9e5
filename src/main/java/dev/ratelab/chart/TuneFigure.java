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
            drawings.add(new RivalsPlot(tuning.algorithms()));
        }
        tuning.ramp().map(RampPlot::new).ifPresent(drawings::add);
        return of(study, drawings);
    }

    /** A card for each drawing, under the study's name and goals. */
    public static Figure of(Study study, List<Drawing> drawings) {
        return new Figure(
                (pen, box) -> {
                    Pen.Type title = new Pen.Type(18, true, pen.palette().text());
                    TunedRule target = study.target();
                    pen.text(
                            title.fit(
                                    target.scenario().name() + ": "
                                            + target.policy().name(),
                                    WIDTH - 36),
                            18,
                            30,
                            title,
                            Pen.Align.LEFT);
                    pen.text(
                            pen.body().fit("Goals: " + study.goals().describe(), WIDTH - 36),
                            18,
                            50,
                            pen.body(),
                            Pen.Align.LEFT);
                    for (int i = 0; i < drawings.size(); i++) {
                        Box card = new Box(16, HEAD + i * (CARD_HEIGHT + 12), WIDTH - 32, CARD_HEIGHT);
                        pen.card(card);
                        drawings.get(i).draw(pen, card.inset(16));
                    }
                },
                WIDTH,
                HEAD + drawings.size() * (CARD_HEIGHT + 12) + 4);
    }
}
