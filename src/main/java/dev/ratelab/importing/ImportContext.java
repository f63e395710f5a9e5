package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A config that is being imported: its text, and the policies, traffic sources and notes that were found so far. */
public final class ImportContext {
    private static final int MOST_NOTES_IN_AN_ERROR = 5;

    private final String text;
    private final Optional<Path> file;
    private final List<Policy> policies = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final Set<Note> notes = new LinkedHashSet<>();
    private @Nullable JsonValue json;

    private record Note(String file, int line, Message text) {}

    /** The file is empty for text that was pasted. */
    public ImportContext(String text, Optional<Path> file) {
        InputException.check(text.indexOf('\0') < 0, "importing.problems.notUtf8");
        long most = InputLimits.SCENARIO_BYTES;
        InputException.check(text.length() <= most, "io.disk.tooLarge", Numbers.bytes(most));
        // A byte-order mark would become part of the first word.
        this.text = text.startsWith("\uFEFF") ? text.substring(1) : text;
        this.file = file;
    }

    public String text() {
        return text;
    }

    public Optional<Path> file() {
        return file;
    }

    public ConfigLine line(int number) {
        return new ConfigLine("", number, this);
    }

    /** Whether the text begins as JSON does, which may be with a comment. */
    public boolean isJson() {
        return Stream.of("{", "[", "/").anyMatch(text.stripLeading()::startsWith);
    }

    /** The text read as JSON. Throws an {@link InputException} if it is not valid. */
    public JsonValue json() {
        if (json == null) {
            json = JsonValue.parse(this);
        }
        return json;
    }

    void addNote(ConfigLine line, Message note) {
        notes.add(new Note(line.file(), line.number(), Message.of("text.general.placed", line.describe(), note)));
    }

    /** Adds the policy unless it has no rules. */
    public void add(Policy policy) {
        if (policy.rules().isEmpty()) {
            return;
        }
        Policy.RULES.checkSize(policy.rules().size());
        // One zone or endpoint can give several rules, which tables and explanations must tell apart.
        Set<String> taken = new HashSet<>();
        List<Settings> rules = new ArrayList<>();
        for (Settings rule : policy.settings().all(Policy.RULES)) {
            Rule.EXCEPT.checkSize(rule.all(Rule.EXCEPT).size());
            Optional<String> name = rule.find(Rule.NAME).map(given -> Words.unique(given, taken));
            name.ifPresent(taken::add);
            rules.add(name.isPresent() ? rule.with(Rule.NAME, name.get()) : rule);
        }
        Scenario.POLICIES.checkSize(policies.size() + 1);
        String name =
                Words.unique(policy.name(), policies.stream().map(Policy::name).toList());
        Settings named =
                policy.settings().with(Policy.RULES, List.copyOf(rules)).with(Policy.NAME, name);
        policies.add(new Policy(Policy.SECTION.checked(named)));
    }

    public void addSource(String name, Settings source) {
        Scenario.TRAFFIC.checkSize(sources.size() + 1);
        String unique = Words.unique(name, sources.stream().map(Source::name).toList());
        sources.add(new Source(Source.SECTION.checked(source.with(Source.NAME, unique))));
    }

    /** Refuses an import that found neither a policy nor a source. */
    public ImportResult result(Message format) {
        Comparator<Note> byPlace = Comparator.comparing(Note::file).thenComparingInt(Note::line);
        List<Message> lines = notes.stream().sorted(byPlace).map(Note::text).toList();
        if (policies.isEmpty() && sources.isEmpty()) {
            Message problem = Message.of("importing.problems.nothingInForce", format);
            Stream<Message> parts =
                    Stream.concat(Stream.of(problem), lines.stream().limit(MOST_NOTES_IN_AN_ERROR));
            throw new InputException(Message.joined("; ", parts.toList()));
        }
        return new ImportResult(format, List.copyOf(policies), List.copyOf(sources), lines);
    }
}
