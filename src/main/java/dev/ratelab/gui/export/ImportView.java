package dev.ratelab.gui.export;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.importing.ImportResult;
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
    @FXML
    private Label source;

    @FXML
    private TextArea config;

    @FXML
    private Button open, paste, add, replace;

    private ImportView(Session session, ImportViewModel model) {
        load(Message.of("gui.export.import.title"), session, 900, 620);
        config.textProperty().bindBidirectional(model.text);
        open.setOnAction(event -> model.chooseFile());
        paste.setOnAction(event ->
                model.paste(Objects.toString(Clipboard.getSystemClipboard().getString(), "")));
        add.setOnAction(event -> model.apply(ImportResult::addTo, this::close));
        replace.setOnAction(event -> model.apply(ImportResult::replaceIn, this::close));
        model.file.subscribe(file -> source.setText(file.map(Path::toString).orElse("")));
        model.report.subscribe(this::showReport);
        model.imported.subscribe(imported -> {
            replace.setDisable(imported.isEmpty());
            imported.map(found -> found.policies().isEmpty()).ifPresent(isTraffic -> {
                String key = isTraffic ? "gui.export.import.replaceTraffic" : "gui.export.import.replacePolicies";
                replace.setText(Message.of(key).text());
            });
        });
        setOnHidden(event -> model.close());
        Ui.focusWhenShown(this, config);
    }

    /** Opens the dialog, on a file or empty. */
    public static void show(Session session, Optional<Path> file) {
        ImportViewModel model = new ImportViewModel(session);
        ImportView view = new ImportView(session, model);
        file.ifPresent(model::open);
        session.prompts.show(view);
    }
}
