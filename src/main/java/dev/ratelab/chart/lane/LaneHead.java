package dev.ratelab.chart.lane;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.text.Message;
import java.util.Optional;

/** The picture of a lane's mechanism above its caption, or a message about its absence. */
public record LaneHead(Optional<Mechanism> mechanism, Message absence) implements Drawing {
    public static final double WIDTH = 148;
    static final double INDENT = 12;

    /** The room for the lane's name, which stands above the picture. */
    public static final double TITLE_HEIGHT = 24;

    public static LaneHead of(Summary summary, Optional<Mechanism> mechanism) {
        String unused = summary.offered() == 0 ? "chart.lanes.idle" : "chart.lanes.noRequestMatches";
        return new LaneHead(mechanism, Message.of(summary.rules().isEmpty() ? "chart.lanes.noRules" : unused));
    }

    @Override
    public void draw(Pen pen, Box box) {
        Box at = box.inset(3, 2, 5, INDENT).atMost(WIDTH, 112);
        MechanismPicture picture = new MechanismPicture(pen, pen.palette(), at.inset(0, 4, 17, 0));
        Message caption = mechanism.map(picture::draw).orElse(absence);
        String text = pen.small().fit(caption.text(), at.width() + 8);
        double baseline = mechanism.isPresent() ? at.bottom() - 2 : at.centerY();
        pen.text(text, at.centerX() - 2, baseline, pen.small(), Pen.Align.CENTER);
    }
}
