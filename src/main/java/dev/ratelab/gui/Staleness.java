package dev.ratelab.gui;

import java.util.List;
import javafx.animation.PauseTransition;
import javafx.scene.Node;

/** Greys out results that an edit has outdated, unless the new ones come so soon that it would only flicker. */
public final class Staleness {
    private final PauseTransition grace = new PauseTransition(javafx.util.Duration.millis(150));
    private final List<Node> results;

    public Staleness(Node... results) {
        this.results = List.of(results);
        grace.setOnFinished(event -> this.results.forEach(node -> node.setDisable(true)));
    }

    public void outdated() {
        grace.play();
    }

    public void fresh() {
        grace.stop();
        results.forEach(node -> node.setDisable(false));
    }
}
