package dev.ratelab.gui.controls;

import dev.ratelab.model.InputException;
import java.util.Optional;
import javafx.css.PseudoClass;

/** Why a field's value cannot be used. It takes no room until there is a reason, and marks its parent as bad meanwhile. */
public final class FieldProblem extends Paragraph {
    private static final PseudoClass BAD = PseudoClass.getPseudoClass("bad");

    public FieldProblem() {
        getStyleClass().add("field-problem");
        Ui.reveal(this, false);
    }

    public void show(Optional<InputException> cause) {
        cause.ifPresent(bad -> setText(Ui.sentence(bad.reason().text())));
        Ui.reveal(this, cause.isPresent());
        if (getParent() != null) {
            getParent().pseudoClassStateChanged(BAD, cause.isPresent());
        }
    }

    /** Takes a value, and shows why if that fails. */
    public boolean attempt(Runnable take) {
        try {
            take.run();
            show(Optional.empty());
            return true;
        } catch (InputException e) {
            show(Optional.of(e));
            return false;
        }
    }
}
