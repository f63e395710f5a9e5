package dev.ratelab.gui;

import atlantafx.base.theme.Styles;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.BooleanBinding;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyDoubleProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The cards, or the rail that brings them back once they are folded away. */
final class CardsColumn extends HBox {
    /** In a narrower window, the cards would leave a wide view no room. */
    private static final double ROOMY_WIDTH = 1080;

    private final ObjectProperty<View> beside = new SimpleObjectProperty<>();

    // Held here, because what it depends on listens weakly.
    private final BooleanBinding cramped;

    /** Whether it was lack of room that folded the cards, and not the user. */
    private boolean foldedForRoom;

    CardsColumn(Look look, Node cards, ReadOnlyDoubleProperty windowWidth) {
        BooleanProperty folded = look.cardsFoldedProperty();
        Button unfold = Ui.button("Traffic and policies", () -> folded.set(false), Styles.SMALL);
        unfold.setRotate(-90);
        Node rail = Ui.styled(new VBox(new javafx.scene.Group(unfold)), "rail");
        getChildren().addAll(cards, rail);
        folded.subscribe(now -> {
            Ui.reveal(cards, !now);
            Ui.reveal(rail, now);
            foldedForRoom &= now;
        });
        ObservableValue<Boolean> wide = beside.flatMap(View::wantsRoom).orElse(false);
        cramped = Bindings.createBooleanBinding(
                () -> wide.getValue() && windowWidth.get() > 0 && windowWidth.get() / look.scale() < ROOMY_WIDTH,
                wide,
                windowWidth,
                look.changes());
        cramped.subscribe(now -> {
            if (now ? !folded.get() : foldedForRoom) {
                folded.set(now);
                foldedForRoom = now;
            }
        });
    }

    void standBeside(View view) {
        beside.set(view);
    }
}
