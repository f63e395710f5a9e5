package dev.ratelab.gui;

import dev.ratelab.model.InputException;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.scene.Node;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** A text field that is read on Enter or on leaving it, and shows beneath itself why a value cannot be used. */
public final class Entry {
    private final TextField field = new TextField();
    private final FieldProblem problem = new FieldProblem();
    private final VBox root;
    private String accepted = "";

    /** The reader refuses text by throwing an {@link InputException}. */
    public Entry(String id, String name, Node before, Consumer<String> reader) {
        field.setId(id);
        field.setAccessibleText(name);
        root = Ui.styled(new VBox(Ui.row(before, Ui.growing(field)), problem), "param", "entry");
        Runnable read = () -> problem.attempt(() -> {
            if (!field.getText().equals(accepted)) {
                reader.accept(field.getText());
                accepted = field.getText();
            }
        });
        field.setOnAction(event -> read.run());
        field.focusedProperty().addListener((unused, was, focused) -> {
            if (!focused) {
                read.run();
            }
        });
    }

    /** Shows the value in force, unless it is already known, which leaves what is being typed alone. */
    public void show(String text, String prompt) {
        field.setPromptText(prompt);
        if (!text.equals(accepted)) {
            accepted = text;
            field.setText(text);
            problem.show(Optional.empty());
        }
    }

    public VBox node() {
        return root;
    }

    public TextField field() {
        return field;
    }
}
