package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What a reader has found so far. */
public final class Findings {
    private static final int MOST_REMARKS_IN_AN_ERROR = 5;

    private final List<Policy> policies = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final Set<Remark> remarks = new LinkedHashSet<>();

    private record Remark(ConfigLine line, String text) {}

    public void remark(ConfigLine line, String text) {
        remarks.add(new Remark(line, Words.printable(text)));
    }

    public void leaveOut(ConfigLine line, String what) {
        remark(line, what + " was not understood, and is left out");
    }

    /** Adds the policy unless it has no rules. */
    public void add(Policy policy) {
        if (policy.rules().isEmpty()) {
            return;
        }
        Policy.RULES.checkSize(policy.rules().size());
        policy.rules().forEach(rule -> Rule.EXCEPT.checkSize(rule.exceptions().size()));
        Scenario.POLICIES.checkSize(policies.size() + 1);
        String name =
                Words.unique(policy.name(), policies.stream().map(Policy::name).toList());
        policies.add(new Policy(Policy.SECTION.checked(
                policy.withRules(namedApart(policy.rules())).settings().with(Policy.NAME, name))));
    }

    /** One zone or endpoint can give several rules, which tables and explanations must tell apart. */
    private static List<Rule> namedApart(List<Rule> rules) {
        Set<String> taken = new HashSet<>();
        List<Rule> named = new ArrayList<>();
        for (Rule rule : rules) {
            Optional<String> name = rule.settings().find(Rule.NAME).map(given -> Words.unique(given, taken));
            name.ifPresent(taken::add);
            named.add(name.map(own -> new Rule(rule.settings().with(Rule.NAME, own)))
                    .orElse(rule));
        }
        return named;
    }

    public void add(Source source) {
        Scenario.TRAFFIC.checkSize(sources.size() + 1);
        String name =
                Words.unique(source.name(), sources.stream().map(Source::name).toList());
        sources.add(new Source(Source.SECTION.checked(source.settings().with(Source.NAME, name))));
    }

    public Imported finish(String format) {
        List<String> lines = remarks.stream()
                .sorted(Comparator.comparing((Remark remark) -> remark.line.file())
                        .thenComparingInt(remark -> remark.line.number()))
                .map(remark -> remark.line + ": " + remark.text)
                .toList();
        if (policies.isEmpty() && sources.isEmpty()) {
            throw new InputException("read as " + format + ", it has nothing in force that can be imported"
                    + lines.stream()
                            .limit(MOST_REMARKS_IN_AN_ERROR)
                            .map(line -> "; " + line)
                            .collect(Collectors.joining()));
        }
        return new Imported(format, List.copyOf(policies), List.copyOf(sources), lines);
    }
}
