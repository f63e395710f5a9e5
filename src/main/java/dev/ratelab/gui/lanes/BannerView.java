package dev.ratelab.gui.lanes;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** The lines above the lanes. */
final class BannerView extends VBox {
    private static final int LONGEST_LINE = 420;

    private final Session session;
    private final BannerViewModel model;

    @FXML
    private Node problemRow;

    @FXML
    private Label problem;

    @FXML
    private Label description;

    @FXML
    private VBox notes;

    @FXML
    private Node followingRow;

    @FXML
    private Label following;

    BannerView(Session session, ObservableValue<Boolean> inLesson) {
        this.session = session;
        model = new BannerViewModel(session, inLesson);
        Ui.loadInto(this);
        model.content().subscribe(this::show);
    }

    private void show(BannerViewModel.Content content) {
        show(problemRow, problem, content.problem());
        show(description, description, content.description());
        show(followingRow, following, content.following());
        notes.getChildren()
                .setAll(content.notes().stream()
                        .map(note -> Ui.paragraph(Message.verbatim(shortened(note)), "note"))
                        .toList());
        Ui.reveal(notes, !content.notes().isEmpty());
        Ui.reveal(this, !content.equals(BannerViewModel.Content.EMPTY));
    }

    private static void show(Node row, Label label, Message text) {
        label.setText(shortened(text));
        Ui.reveal(row, !text.equals(Message.NONE));
    }

    private static String shortened(Message text) {
        return Words.shortened(text.text(), LONGEST_LINE);
    }

    @FXML
    void runAgain() {
        session.runner().rerun();
    }

    @FXML
    void stopFollowing() {
        session.clientProperty().set(Optional.empty());
    }
}
