package dev.ratelab.gui.cards;

import dev.ratelab.model.Words;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Expectation;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** The scenario's sources or its policies as a list of cards, and the edits that a card's menu offers. */
final class CardListViewModel {

    /** What one card shows. Its kind is a word or two, such as "Token bucket" or "3 rules". */
    record Item(String name, Message kind, boolean hidden, Settings settings) {}

    final BooleanProperty folded = new SimpleBooleanProperty();

    private final Edits edits;
    private final Part.Many part;
    private final boolean ofPolicies;
    private final Param<String> nameField;
    private final Param<Boolean> hiddenField;

    /** The part is the scenario's traffic or its policies. */
    CardListViewModel(Edits edits, Part.Many part) {
        this.edits = edits;
        this.part = part;
        ofPolicies = part.equals(Scenario.POLICIES);
        nameField = ofPolicies ? Policy.NAME : Source.NAME;
        hiddenField = ofPolicies ? Policy.HIDDEN : Source.HIDDEN;
        edits.document.generationProperty().subscribe(() -> folded.set(false));
    }

    Message title() {
        Message title = Message.of(ofPolicies ? "gui.cards.cards.policies" : "gui.cards.cards.traffic");
        return folded.get() ? Message.of("gui.cards.cards.folded", title, items().size()) : title;
    }

    List<Item> items() {
        Scenario scenario = edits.document.scenario();
        return ofPolicies
                ? scenario.allPolicies().stream().map(this::item).toList()
                : scenario.sources().stream().map(this::item).toList();
    }

    private Item item(Policy policy) {
        List<Rule> rules = policy.rules();
        Message kind = rules.size() == 1
                ? rules.get(0).limiter().type().title()
                : Message.of("gui.cards.cards.rules", rules.size());
        return new Item(policy.name(), kind, policy.settings().get(hiddenField), policy.settings());
    }

    private Item item(Source source) {
        Settings own = source.settings();
        Optional<Message> kind =
                own.find(Source.PATTERN).map(spec -> spec.type().title());
        return new Item(source.name(), kind.orElse(Message.of("gui.cards.cards.log")), source.hidden(), own);
    }

    SettingsPath path(int index) {
        return Scenario.ROOT.item(part, index);
    }

    /** The fields of a card's form. The name is in its heading, and "hidden" in its menu. */
    List<Field<?>> formFields() {
        List<Field<?>> fields = new ArrayList<>(part.section().fields());
        fields.removeAll(List.of(nameField, hiddenField));
        return fields;
    }

    /** Adds an item at the end. The edit of the scenario's own fields is undone together with it. */
    void add(String name, Settings settings, UnaryOperator<Settings> scenarioEdit) {
        folded.set(false);
        edit(list -> list.add(withUniqueName(settings, name)), scenarioEdit);
    }

    void duplicate(int index) {
        Item item = items().get(index);
        edit(list -> list.add(index + 1, withUniqueName(item.settings(), item.name())), root -> root);
    }

    private Settings withUniqueName(Settings settings, String name) {
        return settings.with(
                nameField, Words.unique(name, items().stream().map(Item::name).toList()));
    }

    /** The expectations about a policy take its new name. */
    void rename(int index, String name) {
        Predicate<Settings> isAbout = expectationAbout(index);
        UnaryOperator<Settings> follow = each -> isAbout.test(each) ? each.with(Expectation.POLICY, name) : each;
        edit(
                list -> list.set(index, list.get(index).with(nameField, name)),
                root -> SettingsPath.withItems(root, Scenario.EXPECT, list -> list.replaceAll(follow)));
    }

    void setHidden(int index, boolean hidden) {
        edits.restructure(path(index), own -> hidden ? own.with(hiddenField, true) : own.without(hiddenField));
    }

    void moveUp(int index) {
        edit(list -> Collections.swap(list, index, index - 1), root -> root);
    }

    boolean canRemove() {
        return !part.required() || items().size() > 1;
    }

    /** The expectations about a policy are removed with it. */
    void remove(int index) {
        Predicate<Settings> isAbout = expectationAbout(index);
        edit(
                list -> list.remove(index),
                root -> SettingsPath.withItems(root, Scenario.EXPECT, list -> list.removeIf(isAbout)));
    }

    private void edit(Consumer<List<Settings>> listEdit, UnaryOperator<Settings> scenarioEdit) {
        edits.restructure(Scenario.ROOT, root -> scenarioEdit.apply(SettingsPath.withItems(root, part, listEdit)));
    }

    private Predicate<Settings> expectationAbout(int index) {
        Optional<String> name = Optional.of(items().get(index).name());
        return expectation -> ofPolicies && expectation.find(Expectation.POLICY).equals(name);
    }
}
