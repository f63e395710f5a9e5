package dev.ratelab.gui.serve;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.lanes.ExplanationView;
import dev.ratelab.gui.session.Session;
import java.util.Optional;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** The inspector beside the live lanes. It takes room only while a request is selected. */
final class LiveInspector {
    final LiveInspectorViewModel model;
    private final Node root;

    @FXML
    private VBox column;

    @FXML
    private Label caveat;

    LiveInspector(Session session) {
        model = new LiveInspectorViewModel(session);
        root = Ui.load(this, Node.class);
        column.getChildren()
                .add(new ExplanationView(
                        session,
                        model.selection,
                        caveat,
                        other -> model.selection.set(Optional.of(other)),
                        model::clear));
        Ui.showWhile(root, model.selection.map(Optional::isPresent));
        model.caveat.subscribe(now -> {
            caveat.setText(now.text().text());
            caveat.getStyleClass().setAll("label", now.warns() ? "note" : "muted");
        });
    }

    Node node() {
        return root;
    }
}
