package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.HeatMap;
import dev.ratelab.gui.ChartPane;
import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.input.MouseButton;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.StackPane;
import javafx.scene.shape.Rectangle;

/** The heat map, with the numbers of the cell under the pointer. Arrow keys move about it too, and Enter applies. */
final class MapPane {
    private final Look look;
    private final ChartPane chart;
    private final Rectangle cursor = Ui.styled(new Rectangle(), "ring");
    private final Label reading = Ui.styled(Ui.label(""), "panel", "map-reading");
    private final StackPane root;
    private Optional<HeatMap> map = Optional.empty();
    private Optional<HeatMap.Place> place = Optional.empty();

    MapPane(Look look, Consumer<Spec<Algorithm>> apply) {
        this.look = look;
        chart = new ChartPane(look);
        root = Ui.growing(new StackPane(chart, cursor, reading));
        root.setId("heat-map");
        root.setFocusTraversable(true);
        root.setAccessibleRole(AccessibleRole.IMAGE_VIEW);
        root.setAccessibleHelp("The arrow keys move from setting to setting, and Enter applies one.");
        for (Node overlay : List.of(cursor, reading)) {
            overlay.setManaged(false);
            overlay.setMouseTransparent(true);
        }
        Runnable choose = () -> place.flatMap(at -> map.flatMap(now -> now.map().setting(at.column(), at.row())))
                .ifPresent(apply);
        root.setOnMouseMoved(this::point);
        root.setOnMouseExited(event -> point(Optional.empty()));
        root.setOnMouseClicked(event -> {
            if (event.getButton() == MouseButton.PRIMARY) {
                root.requestFocus();
                point(event);
                choose.run();
            }
        });
        root.focusedProperty().addListener((unused, before, focused) -> point(place.filter(at -> focused)));
        root.setOnKeyPressed(event -> {
            switch (event.getCode()) {
                case LEFT -> move(-1, 0);
                case RIGHT -> move(1, 0);
                case UP -> move(0, 1);
                case DOWN -> move(0, -1);
                case ENTER -> choose.run();
                default -> {
                    return;
                }
            }
            event.consume();
        });
    }

    Node node() {
        return root;
    }

    /** Shows a map, or any other drawing. */
    void show(Drawing drawing) {
        map = drawing instanceof HeatMap next ? Optional.of(next) : Optional.empty();
        chart.show(drawing);
        point(place.filter(at -> map.filter(now -> at.column() < now.map().columns()
                        && at.row() < now.map().rows())
                .isPresent()));
    }

    private void point(MouseEvent event) {
        point(map.flatMap(now -> now.placeAt(chart.box(), event.getX() / look.scale(), event.getY() / look.scale())));
    }

    private void move(int right, int up) {
        map.ifPresent(now -> {
            HeatMap.Place from = place.or(() -> Optional.ofNullable(now.pins().get(HeatMap.Pin.PRESENT))
                            .flatMap(now::positionOf)
                            .map(at -> new HeatMap.Place((int) Math.round(at.getX()), (int) Math.round(at.getY()))))
                    .orElse(new HeatMap.Place(0, 0));
            point(Optional.of(new HeatMap.Place(
                    Math.max(0, Math.min(now.map().columns() - 1, from.column() + right)),
                    Math.max(0, Math.min(now.map().rows() - 1, from.row() + up)))));
        });
    }

    private void point(Optional<HeatMap.Place> next) {
        place = next;
        cursor.setVisible(next.isPresent());
        reading.setVisible(next.isPresent());
        if (next.isEmpty() || map.isEmpty()) {
            return;
        }
        Box cell = map.get().boxOf(chart.box(), next.get());
        double scale = look.scale();
        cursor.setX(cell.x() * scale);
        cursor.setY(cell.y() * scale);
        cursor.setWidth(cell.width() * scale);
        cursor.setHeight(cell.height() * scale);
        reading.setText(describe(map.get(), next.get()));
        root.setAccessibleText(reading.getText());
        reading.autosize();
        double right = cell.right() * scale + 14;
        reading.relocate(
                right + reading.getWidth() <= root.getWidth()
                        ? right
                        : Math.max(0, cell.x() * scale - 14 - reading.getWidth()),
                Math.max(0, Math.min(cell.centerY() * scale + 10, root.getHeight() - reading.getHeight())));
    }

    private static String describe(HeatMap heat, HeatMap.Place at) {
        SettingsGrid map = heat.map();
        Study study = map.study();
        Optional<Spec<Algorithm>> setting = map.setting(at.column(), at.row());
        if (setting.isEmpty()) {
            return "These values are impossible together";
        }
        List<String> lines = new ArrayList<>(List.of(study.describe(setting.get())));
        map.at(at.column(), at.row())
                .ifPresentOrElse(
                        trial -> {
                            Stream.of(Measure.values())
                                    .filter(measure -> trial.has(measure)
                                            && (trial.value(measure) > 0
                                                    || measure == heat.colour()
                                                    || study.goals().measures().contains(measure)))
                                    .forEach(measure -> lines.add(Ui.sentence(study.label(measure)) + ": "
                                            + trial.format(measure)
                                            + (study.goals().meets(trial, measure) ? "" : " (over the goal)")));
                            if (trial.locksOut()) {
                                lines.add("A legitimate request could never fit");
                            }
                            map.leastAmount(at.column())
                                    .ifPresent(least -> lines.add("Rejects nothing from "
                                            + study.ranges().get(0).param().name() + " " + Numbers.grouped(least)));
                        },
                        () -> lines.add("Not measured yet"));
        return String.join("\n", lines);
    }
}
