package dev.ratelab.gui.cards;

import dev.ratelab.gui.Ui;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.Optional;
import javafx.css.PseudoClass;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** A nested object under a heading, with a button that removes it. */
final class Subform extends VBox {
    private final Label title = Ui.label(Message.NONE, "subform-title");
    private final HBox heading;

    private final Form form;

    Subform(Form form, Section section, Runnable onRemove) {
        this.form = form;
        Button remove = Ui.iconButton(Feather.X, Message.of("gui.cards.forms.removePart", section.title()), onRemove);
        heading = Ui.row(title, Ui.spacer(), remove);
        getChildren().addAll(heading, form);
        getStyleClass().add("subform");
    }

    /** Without a title there is no heading, and the fields look like the parent's own. */
    void show(Optional<String> text, Settings settings, boolean expanded) {
        Ui.reveal(heading, text.isPresent());
        text.ifPresent(title::setText);

        pseudoClassStateChanged(PseudoClass.getPseudoClass("titled"), text.isPresent());
        form.show(settings, expanded);
    }
}
