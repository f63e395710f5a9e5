package dev.ratelab.gui.cards;

import dev.ratelab.gui.Ui;
import dev.ratelab.model.Settings;
import java.util.Optional;
import javafx.css.PseudoClass;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** A nested object under a heading, with a button that removes it. */
final class Subform extends VBox {
    private final Label title = Ui.label("", "subform-title");
    private final HBox heading;
    private final Button remove;
    private final Form form;

    Subform(Form form, String noun, Runnable onRemove) {
        this.form = form;
        remove = Ui.iconButton(Feather.X, "Remove this " + noun, onRemove);
        heading = Ui.row(title, Ui.spacer(), remove);
        getChildren().addAll(heading, form);
        getStyleClass().add("subform");
    }

    /** Without a title the fields stand as if they were the parent's own. */
    void show(Optional<String> text, boolean removable, Settings settings, boolean expanded) {
        Ui.reveal(heading, text.isPresent());
        text.ifPresent(title::setText);
        remove.setVisible(removable);
        pseudoClassStateChanged(PseudoClass.getPseudoClass("titled"), text.isPresent());
        form.show(settings, expanded);
    }
}
