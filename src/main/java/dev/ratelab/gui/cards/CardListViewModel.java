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
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** The scenario's sources or its policies as a list of cards, and the edits that a card's menu offers. */
final class CardListViewModel {
    /** What differs between a list of sources and a list of policies. */
    record Subject(
            Message title,
            Part.Many part,
            Param<String> name,
            Param<Boolean> hidden,
            Function<Scenario, List<String>> names,
            Function<Settings, Message> kind) {
        static final Subject SOURCES = new Subject(
                Message.of("gui.cards.cards.traffic"),
                Scenario.TRAFFIC,
                Source.NAME,
                Source.HIDDEN,
                scenario -> scenario.sources().stream().map(Source::name).toList(),
                source -> source.find(Source.PATTERN)
                        .map(pattern -> pattern.type().title())
                        .orElse(Message.of("gui.cards.cards.log")));
        static final Subject POLICIES = new Subject(
                Message.of("gui.cards.cards.policies"),
                Scenario.POLICIES,
                Policy.NAME,
                Policy.HIDDEN,
                scenario -> scenario.allPolicies().stream().map(Policy::name).toList(),
                Subject::kindOfPolicy);

        private static Message kindOfPolicy(Settings policy) {
            List<Rule> rules = new Policy(policy).rules();
            return rules.size() == 1
                    ? rules.get(0).limiter().type().title()
                    : Message.of("gui.cards.cards.rules", rules.size());
        }
    }

    /** What one card shows. Its kind is a word or two, such as "Token bucket" or "3 rules". */
    record Item(String name, Message kind, boolean hidden, Settings settings) {}

    final BooleanProperty folded = new SimpleBooleanProperty();

    private final Edits edits;
    private final Subject subject;

    CardListViewModel(Edits edits, Subject subject) {
        this.edits = edits;
        this.subject = subject;
        edits.document.generationProperty().subscribe(() -> folded.set(false));
    }

    Message title() {
        return folded.get() ? Message.of("gui.cards.cards.folded", subject.title(), names().size()) : subject.title();
    }

    private List<String> names() {
        return subject.names().apply(edits.document.scenario());
    }

    List<Item> items() {
        List<String> names = names();
        List<Settings> all = edits.document.scenario().settings().all(subject.part());
        return IntStream.range(0, all.size())
                .mapToObj(i -> new Item(
                        names.get(i),
                        subject.kind().apply(all.get(i)),
                        all.get(i).get(subject.hidden()),
                        all.get(i)))
                .toList();
    }

    SettingsPath path(int index) {
        return Scenario.ROOT.item(subject.part(), index);
    }

    /** The fields of a card's form. The name is in its heading, and "hidden" in its menu. */
    List<Field<?>> formFields() {
        return subject.part().section().fields().stream()
                .filter(field -> !field.equals(subject.name()) && !field.equals(subject.hidden()))
                .toList();
    }

    /** Adds an item at the end. The edit of the scenario's own fields is undone together with it. */
    void add(String name, Settings settings, UnaryOperator<Settings> scenarioEdit) {
        folded.set(false);
        edit(list -> list.add(withUniqueName(settings, name)), scenarioEdit);
    }

    void duplicate(int index) {
        edit(list -> list.add(index + 1, withUniqueName(list.get(index), names().get(index))));
    }

    private Settings withUniqueName(Settings settings, String name) {
        return settings.with(subject.name(), Words.unique(name, names()));
    }

    void rename(int index, String name) {
        edit(
                list -> list.set(index, list.get(index).with(subject.name(), name)),
                expectationsFollow(index, Optional.of(name)));
    }

    void setHidden(int index, boolean hidden) {
        edits.restructure(
                path(index), own -> hidden ? own.with(subject.hidden(), true) : own.without(subject.hidden()));
    }

    void moveUp(int index) {
        edit(list -> Collections.swap(list, index, index - 1));
    }

    boolean canRemove() {
        return !subject.part().required() || names().size() > 1;
    }

    void remove(int index) {
        edit(list -> list.remove(index), expectationsFollow(index, Optional.empty()));
    }

    private void edit(Consumer<List<Settings>> listEdit) {
        edit(listEdit, UnaryOperator.identity());
    }

    private void edit(Consumer<List<Settings>> listEdit, UnaryOperator<Settings> scenarioEdit) {
        edits.restructure(
                Scenario.ROOT, root -> scenarioEdit.apply(SettingsPath.withItems(root, subject.part(), listEdit)));
    }

    /** The expectations about a policy take its new name. Without a new name the policy is removed, and so are they. */
    private UnaryOperator<Settings> expectationsFollow(int index, Optional<String> newName) {
        if (!subject.equals(Subject.POLICIES)) {
            return UnaryOperator.identity();
        }
        Optional<String> oldName = Optional.of(names().get(index));
        Predicate<Settings> isAbout =
                expectation -> expectation.find(Expectation.POLICY).equals(oldName);
        return root -> SettingsPath.withItems(
                root,
                Scenario.EXPECT,
                list -> newName.ifPresentOrElse(
                        name -> list.replaceAll(
                                each -> isAbout.test(each) ? each.with(Expectation.POLICY, name) : each),
                        () -> list.removeIf(isAbout)));
    }
}
