package dev.ratelab.report.html;

import dev.ratelab.model.Change;
import dev.ratelab.model.Field;
import dev.ratelab.model.Part;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Section;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Puts pseudonyms in place of the keys that a scenario's own settings name, for a page that is passed on. */
final class KeyHiding {
    private KeyHiding() {}

    static Scenario in(Scenario scenario, Traffic traffic) {
        UnaryOperator<String> hide = name -> Pseudonyms.looksLikeKey(name)
                        || traffic.logs().values().stream()
                                .anyMatch(log -> log.isSecret().test(name))
                ? Pseudonyms.of(name)
                : name;
        return scenario.withPolicies(scenario.allPolicies().stream()
                        .map(policy -> in(policy, hide))
                        .toList())
                .withSources(scenario.sources().stream()
                        .map(source -> new Source(withChanges(
                                source.settings(), Source.SECTION, own -> changed(own, Source.CLIENT, hide))))
                        .toList());
    }

    private static Policy in(Policy policy, UnaryOperator<String> hide) {
        UnaryOperator<Settings> inMatch = match ->
                changed(match, Match.CLIENT, client -> client.exact() ? new Glob(hide.apply(client.text())) : client);
        UnaryOperator<Settings> inRule = rule -> changed(
                changed(rule, Rule.MATCH, inMatch),
                Rule.EXCEPT,
                entries -> entries.stream().map(inMatch).toList());
        List<Rule> rules = policy.rules().stream()
                .map(rule -> new Rule(withChanges(rule.settings(), Rule.SECTION, inRule)))
                .toList();
        return new Policy(changed(
                        policy.settings(),
                        Policy.ALLOW,
                        entries -> entries.stream()
                                .map(entry -> entry.range().isPresent()
                                        ? entry
                                        : new AllowlistEntry(hide.apply(entry.text()), Optional.empty()))
                                .toList()))
                .withRules(rules);
    }

    /** Hides the names in an object's own fields, and in the same fields of each of its changes. */
    private static Settings withChanges(Settings settings, Section section, UnaryOperator<Settings> hide) {
        Settings hidden = hide.apply(settings);
        for (Field<?> field : section.fields()) {
            if (field instanceof Part.Changes changes) {
                hidden = changes.with(
                        hidden,
                        changes.of(settings).stream()
                                .map(change -> new Change(
                                        change.atNanos(),
                                        change.edits().stream()
                                                .map(edit -> in(edit, hide))
                                                .toList()))
                                .toList());
            }
        }
        return hidden;
    }

    private static Change.Edit in(Change.Edit edit, UnaryOperator<Settings> hide) {
        Settings holder = edit.holder();
        if (edit.parent().isEmpty()) {
            holder = hide.apply(holder);
        } else if (edit.parent().get() instanceof Part.Group group) {
            holder = hide.apply(Settings.NONE.with(group, holder)).group(group);
        }
        return new Change.Edit(edit.parent(), edit.field(), holder);
    }

    private static <T> Settings changed(Settings settings, Field<T> field, UnaryOperator<T> change) {
        return settings.find(field)
                .map(value -> settings.with(field, change.apply(value)))
                .orElse(settings);
    }
}
