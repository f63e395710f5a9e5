package dev.ratelab.gui;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.text.Message;
import java.util.Optional;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.PauseTransition;
import javafx.animation.Timeline;
import javafx.css.PseudoClass;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.VBox;

/** Floats over the bottom of the window, and shows notices and the progress of long work. */
final class StatusView extends VBox {
    private final StatusViewModel model;

    @FXML
    private Node noticeBox;

    @FXML
    private Label notice;

    @FXML
    private Node progressBox;

    @FXML
    private Label activity;

    @FXML
    private ProgressBar progress;

    StatusView(StatusViewModel model) {
        this.model = model;
        Ui.loadInto(this);
        PauseTransition expiry = new PauseTransition(javafx.util.Duration.seconds(5));
        expiry.setOnFinished(event -> dismiss());
        model.notice.subscribe(now -> {
            expiry.stop();
            Ui.reveal(noticeBox, now.isPresent());
            now.ifPresent(shown -> {
                notice.setText(shown.text().text());
                noticeBox.pseudoClassStateChanged(PseudoClass.getPseudoClass("error"), shown.error());
                if (!shown.error()) {
                    expiry.playFromStart();
                }
            });
        });
        Timeline poll = new Timeline(new KeyFrame(javafx.util.Duration.millis(200), event -> showProgress()));
        poll.setCycleCount(Animation.INDEFINITE);
        model.busy.subscribe(busy -> {
            if (busy) {
                poll.play();
            } else {
                poll.stop();
            }
            showProgress();
        });
    }

    private void showProgress() {
        Optional<Worker> worker = model.slowWorker();
        Ui.reveal(progressBox, worker.isPresent());
        worker.ifPresent(slow -> {
            activity.setText(Message.of("gui.window.working", slow.activity).text());
            // Work of unknown length gets no bar, because an endless animation would take a core from the work.
            Ui.reveal(progress, slow.fraction() >= 0);
            progress.setProgress(Math.max(0, slow.fraction()));
        });
    }

    @FXML
    void dismiss() {
        model.notice.set(Optional.empty());
    }

    @FXML
    void cancel() {
        model.slowWorker().ifPresent(Worker::cancel);
    }
}
