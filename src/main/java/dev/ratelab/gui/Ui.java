package dev.ratelab.gui;

import atlantafx.base.theme.Styles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import javafx.application.Platform;
import javafx.collections.ObservableList;
import javafx.css.Styleable;
import javafx.fxml.FXMLLoader;
import javafx.geometry.Bounds;
import javafx.geometry.Rectangle2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.Control;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Pane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Screen;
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
        return wrapping(label(text, classes));
    }

    static Label wrapping(Label label) {
        label.setMnemonicParsing(false);
        label.setWrapText(true);
        label.setMinHeight(Region.USE_PREF_SIZE);
        label.setMaxWidth(Double.MAX_VALUE);
        return label;
    }

    /** A label for a user's name. A long one loses its middle, since names often differ only at the end. */
    public static Label name(String text, String... classes) {
        Label label = styled(label(text, classes), "name");
        label.setTooltip(tip(""));
        label.getTooltip().textProperty().bind(label.textProperty());
        return label;
    }

    /** A menu button whose text may be a user's, with its purpose as its tooltip. */
    public static MenuButton menuButton(String purpose) {
        MenuButton button = named(new MenuButton(), purpose);
        button.setMnemonicParsing(false);
        return button;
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

    /** Scrolls as little as brings a node into view, or its top if it is too tall. */
    public static void scrollTo(ScrollPane pane, Node node) {
        pane.applyCss();
        pane.layout();
        Bounds wanted = pane.getContent().sceneToLocal(node.localToScene(node.getLayoutBounds()));
        double height = pane.getViewportBounds().getHeight();
        double travel = pane.getContent().getLayoutBounds().getHeight() - height;
        if (travel > 0) {
            pane.setVvalue(Math.min(wanted.getMinY(), Math.max(pane.getVvalue() * travel, wanted.getMaxY() - height))
                    / travel);
        }
    }

    /** What a scroll pane holds is in no scene, and so cannot take the focus, until the pane has been styled. */
    public static void focusInside(Parent scrolling, Node node) {
        scrolling.applyCss();
        node.requestFocus();
    }

    /** Gives a dialog a size that grows with the text, as far as the screen allows. */
    public static void size(DialogPane pane, Look look, double width, double height) {
        Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        pane.setPrefSize(
                Math.min(width * look.scale(), screen.getWidth() - 40),
                Math.min(height * look.scale(), screen.getHeight() - 60));
    }

    /** A dialog gives the focus to one of its buttons as it opens, so this waits until it has. */
    public static void focusWhenShown(Dialog<?> dialog, Node node) {
        dialog.setOnShown(event -> Platform.runLater(node::requestFocus));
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

    /** About how many Latin letters a text is as wide as. */
    public static int letters(String text) {
        return text.codePoints()
                .map(each -> Character.isIdeographic(each) ? 2 : 1)
                .sum();
    }

    /** The first letter in capitals, for a message that stands by itself. */
    public static String sentence(String text) {
        return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
    }
}
