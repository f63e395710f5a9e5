package dev.ratelab.gui.export;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.text.Message;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;

/** What the export and import dialogs share. Each has an FXML file with the three controls that are named here. */
abstract class ConfigDialog {
    final Dialog<ButtonType> dialog = new Dialog<>();

    @FXML
    Label verdict;

    @FXML
    ScrollPane remarksPane;

    @FXML
    Label remarks;

    final void load(Message title, Session session, double width, double height) {
        dialog.setTitle(title.text());
        dialog.setResizable(true);
        dialog.setDialogPane(Ui.load(this, DialogPane.class));
        Ui.size(dialog.getDialogPane(), session.appearance(), width, height);
    }

    final void showReport(ConfigReport report) {
        verdict.setText(Ui.sentence(report.headline().text()));
        verdict.getStyleClass()
                .setAll("label", "verdict", "prediction", report.tone().word());
        Stream<String> lines = report.remarks().stream().map(remark -> "• " + remark.text());
        remarks.setText(lines.collect(Collectors.joining("\n")));
        Ui.reveal(remarksPane, !report.remarks().isEmpty());
    }
}
