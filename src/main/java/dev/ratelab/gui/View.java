package dev.ratelab.gui;

import java.util.Set;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;

/** One tab of the window. To add one, add a {@link ViewTab} and make the view in {@link MainView}. */
public interface View {

    /** What a scenario must have for a view to show anything. */
    enum Need {
        REQUESTS,
        POLICY
    }

    /** A view is the root of its own FXML. */
    default Node node() {
        return (Node) this;
    }

    /** While one of these is missing, the window explains that in the view's place. */
    default Set<Need> needs() {
        return Set.of();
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

    /** Whether the traffic and policy cards stand beside it. */
    default boolean wantsCards() {
        return true;
    }
}
