package dev.ratelab.gui.tune;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.gui.appearance.Appearance;
import dev.ratelab.gui.controls.ChartPane;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.StackPane;
import javafx.scene.shape.Rectangle;

/** Shows a drawing. On a heat map, the pointer or the arrow keys choose a cell, and a click or Enter applies it. */
final class MapPane extends StackPane {
    private static final double READING_GAP = 14;

    private final MapViewModel model = new MapViewModel();
    private final Appearance look;
    private final Consumer<Spec<Algorithm>> apply;
    private final ChartPane chart;

    @FXML
    private Rectangle outline;

    @FXML
    private Label reading;

    MapPane(Appearance look, Consumer<Spec<Algorithm>> apply) {
        this.look = look;
        this.apply = apply;
        chart = new ChartPane(look);
        Ui.loadInto(this);
        getChildren().add(0, chart);
        Ui.onLeave(this, this::leave);
    }

    void show(Drawing drawing) {
        model.show(drawing);
        chart.show(drawing);
        showReading();
    }

    @FXML
    void point(MouseEvent event) {
        model.point(chart.box(), event.getX() / look.scale(), event.getY() / look.scale());
        showReading();
    }

    @FXML
    void leave() {
        model.leave();
        showReading();
    }

    @FXML
    void click(MouseEvent event) {
        if (event.getButton() == MouseButton.PRIMARY) {
            requestFocus();
            point(event);
            model.setting().ifPresent(apply);
        }
    }

    @FXML
    void press(KeyEvent event) {
        switch (event.getCode()) {
            case LEFT -> model.move(-1, 0);
            case RIGHT -> model.move(1, 0);
            case UP -> model.move(0, 1);
            case DOWN -> model.move(0, -1);
            case ENTER -> model.setting().ifPresent(apply);
            default -> {
                return;
            }
        }
        event.consume();
        showReading();
    }

    private void showReading() {
        Optional<Box> place = model.cell(chart.box());
        outline.setVisible(place.isPresent());
        reading.setVisible(place.isPresent());
        place.ifPresent(cell -> {
            double scale = look.scale();
            outline.setX(cell.x() * scale);
            outline.setY(cell.y() * scale);
            outline.setWidth(cell.width() * scale);
            outline.setHeight(cell.height() * scale);
            reading.setText(model.reading().text());
            setAccessibleText(reading.getText());
            reading.autosize();
            double right = cell.right() * scale + READING_GAP;
            double left = Math.max(0, outline.getX() - READING_GAP - reading.getWidth());
            double top = Math.min(cell.centerY() * scale + 10, getHeight() - reading.getHeight());
            reading.relocate(right + reading.getWidth() <= getWidth() ? right : left, Math.max(0, top));
        });
    }
}
