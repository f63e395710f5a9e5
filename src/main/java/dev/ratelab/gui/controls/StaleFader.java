package dev.ratelab.gui.controls;

import java.util.List;
import javafx.animation.PauseTransition;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;

/** Fades results that an edit has made out of date. It waits a moment first, so that a quick update does not flicker. */
public final class StaleFader {
    /** The results are not disabled, because that would move the keyboard's focus elsewhere. */
    private static final double FADED = 0.4;

    private final PauseTransition grace = Ui.delay(150, () -> fade(true));
    private final List<Node> results;

    public StaleFader(Node... results) {
        this.results = List.of(results);
    }

    /** Fades the results whenever a view model says that they are out of date. */
    public void follow(ObservableValue<Boolean> outOfDate) {
        outOfDate.subscribe(now -> {
            if (now) {
                grace.play();
            } else {
                grace.stop();
                fade(false);
            }
        });
    }

    private void fade(boolean stale) {
        for (Node node : results) {
            node.setOpacity(stale ? FADED : 1);
            node.setMouseTransparent(stale);
        }
    }
}
