package dev.ratelab.gui.lanes;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.Cursor;
import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Summary;
import dev.ratelab.chart.LaneHead;
import dev.ratelab.chart.LanePlot;
import dev.ratelab.chart.LaneTotals;
import dev.ratelab.chart.MarkLayout;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.AccessibleRole;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.shape.Circle;
import org.jspecify.annotations.Nullable;

/** One policy's lane. The plot is drawn when the lane changes; only the picture and the counts are drawn as it plays. */
final class LaneTrack extends Track {
    private static final double LEAST_BAND = 26;
    private static final double MOST_BAND = 120;
    private static final double CHOOSER_HEIGHT = 20;

    /** Nobody reads counts faster than this, and under heavy traffic they would change on every frame. */
    private static final long COUNTS_EVERY_NANOS = 150 * Durations.MILLISECOND;

    /** How far from a mark a click still means it. */
    private static final double REACH = 12;

    private final Label title = Ui.label("", "lane-title");
    private final MenuButton chooser = Ui.styled(new MenuButton(), "rule-chooser", Styles.FLAT);
    private final Circle ring = Ui.styled(new Circle(), "ring");
    private final TimelineModel model;
    private @Nullable Lane lane;
    private Optional<Cursor.Still> still = Optional.empty();
    private List<Long> drawnCounts = List.of();
    private long countsDrawnNanos;
    private OptionalInt selected = OptionalInt.empty();

    LaneTrack(Look look, TimelineModel model) {
        super(look);
        this.model = model;
        chooser.setMnemonicParsing(false);
        getChildren().addAll(title, Ui.named(chooser, "The rule whose state is drawn"));
        addOverlay(ring);
        ring.setVisible(false);
        setAccessibleRole(AccessibleRole.IMAGE_VIEW);
    }

    @SuppressWarnings("ReferenceEquality") // An unchanged lane is the same object.
    void setLane(Lane next) {
        if (next == lane) {
            return;
        }
        lane = next;
        Summary summary = next.summary();
        if (!title.getText().equals(summary.name())) {
            title.setText(summary.name());
            title.setTooltip(Ui.tip(summary.name()));
        }
        chooser.setVisible(summary.rules().size() > 1);
        if (chooser.isVisible()) {
            chooser.setText(summary.rules().get(next.focus().rule()).title());
            chooser.getItems()
                    .setAll(IntStream.range(0, summary.rules().size())
                            .mapToObj(i -> {
                                Summary.RuleCount rule = summary.rules().get(i);
                                return Ui.item(
                                        rule.title() + (rule.dryRun() ? ": would refuse " : ": refused ")
                                                + Numbers.grouped(rule.refused()) + " of "
                                                + Numbers.grouped(rule.matched()),
                                        () -> model.chooseRule(summary.name(), i));
                            })
                            .toList());
        }
        if (head.getLayoutY() != headTop()) {
            requestLayout();
        }
        setAccessibleText(summary.name() + ": " + new LaneTotals(next, Optional.empty()).describe());
        plot.show(new LanePlot(next));
        drawnCounts = List.of();
        fitHeight();
        select(selected);
    }

    void fitHeight() {
        if (lane != null) {
            int bands = Math.max(3, new LanePlot(lane).bands());
            double least = Math.max(
                    bands * LEAST_BAND + (chooser.isVisible() ? CHOOSER_HEIGHT : 0) + 8,
                    new LaneTotals(lane, Optional.empty()).leastHeight());
            setMinHeight(Math.ceil(least * look.scale()));
            setPrefHeight(getMinHeight());
            setMaxHeight(bands * MOST_BAND * look.scale());
        }
    }

    void setStill(Cursor.Still next, boolean atEnd, boolean playing) {
        if (lane == null) {
            return;
        }
        if (drawnCounts.isEmpty() || !still.map(Cursor.Still::mechanism).equals(Optional.of(next.mechanism()))) {
            head.show(new LaneHead(lane, next.mechanism()).picture());
        }
        List<Long> counts = atEnd ? List.of(-1L) : List.of(next.allowed(), next.delayed(), next.rejected());
        boolean due = !playing || drawnCounts.isEmpty() || System.nanoTime() - countsDrawnNanos > COUNTS_EVERY_NANOS;
        if (due && !counts.equals(drawnCounts)) {
            side.show(new LaneTotals(lane, atEnd ? Optional.empty() : Optional.of(next)));
            drawnCounts = counts;
            countsDrawnNanos = System.nanoTime();
        }
        still = Optional.of(next);
    }

    private Stream<MarkLayout.Placed> marks() {
        return lane == null ? Stream.empty() : new LanePlot(lane).marks(plot.box()).stream();
    }

    /** The ordinal of the mark that a click at this point in the track means. */
    Optional<Integer> markAt(double x, double y) {
        double plotX = (x - plot.getLayoutX()) / look.scale();
        return marks().filter(mark -> Math.abs(mark.x() - plotX) < REACH)
                .min(Comparator.comparingDouble(mark -> Math.hypot(mark.x() - plotX, mark.y() - y / look.scale())))
                .map(mark -> mark.mark().ordinal());
    }

    void select(OptionalInt ordinal) {
        selected = ordinal;
        Optional<MarkLayout.Placed> mark = ordinal.isEmpty()
                ? Optional.empty()
                : marks().filter(each -> each.mark().ordinal() == ordinal.getAsInt())
                        .findFirst();
        ring.setVisible(mark.isPresent());
        mark.ifPresent(at -> {
            ring.setCenterX(plot.getLayoutX() + at.x() * look.scale());
            ring.setCenterY(at.y() * look.scale());
            ring.setRadius((at.radius() + 3) * look.scale());
        });
    }

    @Override
    double headTop() {
        return snapSizeY((LaneHead.TITLE_HEIGHT + (chooser.isVisible() ? CHOOSER_HEIGHT : 0)) * look.scale());
    }

    @Override
    protected void layoutChildren() {
        super.layoutChildren();
        double scale = look.scale();
        title.resizeRelocate(
                snapSizeX(12 * scale), snapSizeY(4 * scale), head.getWidth() - 6 * scale, snapSizeY(20 * scale));
        chooser.resizeRelocate(
                snapSizeX(8 * scale),
                snapSizeY(LaneHead.TITLE_HEIGHT * scale),
                Math.min(chooser.prefWidth(-1), head.getWidth() - 8),
                snapSizeY(CHOOSER_HEIGHT * scale));
        select(selected);
    }
}
