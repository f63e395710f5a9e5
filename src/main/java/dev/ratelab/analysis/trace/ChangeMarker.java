package dev.ratelab.analysis.trace;

import dev.ratelab.model.field.Change;
import dev.ratelab.model.field.Field;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.policy.RuleMatching;
import dev.ratelab.sim.Backend;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** An instant at which settings changed, and a short label that says which. */
public record ChangeMarker(long nanos, Message label) {

    /** The changes of a run's rules, sources and backend, in order of time. Changes at one instant share a marker. */
    static List<ChangeMarker> of(RunSetup setup) {
        Map<Long, ChangeMarker> markers = new TreeMap<>();
        BiConsumer<Change, Message> add = (change, label) ->
                markers.merge(change.atNanos(), new ChangeMarker(change.atNanos(), label), ChangeMarker::and);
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
        for (Change change : setup.backend().map(Backend.CHANGES::of).orElse(List.of())) {
            add.accept(change, Message.of("analysis.lane.backendChange", change.describe()));
        }
        return List.copyOf(markers.values());
    }

    /** The marker for an edit of a running policy. */
    public static ChangeMarker ofEdit(long nanos, Policy before, Policy after) {
        List<Field<?>> ownFields = new ArrayList<>(Policy.SECTION.fields());
        ownFields.remove(Policy.RULES);
        List<Message> labels = new ArrayList<>();
        Change own = Change.between(nanos, before.settings(), after.settings(), ownFields);
        own.edits().forEach(edit -> labels.add(edit.describe()));
        List<Rule> oldRules = before.rules();
        List<Rule> rules = after.rules();
        int[] predecessors = RuleMatching.predecessors(oldRules, rules);
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            if (predecessors[i] == RuleMatching.NEW) {
                labels.add(Message.of("analysis.lane.ruleAdded", rule.title(i)));
            } else if (!oldRules.get(predecessors[i]).equals(rule)) {
                Settings old = oldRules.get(predecessors[i]).settings();
                labels.add(ruleLabel(rules, i, Change.between(nanos, old, rule.settings(), Rule.SECTION.fields())));
            }
        }
        for (int old = 0; old < oldRules.size(); old++) {
            if (!IntList.of(predecessors).contains(old)) {
                labels.add(Message.of(
                        "analysis.lane.ruleRemoved", oldRules.get(old).title(old)));
            }
        }
        return new ChangeMarker(nanos, Message.joined(" · ", labels));
    }

    private static Message ruleLabel(List<Rule> rules, int index, Change change) {
        return rules.size() == 1
                ? change.describe()
                : Message.of("analysis.lane.namedChange", rules.get(index).title(index), change.describe());
    }

    private ChangeMarker and(ChangeMarker other) {
        return new ChangeMarker(nanos, Message.joined(" · ", List.of(label, other.label)));
    }
}
