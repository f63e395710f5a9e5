package dev.ratelab.chart;

import dev.ratelab.analysis.LaneData;
import dev.ratelab.limiter.Mechanism;
import java.util.Optional;

/** The picture of a lane's mechanism, above its caption. */
public record LaneHead(LaneData lane, Optional<Mechanism> mechanism) implements Drawing {
    public static final double WIDTH = 148;
    static final double INDENT = 12;

    /** The room for the lane's name, which stands above the picture. */
    public static final double TITLE_HEIGHT = 24;

    @Override
    public void draw(Pen pen, Box box) {
        Box at = box.inset(3, 2, 5, INDENT).atMost(WIDTH, 112);
        String caption = mechanism
                .map(each -> Mechanisms.draw(pen, at.inset(0, 4, 17, 0), each))
                .orElse(
                        lane.summary().rules().isEmpty()
                                ? "lets everything through"
                                : lane.summary().offered() == 0 ? "idle" : "no request meets it");
        pen.text(
                pen.small().fit(caption, at.width() + 8),
                at.centerX() - 2,
                mechanism.isPresent() ? at.bottom() - 2 : at.centerY(),
                pen.small(),
                Pen.Align.CENTER);
    }
}
