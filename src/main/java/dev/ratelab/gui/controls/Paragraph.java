package dev.ratelab.gui.controls;

import javafx.scene.control.Label;

/** A label that wraps and is never cut short. */
public class Paragraph extends Label {
    public Paragraph() {
        setMnemonicParsing(false);
        setWrapText(true);
        setMinHeight(USE_PREF_SIZE);
        setMaxWidth(Double.MAX_VALUE);
        Ui.withFontFor(this);
    }
}
