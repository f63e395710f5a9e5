package dev.ratelab.gui.cards;

import dev.ratelab.model.field.Settings;
import javafx.scene.layout.VBox;

/** The controls for one field of an object. They are made once, and then show each new value. */
abstract class Editor extends VBox {
    /** Shows the field of these settings. An expanded card also shows what has not been set. */
    abstract void show(Settings settings, boolean expanded);
}
