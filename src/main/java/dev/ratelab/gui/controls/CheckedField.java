package dev.ratelab.gui.controls;

import dev.ratelab.model.InputException;
import dev.ratelab.text.Message;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** A text field that is read on Enter or on leaving it, and shows beneath itself why a value cannot be used. */
public final class CheckedField extends VBox {
    public final TextField field = new TextField();
    private final FieldProblem problem = new FieldProblem();
    private String accepted = "";

    /** The reader refuses text by throwing an {@link InputException}. */
    public CheckedField(String id, Message name, Node before, Consumer<String> reader) {
        field.setId(id);
        field.setAccessibleText(name.text());
        Ui.styled(this, "param", "entry").getChildren().addAll(Ui.row(before, Ui.growing(field)), problem);
        Runnable read = () -> problem.attempt(() -> {
            if (!field.getText().equals(accepted)) {
                reader.accept(field.getText());
                accepted = field.getText();
            }
        });
        field.setOnAction(event -> read.run());
        Ui.onLeave(field, read);
    }

    /** Shows the present value. If that has not changed, whatever the user is typing stays in the field. */
    public void show(String text, Message prompt) {
        field.setPromptText(prompt.text());
        if (!text.equals(accepted)) {
            accepted = text;
            field.setText(text);
            problem.show(Optional.empty());
        }
    }
}
