package dev.ratelab.gui;

import atlantafx.base.theme.Styles;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.PauseTransition;
import javafx.animation.Timeline;
import javafx.collections.ListChangeListener;
import javafx.css.PseudoClass;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** What floats over the foot of the window: the progress of long work, and passing messages. */
final class StatusView extends VBox {
    private static final long WORTH_SHOWING_NANOS = 400 * Durations.MILLISECOND;

    private final Session session;
    private final Label activity = Ui.label("");
    private final ProgressBar bar = new ProgressBar(0);
    private final HBox progress;
    private final Timeline poll = new Timeline(new KeyFrame(javafx.util.Duration.millis(200), event -> showProgress()));

    StatusView(Session session) {
        this.session = session;
        progress = Ui.styled(
                Ui.row(
                        activity,
                        bar,
                        Ui.button("Cancel", () -> slow().findFirst().ifPresent(Worker::cancel), Styles.SMALL)),
                "toast");
        Label message = Ui.paragraph("");
        message.setId("notice");
        HBox notice = Ui.styled(
                Ui.row(
                        Ui.growing(message),
                        Ui.iconButton(
                                Feather.X,
                                "Dismiss",
                                () -> session.noticeProperty().set(Optional.empty()))),
                "toast");
        PauseTransition fade = new PauseTransition(javafx.util.Duration.seconds(5));
        fade.setOnFinished(event -> session.noticeProperty().set(Optional.empty()));
        session.noticeProperty().subscribe(now -> {
            fade.stop();
            Ui.reveal(notice, now.isPresent());
            now.ifPresent(shown -> {
                message.setText(shown.text().text());
                notice.pseudoClassStateChanged(PseudoClass.getPseudoClass("error"), shown.error());
                if (!shown.error()) {
                    fade.playFromStart();
                }
            });
        });
        Ui.reveal(progress, false);
        getChildren().addAll(notice, progress);
        getStyleClass().add("status");
        setFillWidth(false);
        setPickOnBounds(false);
        poll.setCycleCount(Animation.INDEFINITE);
        session.workers().forEach(this::watch);
        session.workers().addListener((ListChangeListener<Worker>) change -> {
            while (change.next()) {
                change.getAddedSubList().forEach(this::watch);
            }
        });
    }

    private void watch(Worker worker) {
        worker.busyProperty().subscribe(busy -> {
            if (busy) {
                poll.play();
            }
        });
    }

    private Stream<Worker> slow() {
        return session.workers().stream().filter(worker -> worker.runningNanos() > WORTH_SHOWING_NANOS);
    }

    private void showProgress() {
        Optional<Worker> worker = slow().findFirst();
        Ui.reveal(progress, worker.isPresent());
        // No bar where the length is unknown: an endless animation would take a core from the work.
        double fraction = worker.map(Worker::fraction).orElse(-1.0);
        Ui.reveal(bar, fraction >= 0);
        bar.setProgress(Math.max(0, fraction));
        worker.ifPresent(slow -> activity.setText(
                Message.of("gui.window.working", slow.activity()).text()));
        if (session.idle()) {
            poll.stop();
        }
    }
}
