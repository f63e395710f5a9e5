package dev.ratelab.gui.export;

import dev.ratelab.export.Deployment;
import dev.ratelab.export.Export;
import dev.ratelab.export.Target;
import dev.ratelab.export.Translation;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.io.Disk;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.geometry.Pos;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.Label;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.VBox;
import javafx.util.Subscription;
import org.jspecify.annotations.Nullable;

/** Shows a policy as each target's config, to copy or save, with what that config would do to the present traffic. */
public final class ExportView {
    private static final String LAST_TARGET = "target";

    private final Session session;
    private final Worker worker;
    private final Dialog<ButtonType> dialog = new Dialog<>();
    private final Map<Param<?>, TextField> identify = new LinkedHashMap<>();
    private final Map<Target, String> marks = new HashMap<>();
    private Optional<Export> shown = Optional.empty();

    @FXML
    private ComboBox<String> policy;

    @FXML
    private TextField client;

    @FXML
    private TextField tier;

    @FXML
    private TextField proxies;

    @FXML
    private ListView<Target> targets;

    @FXML
    private Label verdict;

    @FXML
    private TextArea preview;

    @FXML
    private ScrollPane remarksPane;

    @FXML
    private Label remarks;

    @FXML
    private Button lane;

    @FXML
    private Button copy;

    @FXML
    private Button saveConfig;

    private ExportView(Session session) {
        this.session = session;
        worker = session.worker("Measuring the export");
    }

    /** Opens the dialog on the policy with this index. */
    public static void show(Session session, int index) {
        new ExportView(session).open(index);
    }

    private void open(int index) {
        dialog.setTitle("Export a policy");
        dialog.setResizable(true);
        dialog.setDialogPane(Ui.load(this, DialogPane.class));
        Ui.size(dialog.getDialogPane(), session.look(), 1040, 660);
        policy.getItems()
                .setAll(session.document().scenario().allPolicies().stream()
                        .map(Policy::name)
                        .toList());
        policy.getSelectionModel().select(index);
        targets.setCellFactory(unused -> new TargetCell());
        // A list keeps Escape to itself.
        targets.setOnKeyPressed(event -> {
            if (event.getCode() == KeyCode.ESCAPE) {
                dialog.close();
            }
        });
        targets.getItems().setAll(Exports.ALL);
        targets.getSelectionModel()
                .select(Exports.ALL.stream()
                        .filter(target -> session.prefs()
                                .get(LAST_TARGET)
                                .equals(Optional.of(target.about().title())))
                        .findFirst()
                        .orElse(Exports.JSON));
        Ui.focusWhenShown(dialog, targets);
        targets.getSelectionModel().selectedItemProperty().subscribe(() -> refresh());
        bind(Identify.CLIENT, client);
        bind(Identify.TIER, tier);
        bind(Identify.TRUSTED_PROXIES, proxies);
        policy.valueProperty().subscribe(unused -> {
            identify.forEach((param, field) ->
                    field.setText(chosen().settings().group(Policy.IDENTIFY).text(param)));
            client.setPromptText(Deployment.logHeaders(session.document().scenario()).stream()
                    .findFirst()
                    .map(HeaderName::toString)
                    .orElse("address, or header:X-API-Key"));
            refreshAll();
        });
        // The dialog may open before a long run is done.
        Subscription runs = session.lab().runProperty().subscribe(() -> refresh());
        dialog.setOnHidden(event -> {
            runs.unsubscribe();
            shown.ifPresent(export ->
                    session.prefs().put(LAST_TARGET, export.target().about().title()));
            session.retire(worker);
        });
        session.prompts().show(dialog);
    }

    /** A field of the policy's {@code identify}. It edits the scenario, as the same field on the policy's card does. */
    private void bind(Param<?> param, TextField field) {
        identify.put(param, field);
        field.setTooltip(Ui.tip(param.help().text()));
        field.setOnAction(event -> {
            enter(param, field);
            event.consume();
        });
        field.focusedProperty().subscribe(() -> enter(param, field));
    }

    private void enter(Param<?> param, TextField field) {
        Settings before = chosen().settings().group(Policy.IDENTIFY);
        try {
            Settings after = before.withText(param, field.getText());
            if (!after.equals(before)) {
                session.document()
                        .edit(
                                Scenario.ROOT.item(
                                        Scenario.POLICIES,
                                        policy.getSelectionModel().getSelectedIndex()),
                                own -> after.given().isEmpty()
                                        ? own.without(Policy.IDENTIFY)
                                        : own.with(Policy.IDENTIFY, after));
            }
            refreshAll();
        } catch (InputException bad) {
            refresh();
        }
    }

    private Policy chosen() {
        return session.document()
                .scenario()
                .allPolicies()
                .get(policy.getSelectionModel().getSelectedIndex());
    }

    private void refreshAll() {
        Exports.ALL.forEach(target -> marks.put(target, mark(target)));
        targets.refresh();
        refresh();
    }

    private Optional<Run> currentRun() {
        return session.lab()
                .run()
                .filter(run -> run.scenario().equals(session.document().scenario()));
    }

    private Export export(Target target) {
        return Exports.export(target, session.document().scenario(), chosen(), traffic());
    }

    /** An edit to identify runs the scenario again, and meanwhile the last run still shows what the logs hold. */
    private Optional<Traffic> traffic() {
        return session.lab().run().map(Run::traffic);
    }

    private String mark(Target target) {
        String evidence = target.about().recorded() ? "" : " · read, not recorded";
        try {
            return (export(target).faithful() ? "same rule" : "nearest rule") + evidence;
        } catch (InputException cannot) {
            return Deployment.lacksIdentity(chosen(), session.document().scenario(), traffic())
                    ? "needs a field above"
                    : "cannot express it";
        }
    }

    private void refresh() {
        worker.stop();
        Target target = Objects.requireNonNullElse(targets.getSelectionModel().getSelectedItem(), Exports.JSON);
        try {
            // A config must never be offered beside a field whose text it does not follow.
            identify.forEach((param, field) ->
                    InputException.within(param.label(), () -> Settings.NONE.withText(param, field.getText())));
            shown = Optional.of(export(target));
            measure(shown.get());
        } catch (InputException cannot) {
            shown = Optional.empty();
            show(Report.of(cannot));
        }
        preview.setText(shown.map(Export::text).orElse(""));
        copy.setDisable(shown.isEmpty());
        saveConfig.setDisable(shown.isEmpty());
        lane.setDisable(shown.isEmpty() || target.equals(Exports.JSON));
    }

    private void measure(Export export) {
        List<String> notes = export.furtherRemarks();
        Optional<Run> run =
                currentRun().filter(present -> !present.scenario().sources().isEmpty());
        if (export.target().equals(Exports.JSON)) {
            show(new Report("A policy file, which loads again unchanged.", Outcome.ALLOWED, notes));
        } else if (run.isEmpty()) {
            show(new Report("Not measured: there is no finished run of any traffic.", Outcome.DELAYED, notes));
        } else {
            show(new Report("Running this config's model on your traffic…", Outcome.DELAYED, notes));
            worker.submit(
                    2 * run.get().traffic().expected(),
                    progress -> Translation.measure(
                            export, run.get().scenario(), run.get().traffic(), progress),
                    found ->
                            show(new Report(found.sentence(), found.same() ? Outcome.ALLOWED : Outcome.DELAYED, notes)),
                    problem -> show(new Report("Not measured: " + problem.describe(), Outcome.REJECTED, notes)));
        }
    }

    private void show(Report report) {
        report.show(verdict, remarksPane, remarks);
    }

    @FXML
    void addLane() {
        Export export = shown.orElseThrow();
        dialog.close();
        if (session.attempt(() -> session.document().edit(export::addLaneTo))) {
            session.viewProperty().set(View.SIMULATE);
            session.tell("Added the lane " + Words.quote(export.model().name()));
        }
    }

    @FXML
    void copy() {
        session.copy(preview.getText(), Words.quote(policy.getValue()));
        dialog.close();
    }

    @FXML
    void save() {
        Export export = shown.orElseThrow();
        String name = export.target().about().fileName();
        dialog.close();
        session.saveAs("Save the config", "-" + name, (file, progress) -> Disk.save(file, export.text()));
    }

    private final class TargetCell extends ListCell<Target> {
        @Override
        protected void updateItem(@Nullable Target target, boolean empty) {
            super.updateItem(target, empty);
            if (target == null || empty) {
                setGraphic(null);
                return;
            }
            String mark = marks.getOrDefault(target, "");
            VBox lines = new VBox(Ui.label(target.about().title()), Ui.label(mark, "muted"));
            lines.setAlignment(Pos.CENTER_LEFT);
            setGraphic(lines);
            setAccessibleText(target.about().title() + ", " + mark);
        }
    }
}
