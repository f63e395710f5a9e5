package dev.ratelab.gui.controls;

import javafx.scene.control.ScrollPane;

/** A scroll pane that fits its content to its width, and so scrolls only up and down. */
public class VerticalScrollPane extends ScrollPane {
    public VerticalScrollPane() {
        setFitToWidth(true);
        setHbarPolicy(ScrollBarPolicy.NEVER);
        // The skin caches the viewport as one image. With that cache, any change inside would repaint all of it.
        skinProperty().subscribe(() -> getChildrenUnmodifiable().forEach(part -> part.setCache(false)));
    }
}
