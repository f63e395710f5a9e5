package dev.ratelab.gui.export;

import dev.ratelab.format.Disk;
import dev.ratelab.format.ScenarioFile;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import java.util.List;
import javafx.fxml.FXML;
import javafx.scene.control.ButtonType;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Dialog;
import javafx.scene.control.DialogPane;
import javafx.scene.control.TextArea;

/** Shows a policy as a config, to copy or save. */
public final class ExportView {
    private final Session session;
    private final Dialog<ButtonType> dialog = new Dialog<>();

    @FXML
    private ComboBox<String> policy;

    @FXML
    private TextArea preview;

    private ExportView(Session session) {
        this.session = session;
    }

    /** Opens the dialog on the policy with this index. */
    public static void show(Session session, int index) {
        ExportView view = new ExportView(session);
        Dialog<ButtonType> dialog = view.dialog;
        dialog.setTitle("Export a policy");
        dialog.setResizable(true);
        dialog.setDialogPane(Ui.load(view, DialogPane.class));
        List<Policy> policies = session.document().scenario().allPolicies();
        view.policy.getItems().setAll(policies.stream().map(Policy::name).toList());
        view.policy.getSelectionModel().select(index);
        view.policy
                .getSelectionModel()
                .selectedIndexProperty()
                .subscribe(chosen -> view.preview.setText(ScenarioFile.writePolicy(policies.get(chosen.intValue()))));

        session.prompts().show(dialog);
    }

    @FXML
    void copy() {
        session.copy(preview.getText(), Words.quote(policy.getValue()));
        dialog.close();
    }

    @FXML
    void save() {
        String text = preview.getText();
        dialog.close();
        session.saveAs(
                "Save the policy", "-policy.json", List.of("json"), 0, (file, progress) -> Disk.save(file, text));
    }
}
