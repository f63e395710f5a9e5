package dev.ratelab.gui.lanes;

import dev.ratelab.gui.controls.FieldProblem;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.text.Message;
import javafx.event.ActionEvent;
import javafx.fxml.FXML;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;

/** The dialog that asks which request to explain. */
final class GoToView extends Dialog<ButtonType> {
    @FXML
    private Label help;

    @FXML
    private TextField field;

    @FXML
    private FieldProblem problem;

    @FXML
    private ButtonType go;

    GoToView(GoToViewModel model) {
        setDialogPane(Ui.load(this, DialogPane.class));
        setTitle(Message.of("gui.lanes.goto.title").text());
        help.setText(model.help().text());
        getDialogPane().lookupButton(go).addEventFilter(ActionEvent.ACTION, event -> {
            if (!problem.attempt(() -> model.go(field.getText()))) {
                event.consume();
            }
        });
        Ui.focusWhenShown(this, field);
    }
}
