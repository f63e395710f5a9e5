package dev.ratelab.gui.export;

import dev.ratelab.export.Export;
import dev.ratelab.export.ExportIdentity;
import dev.ratelab.export.Target;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.field.Param;
import dev.ratelab.policy.Identify;
import dev.ratelab.product.Exports;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The dialog that shows a policy as each target's config, to copy or save. */
public final class ExportView extends ConfigDialog {
    private final ExportViewModel model;

    @FXML
    private ComboBox<String> policy;

    @FXML
    private TextField client, tier, proxies;

    @FXML
    private ListView<Target> targets;

    @FXML
    private TextArea preview;

    @FXML
    private Button lane, copy, saveConfig;

    private ExportView(Session session, int policyIndex) {
        model = new ExportViewModel(session, policyIndex);
        load(Message.of("gui.export.export.title"), session, 1040, 660);
        bindPolicy(session.scenario(), policyIndex);
        bindTargets();
        closeAndRun(lane, model::addLane);
        closeAndRun(copy, model::copy);
        closeAndRun(saveConfig, model::save);
        model.report.subscribe(this::showReport);
        model.export.subscribe(export -> {
            preview.setText(export.map(Export::text).orElse(""));
            copy.setDisable(export.isEmpty());
            lane.setDisable(export.map(Export::isPolicyFile).orElse(true));
        });
        setOnHidden(event -> model.close());
    }

    /** Opens the dialog on the policy with this index. */
    public static void show(Session session, int policyIndex) {
        session.prompts.show(new ExportView(session, policyIndex));
    }

    private void bindPolicy(Scenario scenario, int policyIndex) {
        scenario.allPolicies().forEach(each -> policy.getItems().add(each.name()));
        policy.getSelectionModel().select(policyIndex);
        policy.setOnAction(event -> model.choosePolicy(policy.getItems().indexOf(policy.getValue())));
        // If the user names no header for the client, it is the one that the scenario's logs are keyed by.
        ExportIdentity.logHeaders(scenario).stream()
                .findFirst()
                .ifPresent(name -> client.setPromptText(name.toString()));
        bind(Identify.CLIENT, client);
        bind(Identify.TIER, tier);
        bind(Identify.TRUSTED_PROXIES, proxies);
    }

    private void bind(Param<?> field, TextField entry) {
        entry.textProperty().bindBidirectional(model.typed(field));
        Ui.tipOnHover(entry, field.help());
        entry.setOnAction(event -> {
            model.enter(field);
            event.consume();
        });
        entry.focusedProperty().subscribe(() -> model.enter(field));
    }

    private void bindTargets() {
        targets.setCellFactory(unused -> new TargetCell());
        targets.getItems().setAll(Exports.ALL);
        targets.getSelectionModel().select(model.target.get());
        model.target.bind(targets.getSelectionModel().selectedItemProperty().orElse(Exports.JSON));
        model.fits.subscribe(() -> targets.refresh());
        // A list view handles Escape itself, so the dialog would not close.
        targets.setOnKeyPressed(event -> {
            if (event.getCode() == KeyCode.ESCAPE) {
                close();
            }
        });
        Ui.focusWhenShown(this, targets);
    }

    private void closeAndRun(Button button, Runnable action) {
        button.setOnAction(event -> {
            close();
            action.run();
        });
    }

    /** A target's name, above how well it can express the policy. */
    private final class TargetCell extends ListCell<Target> {
        @Override
        protected void updateItem(@Nullable Target target, boolean empty) {
            super.updateItem(target, empty);
            setGraphic(null);
            if (target != null && !empty) {
                Message title = Message.verbatim(target.about().title());
                Message fit = model.fits.get().getOrDefault(target, Message.NONE);
                setGraphic(Ui.styled(new VBox(Ui.label(title), Ui.label(fit, "muted")), "target"));
                setAccessibleText(Message.list(List.of(title, fit)).text());
            }
        }
    }
}
