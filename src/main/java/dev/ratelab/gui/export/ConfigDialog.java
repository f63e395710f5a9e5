package dev.ratelab.gui.export;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.text.Message;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;

/** What the export and import dialogs share. Each has an FXML file with the three controls that are named here. */
abstract class ConfigDialog extends Dialog<ButtonType> {
    @FXML
    Label verdict, remarks;

    @FXML
    ScrollPane remarksPane;

    final void load(Message title, Session session, double width, double height) {
        setTitle(title.text());
        setResizable(true);
        setDialogPane(Ui.load(this, DialogPane.class));
        Ui.size(getDialogPane(), session.appearance, width, height);
    }

    final void showReport(ConfigReport report) {
        verdict.setText(Ui.sentence(report.headline().text()));
        verdict.getStyleClass()
                .setAll("label", "verdict", "prediction", report.tone().word());
        Stream<String> lines = report.remarks().stream().map(remark -> "• " + remark.text());
        remarks.setText(String.join("\n", lines.toList()));
        Ui.reveal(remarksPane, !report.remarks().isEmpty());
    }
}
