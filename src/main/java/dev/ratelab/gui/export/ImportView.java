package dev.ratelab.gui.export;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.input.Clipboard;

/** The dialog that takes a config, and shows what it holds before that goes into the scenario. */
public final class ImportView extends ConfigDialog {
    private final ImportViewModel model;

    @FXML
    private Label source;

    @FXML
    private TextArea config;

    @FXML
    private Button replace;

    private ImportView(ImportViewModel model) {
        this.model = model;
    }

    /** Opens the dialog, on a file or empty. */
    public static void show(Session session, Optional<Path> file) {
        ImportView view = new ImportView(new ImportViewModel(session));
        view.load(Message.of("gui.export.import.title"), session, 900, 620);
        view.bind();
        file.ifPresent(view.model::open);
        session.prompts().show(view.dialog);
    }

    private void bind() {
        config.textProperty().bindBidirectional(model.text);
        model.file.subscribe(file -> source.setText(file.map(Path::toString).orElse("")));
        model.report.subscribe(this::showReport);
        model.imported.subscribe(imported -> {
            replace.setDisable(imported.isEmpty());
            if (imported.isPresent()) {
                boolean isTraffic = imported.get().policies().isEmpty();
                String key = isTraffic ? "gui.export.import.replaceTraffic" : "gui.export.import.replacePolicies";
                replace.setText(Message.of(key).text());
            }
        });
        dialog.setOnHidden(event -> model.close());
        Ui.focusWhenShown(dialog, config);
    }

    @FXML
    void open() {
        model.chooseFile();
    }

    @FXML
    void paste() {
        model.paste(Objects.requireNonNullElse(Clipboard.getSystemClipboard().getString(), ""));
    }

    @FXML
    void add() {
        if (model.add()) {
            dialog.close();
        }
    }

    @FXML
    void replace() {
        if (model.replace()) {
            dialog.close();
        }
    }
}
