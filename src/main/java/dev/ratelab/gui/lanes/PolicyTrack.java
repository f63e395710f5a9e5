package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.Trace;
import dev.ratelab.chart.LaneHead;
import dev.ratelab.chart.LanePlot;
import dev.ratelab.chart.LaneTotals;
import dev.ratelab.chart.MarkLayout;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javafx.scene.AccessibleRole;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.shape.Circle;
import org.jspecify.annotations.Nullable;

/** The track of one policy, simulated or live: its name, its plot, and the marks that can be picked out in it. */
public class PolicyTrack extends Track {
    /** The height of a line under the name. */
    private static final double SUBTITLE_HEIGHT = 18;

    private static final double LEAST_BAND = 26;
    private static final double MOST_BAND = 150;

    /** How far from a mark a click still means it. */
    private static final double REACH = 12;

    private final Label title = Ui.name("", "lane-title");
    private final Region subtitle;
    private final Circle ring = Ui.styled(new Circle(), "ring");
    private @Nullable LaneData plotted;
    private Optional<Predicate<Trace.Mark>> selected = Optional.empty();

    /** The subtitle takes up room while it is visible. */
    protected PolicyTrack(Look look, Region subtitle) {
        super(look);
        this.subtitle = subtitle;
        getChildren().addAll(title, subtitle);
        addOverlay(ring);
        ring.setVisible(false);
        setAccessibleRole(AccessibleRole.IMAGE_VIEW);
    }

    protected final void showPlot(LaneData lane) {
        plotted = lane;
        title.setText(lane.summary().name());
        if (head.getLayoutY() != headTop()) {
            requestLayout();
        }
        plot.show(new LanePlot(lane));
        fitHeight();
        placeRing();
    }

    final void fitHeight() {
        if (plotted != null) {
            int bands = Math.max(3, new LanePlot(plotted).bands());
            double least = Math.max(
                    bands * LEAST_BAND + (subtitle.isVisible() ? SUBTITLE_HEIGHT : 0) + 8,
                    new LaneTotals(plotted, Optional.empty()).leastHeight());
            setMinHeight(Math.ceil(least * look.scale()));
            setPrefHeight(getMinHeight());
            setMaxHeight(bands * MOST_BAND * look.scale());
        }
    }

    private Stream<MarkLayout.Placed> marks() {
        return plotted == null ? Stream.empty() : new LanePlot(plotted).marks(plot.box()).stream();
    }

    /** The mark that a click at this point in the plot means. */
    final Optional<Trace.Mark> markAt(double x, double y) {
        return marks().filter(mark -> Math.abs(mark.x() - x / look.scale()) < REACH)
                .min(Comparator.comparingDouble(
                        mark -> Math.hypot(mark.x() - x / look.scale(), mark.y() - y / look.scale())))
                .map(MarkLayout.Placed::mark);
    }

    /** Rings the first mark that fits, or none. */
    public final void select(Optional<Predicate<Trace.Mark>> which) {
        selected = which;
        placeRing();
    }

    private void placeRing() {
        Optional<MarkLayout.Placed> mark = selected.flatMap(
                which -> marks().filter(each -> which.test(each.mark())).findFirst());
        ring.setVisible(mark.isPresent());
        mark.ifPresent(at -> {
            ring.setCenterX(plot.getLayoutX() + at.x() * look.scale());
            ring.setCenterY(at.y() * look.scale());
            ring.setRadius((at.radius() + 3) * look.scale());
        });
    }

    @Override
    final double headTop() {
        return snapSizeY((LaneHead.TITLE_HEIGHT + (subtitle.isVisible() ? SUBTITLE_HEIGHT : 0)) * look.scale());
    }

    @Override
    protected void layoutChildren() {
        super.layoutChildren();
        double scale = look.scale();
        title.resizeRelocate(
                snapSizeX(12 * scale), snapSizeY(4 * scale), head.getWidth() - 6 * scale, snapSizeY(20 * scale));
        subtitle.resizeRelocate(
                snapSizeX(8 * scale),
                snapSizeY(LaneHead.TITLE_HEIGHT * scale),
                Math.min(subtitle.prefWidth(-1), head.getWidth() - 8),
                snapSizeY(SUBTITLE_HEIGHT * scale));
        placeRing();
    }
}
