package dev.ratelab.chart;

import dev.ratelab.analysis.tune.Study;
import dev.ratelab.analysis.tune.Subject;
import dev.ratelab.analysis.tune.Tuning;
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
    public static Figure of(Tuning tuning) {
        Study study = tuning.study();
        List<Drawing> drawings = new ArrayList<>(List.of(HeatMap.of(
                tuning.landscape(), study.colour(), tuning.present().limiter(), Optional.of(tuning.answer()))));
        if (!tuning.rivals().isEmpty()) {
            drawings.add(new RivalsPlot(tuning.rivals()));
        }
        tuning.ramp().map(RampPlot::new).ifPresent(drawings::add);
        return of(study, drawings);
    }

    /** A card for each drawing, under the study's name and goals. */
    public static Figure of(Study study, List<Drawing> drawings) {
        return new Figure(
                (pen, box) -> {
                    Pen.Type title = new Pen.Type(18, true, pen.palette().text());
                    Subject subject = study.subject();
                    pen.text(
                            title.fit(
                                    subject.scenario().name() + ": "
                                            + subject.policy().name(),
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
