package dev.ratelab.gui;

import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;

/** One tab of the window. To add one, add a {@link ViewTab} and make the view in {@link MainView}. */
public interface View {

    /** A view is the root of its own FXML. */
    default Node node() {
        return (Node) this;
    }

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

    /** Whether the view would be cramped beside the cards in a narrow window, as with a side panel or a wide table. */
    default ObservableValue<Boolean> wantsRoom() {
        return new SimpleBooleanProperty();
    }
}
