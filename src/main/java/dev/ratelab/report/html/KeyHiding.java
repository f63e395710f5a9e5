package dev.ratelab.report.html;

import dev.ratelab.model.Field;
import dev.ratelab.model.Pseudonyms;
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
                        .map(source -> new Source(changed(source.settings(), Source.CLIENT, hide)))
                        .toList());
    }

    private static Policy in(Policy policy, UnaryOperator<String> hide) {
        UnaryOperator<Settings> inMatch = match ->
                changed(match, Match.CLIENT, client -> client.exact() ? new Glob(hide.apply(client.text())) : client);
        List<Rule> rules = policy.rules().stream()
                .map(rule -> changed(rule.settings(), Rule.MATCH, inMatch))
                .map(rule -> changed(
                        rule,
                        Rule.EXCEPT,
                        entries -> entries.stream().map(inMatch).toList()))
                .map(Rule::new)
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

    private static <T> Settings changed(Settings settings, Field<T> field, UnaryOperator<T> change) {
        return settings.find(field)
                .map(value -> settings.with(field, change.apply(value)))
                .orElse(settings);
    }
}
