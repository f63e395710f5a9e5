package dev.ratelab.gui;

import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;

/** One tab of the window. It is made when it is first shown, and a new one is a line in {@link MainView}. */
public interface View {
    String SIMULATE = "Simulate";

    Node node();

    /** Called as the view comes to the front or leaves it. A view should do no work while it is behind. */
    default void shown(boolean inFront) {}

    /** Takes the keyboard's focus, as the user turns to the view. */
    default void focus() {
        node().requestFocus();
    }

    /** Whether the window may close, after asking about anything of the view's own that is not saved. */
    default boolean mayClose() {
        return true;
    }

    /** Called as the window closes. */
    default void close() {}

    /** Whether a panel takes up room at the view's right. */
    default ObservableValue<Boolean> sidePanelOpen() {
        return new SimpleBooleanProperty();
    }

    /** Whether the traffic and policy cards stand beside it. */
    default boolean wantsCards() {
        return true;
    }
}
