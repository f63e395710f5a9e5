package dev.ratelab.gui;

import java.util.List;
import javafx.animation.PauseTransition;
import javafx.scene.Node;

/** Greys out results that an edit has outdated, unless the new ones come so soon that it would only flicker. */
public final class Staleness {
    /** Faded and not disabled, which would send the keyboard's focus elsewhere. */
    private static final double FADED = 0.4;

    private final PauseTransition grace = new PauseTransition(javafx.util.Duration.millis(150));
    private final List<Node> results;

    public Staleness(Node... results) {
        this.results = List.of(results);
        grace.setOnFinished(event -> fade(true));
    }

    public void outdated() {
        grace.play();
    }

    public void fresh() {
        grace.stop();
        fade(false);
    }

    private void fade(boolean stale) {
        for (Node node : results) {
            node.setOpacity(stale ? FADED : 1);
            node.setMouseTransparent(stale);
        }
    }
}
