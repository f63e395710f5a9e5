package dev.ratelab.analysis.trace;

import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Field;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.RuleMatching;
import dev.ratelab.sim.Backend;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** An instant at which settings changed, and a short label that says which. */
public record ChangeMarker(long nanos, Message label) {

    /** The changes of a run's rules, sources and backend, in order of time. Changes at one instant share a marker. */
    static List<ChangeMarker> of(RunSetup setup) {
        SortedMap<Long, List<Message>> labels = new TreeMap<>();
        BiConsumer<Change, Message> add =
                (change, label) -> labels.computeIfAbsent(change.atNanos(), unused -> new ArrayList<>())
                        .add(label);
        List<Rule> rules = setup.policy().activeRules();
        for (int i = 0; i < rules.size(); i++) {
            for (Change change : rules.get(i).changes()) {
                add.accept(change, ruleLabel(rules, i, change));
            }
        }
        for (Source source : setup.traffic().recipe().sources()) {
            for (Change change : source.hidden() ? List.<Change>of() : Source.CHANGES.of(source.settings())) {
                add.accept(change, Message.of("analysis.lane.namedChange", source.name(), change.describe()));
            }
        }
        setup.backend()
                .map(Backend.CHANGES::of)
                .orElse(List.of())
                .forEach(change -> add.accept(change, Message.of("analysis.lane.backendChange", change.describe())));
        return labels.entrySet().stream()
                .map(entry -> joining(entry.getKey(), entry.getValue()))
                .toList();
    }

    /** The marker for an edit of a running policy. */
    public static ChangeMarker ofEdit(long nanos, Policy before, Policy after) {
        List<Field<?>> ownFields = Policy.SECTION.fields().stream()
                .filter(field -> !field.equals(Policy.RULES))
                .toList();
        List<Message> labels = new ArrayList<>();
        Change.between(nanos, before.settings(), after.settings(), ownFields)
                .edits()
                .forEach(edit -> labels.add(edit.describe()));
        List<Rule> oldRules = before.rules();
        List<Rule> rules = after.rules();
        int[] predecessors = RuleMatching.predecessors(oldRules, rules);
        for (int i = 0; i < rules.size(); i++) {
            if (predecessors[i] == RuleMatching.NEW) {
                labels.add(Message.of("analysis.lane.ruleAdded", rules.get(i).title(i)));
            } else if (!oldRules.get(predecessors[i]).equals(rules.get(i))) {
                labels.add(ruleLabel(
                        rules,
                        i,
                        Change.between(
                                nanos,
                                oldRules.get(predecessors[i]).settings(),
                                rules.get(i).settings(),
                                Rule.SECTION.fields())));
            }
        }
        IntStream.range(0, oldRules.size())
                .filter(old -> Arrays.stream(predecessors).noneMatch(each -> each == old))
                .forEach(old -> labels.add(Message.of(
                        "analysis.lane.ruleRemoved", oldRules.get(old).title(old))));
        return joining(nanos, labels);
    }

    private static Message ruleLabel(List<Rule> rules, int index, Change change) {
        return rules.size() == 1
                ? change.describe()
                : Message.of("analysis.lane.namedChange", rules.get(index).title(index), change.describe());
    }

    private static ChangeMarker joining(long nanos, List<Message> labels) {
        return new ChangeMarker(nanos, Message.joined(" · ", labels));
    }
}
