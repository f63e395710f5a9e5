package dev.ratelab.gui;

import atlantafx.base.theme.Styles;
import dev.ratelab.format.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import javafx.collections.ObservableList;
import javafx.css.Styleable;
import javafx.fxml.FXMLLoader;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.javafx.FontIcon;

/** The small controls that views are put together from. Their looks are in ratelab.css. */
public final class Ui {
    private Ui() {}

    public static <T extends Styleable> T styled(T node, String... classes) {
        node.getStyleClass().addAll(classes);
        return node;
    }

    public static Label label(String text, String... classes) {
        Label label = styled(new Label(text), classes);
        label.setMnemonicParsing(false);
        return label;
    }

    /** A label that wraps and is never cut short. */
    public static Label paragraph(String text, String... classes) {
        Label label = label(text, classes);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        label.setMaxWidth(Double.MAX_VALUE);
        return label;
    }

    /** A small heading in capitals. */
    public static Label heading(String text) {
        return label(text.toUpperCase(Locale.ROOT), "heading");
    }

    public static Button button(String text, Runnable action, String... classes) {
        Button button = styled(new Button(text), classes);
        button.setMnemonicParsing(false);
        button.setOnAction(event -> action.run());
        return button;
    }

    public static Button iconButton(Ikon icon, String name, Runnable action) {
        Button button = button("", action, "icon", Styles.FLAT);
        button.setGraphic(new FontIcon(icon));
        return named(button, name);
    }

    /** Gives a control a tooltip and the same name for screen readers. */
    public static <T extends Control> T named(T control, String name) {
        control.setAccessibleText(name);
        control.setTooltip(tip(name));
        return control;
    }

    public static Tooltip tip(String text) {
        Tooltip tip = new Tooltip(text);
        tip.setWrapText(true);
        tip.setMaxWidth(340);
        tip.setShowDuration(javafx.util.Duration.seconds(20));
        return tip;
    }

    public static MenuItem item(String text, Runnable action) {
        MenuItem item = new MenuItem(text);
        item.setMnemonicParsing(false);
        item.setOnAction(event -> action.run());
        return item;
    }

    public static MenuItem item(String text, String keys, Runnable action) {
        MenuItem item = item(text, action);
        item.setAccelerator(KeyCombination.keyCombination(keys));
        return item;
    }

    public static Region spacer() {
        return growing(new Region());
    }

    /** The node, taking whatever room its row or column has left. */
    public static <T extends Node> T growing(T node) {
        HBox.setHgrow(node, Priority.ALWAYS);
        VBox.setVgrow(node, Priority.ALWAYS);
        return node;
    }

    /** The node, never squeezed below the width it asks for. */
    public static <T extends Region> T rigid(T node) {
        node.setMinWidth(Region.USE_PREF_SIZE);
        return node;
    }

    public static HBox row(Node... children) {
        return styled(new HBox(children), "row");
    }

    public static VBox card(Node... children) {
        return styled(new VBox(children), "panel");
    }

    /** Scrolls up and down only. */
    public static ScrollPane scrolling(Node content) {
        return upright(new ScrollPane(content));
    }

    /** Fills its width, and scrolls sideways if the content cannot be made that narrow. */
    public static ScrollPane sideways(Node content) {
        ScrollPane pane = new ScrollPane(content);
        pane.setFitToWidth(true);
        pane.setVbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        pane.setMinWidth(0);
        content.layoutBoundsProperty().subscribe(bounds -> pane.setMinHeight(bounds.getHeight() + 12));
        pane.prefHeightProperty().bind(pane.minHeightProperty());
        return pane;
    }

    public static <T extends ScrollPane> T upright(T pane) {
        pane.setFitToWidth(true);
        pane.setHbarPolicy(ScrollPane.ScrollBarPolicy.NEVER);
        // The skin caches its viewport as one image, so that any change inside would repaint all of it.
        pane.skinProperty().subscribe(() -> pane.getChildrenUnmodifiable().forEach(part -> part.setCache(false)));
        return pane;
    }

    /** Shows a node, or hides it and gives up its room. */
    public static void reveal(Node node, boolean shown) {
        node.setVisible(shown);
        node.setManaged(shown);
    }

    /** Replaces children only if they differ, so that a control keeps its focus and its drag. */
    public static void reconcile(Pane parent, List<? extends Node> children) {
        ObservableList<Node> present = parent.getChildren();
        if (!present.equals(children)) {
            present.retainAll(children);
            for (int i = 0; i < children.size(); i++) {
                if (i >= present.size() || !present.get(i).equals(children.get(i))) {
                    present.remove(children.get(i));
                    present.add(i, children.get(i));
                }
            }
        }
    }

    /** A table as a grid of labels, for the few rows that results have. */
    public static Node grid(Table table) {
        GridPane grid = styled(new GridPane(), "results");
        List<List<String>> rows =
                Stream.concat(Stream.of(table.header()), table.rows().stream()).toList();
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < table.header().size(); column++) {
                String whole = rows.get(row).get(column);
                String text = row == 0 && column >= table.textColumns() && whole.length() > 10
                        ? whole.replaceFirst(" ", "\n")
                        : whole;
                Label cell = label(
                        text, row == 0 ? "column-title" : "result", column < table.textColumns() ? "name" : "figure");
                cell.setMaxSize(Double.MAX_VALUE, Double.MAX_VALUE);
                cell.setWrapText(column < table.textColumns());
                cell.setMinHeight(Region.USE_PREF_SIZE);
                GridPane.setHgrow(cell, Priority.ALWAYS);
                grid.add(column >= table.textColumns() ? rigid(cell) : cell, column, row);
            }
        }
        return grid;
    }

    /** Loads the FXML that has the controller's name. */
    public static <T> T load(Object controller, Class<T> root) {
        FXMLLoader loader = new FXMLLoader(
                controller.getClass().getResource(controller.getClass().getSimpleName() + ".fxml"));
        loader.setController(controller);
        try {
            return root.cast(loader.load());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first letter in capitals, for a message that stands by itself. */
    public static String sentence(String text) {
        return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }
}
