package dev.ratelab.gui.cards;

import dev.ratelab.model.Settings;
import javafx.scene.Node;

/** The controls for one field of an object. They are made once and then shown each new value. */
interface Editor {
    Node node();

    /** Shows the field of these settings. An expanded card also shows what has not been set. */
    void show(Settings settings, boolean expanded);
}
