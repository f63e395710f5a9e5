package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Collects the policies, traffic sources and notes of an import. */
public final class ImportBuilder {
    private static final int MOST_NOTES_IN_AN_ERROR = 5;

    private final List<Policy> policies = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final Set<Note> notes = new LinkedHashSet<>();

    private record Note(ConfigLine line, Message text) {}

    void addNote(ConfigLine line, Message text) {
        notes.add(new Note(line, text));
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
                policy.withRules(withUniqueNames(policy.rules())).settings().with(Policy.NAME, name))));
    }

    /** One zone or endpoint can give several rules, which tables and explanations must tell apart. */
    private static List<Rule> withUniqueNames(List<Rule> rules) {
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

    /** Refuses an import that found neither a policy nor a source. */
    public ImportResult build(Message format) {
        List<Message> lines = notes.stream()
                .sorted(Comparator.comparing((Note remark) -> remark.line.file())
                        .thenComparingInt(remark -> remark.line.number()))
                .map(remark -> Message.of("text.general.placed", remark.line.describe(), remark.text))
                .toList();
        if (policies.isEmpty() && sources.isEmpty()) {
            Message problem = Message.of("importing.problems.nothingInForce", format);
            throw new InputException(Message.joined(
                    "; ",
                    Stream.concat(Stream.of(problem), lines.stream().limit(MOST_NOTES_IN_AN_ERROR))
                            .toList()));
        }
        return new ImportResult(format, List.copyOf(policies), List.copyOf(sources), lines);
    }
}
