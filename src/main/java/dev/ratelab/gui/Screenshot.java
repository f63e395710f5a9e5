package dev.ratelab.gui;

import dev.ratelab.gui.session.Session;
import dev.ratelab.io.Disk;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javafx.animation.AnimationTimer;
import javafx.embed.swing.SwingFXUtils;
import javafx.scene.Scene;
import javafx.stage.Stage;
import org.jfree.chart.ChartUtils;

/** Saves the window as a PNG. */
public final class Screenshot {
    /** Frames without any work after which layout and drawing have caught up. */
    private static final int SETTLED_FRAMES = 5;

    private Screenshot() {}

    /** Moves to the end of the run, waits for the window to settle, saves it and reports back. */
    static void atEnd(Session session, Stage stage, Path out, CompletableFuture<Void> done) {
        whenSettled(session, () -> {
            session.playback.seek(Durations.NEVER);
            whenSettled(session, () -> {
                try {
                    checkNoProblem(session);
                    save(stage.getScene(), out);
                    done.complete(null);
                } catch (RuntimeException e) {
                    done.completeExceptionally(e);
                }
            });
        });
    }

    private static void checkNoProblem(Session session) {
        Optional<InputException> problem = session.runner.problemProperty().get();
        Optional<Session.Notice> error = session.notice.get().filter(Session.Notice::error);
        if (problem.isPresent() || error.isPresent()) {
            throw problem.orElseGet(() -> new InputException(error.orElseThrow().text()));
        }
    }

    /** Pauses playback, and runs the action once nothing has been at work for a few frames. */
    public static void whenSettled(Session session, Runnable action) {
        new AnimationTimer() {
            private int quietFrames;

            @Override
            public void handle(long now) {
                session.playback.pause();
                quietFrames = session.idle() ? quietFrames + 1 : 0;
                if (quietFrames == SETTLED_FRAMES) {
                    stop();
                    action.run();
                }
            }
        }.start();
    }

    public static void save(Scene scene, Path out) {
        BufferedImage image = SwingFXUtils.fromFXImage(scene.snapshot(null), null);
        // Encoded first, because ImageIO prints a stack trace at exit if its stream has failed.
        Disk.save(out, bytes -> bytes.write(ChartUtils.encodeAsPNG(image)));
    }
}
