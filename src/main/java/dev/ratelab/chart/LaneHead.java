package dev.ratelab.chart;

import dev.ratelab.analysis.Plotted;
import dev.ratelab.limiter.Mechanism;
import java.util.Optional;

/** A lane's name, above the picture of its mechanism. */
public record LaneHead(Plotted lane, Optional<Mechanism> mechanism) implements Drawing {
    public static final double WIDTH = 148;
    static final double INDENT = 12;

    /** The height of the name, which the window draws once and not with each frame of the picture. */
    public static final double TITLE_HEIGHT = 24;

    @Override
    public void draw(Pen pen, Box box) {
        Box at = box.inset(0, 0, 0, INDENT);
        pen.text(
                pen.heading().fit(lane.summary().name(), at.width()),
                at.x(),
                at.y() + 19,
                pen.heading(),
                Pen.Align.LEFT);
        picture().draw(pen, box.inset(TITLE_HEIGHT, 0, 0, 0));
    }

    public Drawing picture() {
        return (pen, box) -> {
            Box at = box.inset(3, 2, 5, INDENT).atMost(WIDTH, 112);
            String caption = mechanism
                    .map(each -> Mechanisms.draw(pen, at.inset(0, 4, 17, 0), each))
                    .orElse(lane.summary().rules().isEmpty() ? "lets everything through" : "no request meets it");
            pen.text(
                    pen.small().fit(caption, at.width() + 8),
                    at.centerX() - 2,
                    mechanism.isPresent() ? at.bottom() - 2 : at.centerY(),
                    pen.small(),
                    Pen.Align.CENTER);
        };
    }
}
