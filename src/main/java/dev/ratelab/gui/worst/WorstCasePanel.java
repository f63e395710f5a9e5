package dev.ratelab.gui.worst;

import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.PolicyWorstCase;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.controls.ChartPane;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import javafx.fxml.FXML;
import javafx.scene.AccessibleRole;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.VBox;

/** One policy's plot, its notes, and the buttons that load or save its witness. */
final class WorstCasePanel extends VBox {
    @FXML
    private Label notes;

    @FXML
    private Button load, loadTwice, save;

    WorstCasePanel(WorstCasePlot plot, WorstCaseViewModel model, Appearance look) {
        Ui.loadInto(this);
        PolicyWorstCase policy = plot.policy();
        ChartPane chart = Ui.growing(Ui.styled(new ChartPane(look), "worst-plot"));
        chart.setPickOnBounds(true);
        chart.setAccessibleRole(AccessibleRole.IMAGE_VIEW);
        chart.setAccessibleText(WorstCaseReport.table(List.of(policy)).plain());
        chart.show(plot);
        ToIntFunction<MouseEvent> point = event -> plot.pointAt(chart.box(), event.getX() / look.scale());
        chart.setOnMouseMoved(event -> chart.show(plot.reading(point.applyAsInt(event))));
        chart.setOnMouseExited(event -> chart.show(plot));
        long[] spansNanos = plot.curves().spansNanos();
        chart.setOnMouseClicked(
                event -> model.query.set(model.query.get().withSpan(Optional.of(spansNanos[point.applyAsInt(event)]))));
        getChildren().add(0, chart);

        Ui.showText(notes, Message.sentences(policy.notes()));
        Optional<LimitComparison> twice =
                policy.limit().filter(limit -> limit.twiceNanos().isPresent());
        Ui.reveal(loadTwice, twice.isPresent());
        loadTwice.setOnAction(event -> twice.ifPresent(model::loadTwice));
        load.setOnAction(event -> model.load(policy.finding()));
        save.setOnAction(event -> model.save(policy.finding(), Message.of("gui.worst.view.saveTitle"), saved -> {}));
    }
}
