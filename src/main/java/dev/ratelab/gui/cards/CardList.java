package dev.ratelab.gui.cards;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Field;
import dev.ratelab.model.Param;
import dev.ratelab.model.Part;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Expectation;
import dev.ratelab.sim.Scenario;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javafx.collections.ObservableList;
import javafx.scene.Node;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The cards of the scenario's sources or of its policies, under a heading with a menu that adds one. */
final class CardList extends VBox {
    /**
     * What differs between sources and policies.
     *
     * @param names every item's name, given or not
     * @param kind what an item is, in a word or two
     * @param extra further actions for the item at an index
     */
    record Items(
            Part.Many part,
            Param<String> name,
            Param<Boolean> hidden,
            Function<Scenario, List<String>> names,
            Function<Settings, String> kind,
            IntFunction<List<MenuItem>> extra) {}

    private final Session session;
    private final Edits edits;
    private final Items items;
    private final HBox heading;
    private final ToggleButton fold = Ui.styled(new ToggleButton(), "heading", "fold");
    private final Node folded = new FontIcon(Feather.CHEVRON_RIGHT);
    private final Node unfolded = new FontIcon(Feather.CHEVRON_DOWN);
    private final List<Card> cards = new ArrayList<>();
    private final MenuButton add = Ui.styled(new MenuButton("+ Add"), "link", Styles.FLAT, Tweaks.NO_ARROW);

    CardList(Session session, Edits edits, Items items) {
        this.session = session;
        this.edits = edits;
        this.items = items;
        add.setId("add-" + items.part().section().noun());
        add.setAccessibleText("Add a " + items.part().section().noun());
        fold.setOnAction(event -> show(session.document().scenario()));
        heading = Ui.styled(Ui.row(fold, Ui.spacer(), add), "list-heading");
        getStyleClass().add("card-list");
    }

    void addToHeading(Node control) {
        heading.getChildren().add(control);
    }

    ObservableList<MenuItem> addMenu() {
        return add.getItems();
    }

    /** Adds an item at the end, under a name that no other has, and in the same edit changes the scenario's own fields. */
    void add(String name, Settings settings, UnaryOperator<Settings> then) {
        insert(items.names().apply(session.document().scenario()).size(), name, settings, then);
    }

    private void insert(int index, String name, Settings settings, UnaryOperator<Settings> then) {
        fold.setSelected(false);
        String unique =
                Words.unique(name, items.names().apply(session.document().scenario()));
        change(list -> list.add(index, settings.with(items.name(), unique)), then);
    }

    private void change(Consumer<List<Settings>> edit, UnaryOperator<Settings> then) {
        edits.restructure(Scenario.ROOT, root -> then.apply(SettingsPath.withItems(root, items.part(), edit)));
    }

    /** Starts again with folded cards, for another scenario. */
    void reset() {
        cards.clear();
        fold.setSelected(false);
    }

    void show(Scenario scenario) {
        List<Settings> all = scenario.settings().all(items.part());
        List<String> names = items.names().apply(scenario);
        for (int i = 0; i < all.size(); i++) {
            if (i == cards.size()) {
                cards.add(card(i));
            }
            cards.get(i)
                    .show(
                            names.get(i),
                            items.kind().apply(all.get(i)),
                            all.get(i).get(items.hidden()),
                            all.get(i));
        }
        cards.subList(all.size(), cards.size()).clear();
        fold.setText(items.part().name().toUpperCase(Locale.ROOT) + (fold.isSelected() ? " (" + all.size() + ")" : ""));
        fold.setGraphic(fold.isSelected() ? folded : unfolded);
        Ui.reconcile(
                this,
                Stream.<Node>concat(Stream.of(heading), cards.stream().filter(card -> !fold.isSelected()))
                        .toList());
    }

    private Card card(int index) {
        List<Field<?>> fields = items.part().section().fields().stream()
                .filter(field -> !field.equals(items.name()) && !field.equals(items.hidden()))
                .toList();
        return new Card(
                new Form(edits, Scenario.ROOT.item(items.part(), index), fields),
                name -> change(
                        list -> list.set(index, list.get(index).with(items.name(), name)),
                        retarget(index, Optional.of(name))),
                () -> actions(index));
    }

    /** Expectations follow a policy that is renamed, and go with one that is removed. */
    private UnaryOperator<Settings> retarget(int index, Optional<String> name) {
        Optional<String> old = Optional.of(
                        items.names().apply(session.document().scenario()).get(index))
                .filter(unused -> items.part().equals(Scenario.POLICIES));
        Predicate<Settings> about = expectation ->
                old.isPresent() && expectation.find(Expectation.POLICY).equals(old);
        return root -> SettingsPath.withItems(root, Scenario.EXPECT, list -> {
            list.removeIf(expectation -> name.isEmpty() && about.test(expectation));
            list.replaceAll(expectation ->
                    about.test(expectation) ? expectation.with(Expectation.POLICY, name.orElseThrow()) : expectation);
        });
    }

    private List<MenuItem> actions(int index) {
        Scenario scenario = session.document().scenario();
        List<Settings> all = scenario.settings().all(items.part());
        Settings own = all.get(index);
        boolean hidden = own.get(items.hidden());
        MenuItem up = Ui.item(
                "Move up", () -> change(list -> Collections.swap(list, index, index - 1), UnaryOperator.identity()));
        up.setDisable(index == 0);
        MenuItem remove =
                Ui.item("Remove", () -> change(list -> list.remove(index), retarget(index, Optional.empty())));
        remove.setDisable(items.part().required() && all.size() == 1);
        List<MenuItem> actions = new ArrayList<>(items.extra().apply(index));
        actions.addAll(List.of(
                Ui.item(
                        "Duplicate",
                        () -> insert(
                                index + 1, items.names().apply(scenario).get(index), own, UnaryOperator.identity())),
                Ui.item(
                        hidden ? "Show" : "Hide",
                        () -> change(
                                list -> list.set(
                                        index, hidden ? own.without(items.hidden()) : own.with(items.hidden(), true)),
                                UnaryOperator.identity())),
                up,
                remove));
        return actions;
    }
}
