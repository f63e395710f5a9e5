package dev.ratelab.gui.lanes;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.PlayheadState;
import dev.ratelab.analysis.Summary;
import dev.ratelab.chart.LaneHead;
import dev.ratelab.chart.LaneNotice;
import dev.ratelab.chart.LaneTotals;
import dev.ratelab.gui.ChartPane;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import org.jspecify.annotations.Nullable;

/** A simulated lane. The plot is drawn when the lane changes; only the picture and the counts are drawn as it plays. */
final class LaneTrack extends PolicyTrack {
    /** Nobody reads counts faster than this, and under heavy traffic they would change on every frame. */
    private static final long COUNTS_EVERY_NANOS = 150 * Durations.MILLISECOND;

    private final MenuButton chooser;
    private final TimelineModel model;
    private final ChartPane cover;
    private @Nullable Lane lane;
    private Optional<PlayheadState.Still> still = Optional.empty();
    private List<Long> drawnCounts = List.of();
    private long countsDrawnNanos;

    LaneTrack(Look look, TimelineModel model) {
        this(look, model, Ui.styled(Ui.menuButton("The rule whose state is drawn"), "rule-chooser", Styles.FLAT));
    }

    private LaneTrack(Look look, TimelineModel model, MenuButton chooser) {
        super(look, chooser);
        this.model = model;
        this.chooser = chooser;
        cover = new ChartPane(look);
        addOverlay(cover);
    }

    /** Shows the policy's settings in place of its results, or the results again. */
    void conceal(boolean concealed) {
        List.of(head, plot, side).forEach(pane -> pane.setVisible(!concealed));
        cover.setVisible(concealed);
        if (concealed && lane != null) {
            cover.show(new LaneNotice("Hidden until you predict", lane.summary().policy()));
        }
    }

    @Override
    protected void layoutChildren() {
        super.layoutChildren();
        cover.resizeRelocate(plot.getLayoutX(), 0, plot.getWidth(), plot.getHeight());
    }

    @SuppressWarnings("ReferenceEquality") // An unchanged lane is the same object.
    void setLane(Lane next) {
        if (next == lane) {
            return;
        }
        lane = next;
        Summary summary = next.summary();
        chooser.setVisible(summary.rules().size() > 1);
        if (chooser.isVisible()) {
            chooser.setText(summary.rules().get(next.focus().rule()).title());
            chooser.getItems()
                    .setAll(IntStream.range(0, summary.rules().size())
                            .mapToObj(i -> ruleItem(summary, i))
                            .toList());
        }
        setAccessibleText(summary.name() + ": " + new LaneTotals(next, Optional.empty()).describe());
        drawnCounts = List.of();
        showPlot(next);
    }

    private MenuItem ruleItem(Summary summary, int index) {
        Summary.RuleCount rule = summary.rules().get(index);
        return Ui.item(
                rule.title() + (rule.dryRun() ? ": would refuse " : ": refused ") + Numbers.grouped(rule.refused())
                        + " of " + Numbers.grouped(rule.matched()),
                () -> model.chooseRule(summary.name(), index));
    }

    void setStill(PlayheadState.Still next, boolean atEnd, boolean playing) {
        if (lane == null) {
            return;
        }
        if (drawnCounts.isEmpty() || !still.map(PlayheadState.Still::mechanism).equals(Optional.of(next.mechanism()))) {
            head.show(new LaneHead(lane, next.mechanism()));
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
}
