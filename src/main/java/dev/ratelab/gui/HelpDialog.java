package dev.ratelab.gui;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.io.Bundled;
import dev.ratelab.text.Message;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.input.KeyCombination;

/** Says how to begin each common task, and lists the mouse gestures that no menu shows. */
final class HelpDialog extends Dialog<ButtonType> {
    @FXML
    private Label zoomHow;

    HelpDialog() {
        getDialogPane().setContent(Ui.load(this, Node.class));
        getDialogPane().getButtonTypes().add(ButtonType.CLOSE);
        setTitle(Bundled.release());
        // JavaFX names the system's shortcut key (Ctrl or ⌘) only as part of a combination.
        String shortcutKey =
                KeyCombination.valueOf("Shortcut+A").getDisplayText().replaceFirst("\\+?A$", "");
        zoomHow.setText(Message.of("gui.help.zoomHow", shortcutKey).text());
    }
}
