package dev.ratelab.gui.log;

import dev.ratelab.gui.Look;
import dev.ratelab.gui.Ui;
import javafx.event.ActionEvent;
import javafx.scene.Node;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.layout.HBox;
import javafx.stage.Stage;

/** The preview of a log: what it holds on the left, and how to replay it on the right. */
final class LogDialog extends Dialog<ButtonType> {
    private static final double WIDTH = 1040;
    private static final double HEIGHT = 680;

    LogDialog(Look look, LogPreview preview) {
        LogOptionsForm options = new LogOptionsForm(preview);
        ButtonType replay = new ButtonType("Replay", ButtonBar.ButtonData.OK_DONE);
        DialogPane pane = Ui.styled(getDialogPane(), "log-preview");

        pane.getButtonTypes().setAll(replay, ButtonType.CANCEL);
        pane.setContent(Ui.styled(
                new HBox(
                        Ui.growing(Ui.scrolling(new LogFactsView(look, preview))),
                        Ui.styled(Ui.scrolling(options), "log-options")),
                "log-body"));
        Ui.size(pane, look, WIDTH, HEIGHT);
        // Without a least size, some window managers open a resizable dialog at 200 by 200.
        Stage stage = (Stage) pane.getScene().getWindow();
        stage.setMinWidth(pane.getPrefWidth());
        stage.setMinHeight(pane.getPrefHeight());
        Node button = pane.lookupButton(replay);
        button.addEventFilter(ActionEvent.ACTION, event -> {
            event.consume();
            if (options.commit()) {
                preview.accept();
            }
        });
        preview.finishedProperty().subscribe(finished -> {
            if (finished) {
                close();
            }
        });
        setTitle("Replay a log");
        setResizable(true);
        setOnHidden(event -> preview.cancel());
    }
}
