package dev.ratelab.gui.cards;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javafx.beans.binding.Bindings;
import javafx.css.PseudoClass;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** One source, one policy or the scenario itself: a name, a menu, and a form that can unfold to every field. */
final class Card extends VBox {
    /** The room in the heading for a name and a kind together, in Latin letters. */
    private static final int HEADING_LETTERS = 26;

    private final TextField name = Ui.styled(new TextField(), "card-name");
    private final Label kind = Ui.rigid(Ui.label("", "card-kind"));
    private final Label kindBelow = Ui.label("", "card-kind");
    private final ToggleButton more = Ui.named(
            Ui.styled(new ToggleButton("", new FontIcon(Feather.SLIDERS)), "icon", Styles.FLAT), "All settings");
    private final Form form;
    private Settings settings = Settings.NONE;
    private String shownName = "";
    private boolean hidden;

    Card(Form form, Consumer<String> rename, Supplier<List<MenuItem>> actions) {
        this.form = form;
        // A field cannot end in an ellipsis, so a label stands in for it until it is being edited.
        Label resting = Ui.label("", "resting-name", "name");
        resting.textProperty().bind(name.textProperty());
        resting.visibleProperty().bind(name.focusedProperty().not());
        resting.setMouseTransparent(true);
        name.opacityProperty()
                .bind(Bindings.when(name.focusedProperty()).then(1).otherwise(0));
        HBox heading = Ui.row(Ui.growing(Ui.styled(new StackPane(name, resting), "name-room")), kind, more);
        if (!actions.get().isEmpty()) {
            MenuButton menu = Ui.named(
                    Ui.styled(
                            new MenuButton("", new FontIcon(Feather.MORE_HORIZONTAL), new MenuItem()),
                            "icon",
                            Styles.FLAT,
                            Tweaks.NO_ARROW),
                    "Actions");
            menu.setOnShowing(event -> menu.getItems().setAll(actions.get()));
            heading.getChildren().add(menu);
        }
        getChildren().addAll(Ui.styled(heading, "card-heading"), kindBelow, form);
        getStyleClass().addAll("panel", "edit-card");
        name.setAccessibleText("Name");
        Runnable enter = () -> {
            if (!name.getText().isBlank() && !name.getText().equals(shownName)) {
                rename.accept(name.getText().strip());
            }
            name.setText(shownName);
        };
        name.setOnAction(event -> enter.run());
        name.focusedProperty().addListener((unused, before, focused) -> enter.run());
        more.selectedProperty().addListener((unused, before, now) -> showForm());
    }

    /** The kind is said beside the name, or under a long one, unless the name says it already. */
    void show(String title, String what, boolean isHidden, Settings next) {
        if (!title.equals(shownName)) {
            shownName = title;
            name.setText(title);
        }
        String said = isHidden
                ? "hidden"
                : title.toLowerCase(Locale.ROOT).contains(what.toLowerCase(Locale.ROOT)) ? "" : what;
        boolean below = !isHidden && !said.isEmpty() && Ui.letters(title + said) > HEADING_LETTERS;
        kind.setText(below ? "" : said);
        kindBelow.setText(below ? said : "");
        Ui.reveal(kindBelow, below);
        hidden = isHidden;
        pseudoClassStateChanged(PseudoClass.getPseudoClass("hidden"), hidden);
        if (!next.equals(settings) || form.getChildren().isEmpty()) {
            settings = next;
            showForm();
        }
    }

    private void showForm() {
        Ui.reveal(form, !hidden || more.isSelected());
        form.show(settings, more.isSelected());
    }
}
