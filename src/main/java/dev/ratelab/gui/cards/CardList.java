package dev.ratelab.gui.cards;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.Pane;

/** Keeps one {@link Card} for each source or each policy, under a heading that folds them. */
final class CardList {
    private final CardListViewModel model;
    private final Edits edits;
    private final ToggleButton heading;
    private final Pane container;
    private final IntFunction<List<MenuItem>> ownActions;
    private final List<Card> cards = new ArrayList<>();

    /** The own actions are the menu items that only a source, or only a policy, has. */
    CardList(
            CardListViewModel model,
            Edits edits,
            ToggleButton heading,
            Pane container,
            IntFunction<List<MenuItem>> ownActions) {
        this.model = model;
        this.edits = edits;
        this.heading = heading;
        this.container = container;
        this.ownActions = ownActions;
        heading.selectedProperty().bindBidirectional(model.folded);
        heading.setOnAction(event -> refresh());
    }

    /** Forgets which cards were unfolded, because another scenario is opening. */
    void reset() {
        cards.clear();
    }

    void refresh() {
        List<CardListViewModel.Item> items = model.items();
        for (int i = 0; i < items.size(); i++) {
            int index = i;
            if (i == cards.size()) {
                cards.add(new Card(
                        new Form(edits, model.path(i), model.formFields()),
                        name -> model.rename(index, name),
                        () -> actions(index)));
            }
            cards.get(i).show(items.get(i));
        }
        cards.subList(items.size(), cards.size()).clear();
        Ui.setHeading(heading, model.title().text());
        heading.getGraphic().setRotate(model.folded.get() ? -90 : 0);
        Ui.reconcile(container, model.folded.get() ? List.of() : cards);
        Ui.reveal(container, !container.getChildren().isEmpty());
    }

    private List<MenuItem> actions(int index) {
        boolean hidden = model.items().get(index).hidden();
        MenuItem moveUp = Ui.item(Message.of("gui.cards.cards.moveUp"), () -> model.moveUp(index));
        moveUp.setDisable(index == 0);
        MenuItem remove = Ui.item(Message.of("gui.cards.cards.remove"), () -> model.remove(index));
        remove.setDisable(!model.canRemove());
        List<MenuItem> actions = new ArrayList<>(ownActions.apply(index));
        actions.add(Ui.item(Message.of("gui.cards.cards.duplicate"), () -> model.duplicate(index)));
        actions.add(Ui.item(
                Message.of(hidden ? "gui.cards.cards.show" : "gui.cards.cards.hide"),
                () -> model.setHidden(index, !hidden)));
        actions.addAll(List.of(moveUp, remove));
        return actions;
    }
}
