package dev.ratelab.gui.export;

import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.importing.Imported;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Words;
import dev.ratelab.product.Imports;
import dev.ratelab.sim.Scenario;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.input.Clipboard;

/** Takes a config that is opened, pasted or edited, and shows what it comes to before it goes into the scenario. */
public final class ImportView {
    private final Session session;
    private final Worker worker;
    private final Dialog<ButtonType> dialog = new Dialog<>();
    private Optional<Path> file = Optional.empty();
    private Optional<Imported> found = Optional.empty();

    @FXML
    private Label source;

    @FXML
    private TextArea config;

    @FXML
    private Label verdict;

    @FXML
    private ScrollPane remarksPane;

    @FXML
    private Label remarks;

    @FXML
    private Button replace;

    @FXML
    private Button add;

    private ImportView(Session session) {
        this.session = session;
        worker = session.worker("Reading the config");
    }

    /** Opens the dialog, on a file or empty. */
    public static void show(Session session, Optional<Path> file) {
        ImportView view = new ImportView(session);
        view.dialog.setTitle("Import a config or a load test");
        view.dialog.setResizable(true);
        view.dialog.setDialogPane(Ui.load(view, DialogPane.class));
        Ui.size(view.dialog.getDialogPane(), session.look(), 900, 620);
        view.dialog.setOnHidden(event -> session.retire(view.worker));
        view.config.textProperty().subscribe(unused -> view.read());
        file.ifPresent(view::load);
        Ui.focusWhenShown(view.dialog, view.config);
        session.prompts().show(view.dialog);
    }

    private void load(Path chosen) {
        try {
            take(Imports.text(chosen), Optional.of(chosen));
            Imports.inputsOf(chosen).forEach(session.document()::drawOn);
        } catch (InputException problem) {
            worker.stop();
            show(Optional.empty(), Report.of(problem));
        }
    }

    private void take(String text, Optional<Path> from) {
        file = from;
        source.setText(from.map(Path::toString).orElse(""));
        // The text area drops control characters, and with them the sign of a file that is not UTF-8.
        config.setText(text);
        read(text);
    }

    private void read() {
        read(config.getText());
    }

    private void read(String text) {
        Optional<Path> from = file;
        worker.stop();
        if (text.isBlank() && from.isEmpty()) {
            show(Optional.empty(), new Report("Open or paste " + Imports.KNOWN + ".", Outcome.ALLOWED, List.of()));
            return;
        }
        offer(Optional.empty());
        worker.submit(
                0,
                progress -> Imports.parse(text, from),
                imported -> show(Optional.of(imported), report(imported)),
                problem -> show(Optional.empty(), Report.of(problem)));
    }

    private static Report report(Imported imported) {
        int count = imported.remarks().size();
        return new Report(
                "Read as " + imported.summary() + ". "
                        + (count == 0
                                ? "All that bears on limiting was understood."
                                : Words.count(count, "thing") + " to check:"),
                count == 0 ? Outcome.ALLOWED : Outcome.DELAYED,
                imported.remarks());
    }

    private void show(Optional<Imported> imported, Report report) {
        offer(imported);
        imported.ifPresent(
                each -> replace.setText(each.policies().isEmpty() ? "Replace the traffic" : "Replace the policies"));
        report.show(verdict, remarksPane, remarks);
    }

    private void offer(Optional<Imported> imported) {
        found = imported;
        add.setDisable(imported.isEmpty());
        replace.setDisable(imported.isEmpty());
    }

    @FXML
    void open() {
        session.prompts().openFiles("Import a config or a load test").stream()
                .findFirst()
                .ifPresent(this::load);
    }

    @FXML
    void paste() {
        take(Objects.requireNonNullElse(Clipboard.getSystemClipboard().getString(), ""), Optional.empty());
    }

    @FXML
    void add() {
        apply(found.orElseThrow()::addTo);
    }

    @FXML
    void replace() {
        apply(found.orElseThrow()::replaceIn);
    }

    private void apply(UnaryOperator<Scenario> edit) {
        try {
            session.document().edit(edit);
            dialog.close();
            session.viewProperty().set(View.SIMULATE);
            Imported imported = found.orElseThrow();
            session.tell("Imported " + imported.summary()
                    + (imported.policies().isEmpty()
                            ? ""
                            : ". Change a setting, and Compare lists who is newly refused."));
        } catch (InputException problem) {
            show(found, Report.of(problem));
        }
    }
}
