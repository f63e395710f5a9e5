package dev.ratelab.cli.option;

import dev.ratelab.analysis.OutOfMemoryAdvice;
import dev.ratelab.cli.LogFlags;
import dev.ratelab.io.Disk;
import dev.ratelab.log.Logs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.scenario.Comments;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Attack;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The scenario that a command works on, and the options that replace its traffic. */
public final class ScenarioInput {
    @Parameters(index = "0", paramLabel = "SCENARIO")
    private Path file;

    @Option(names = "--log", paramLabel = "FILE")
    private List<Path> logs = new ArrayList<>();

    /** Where the shell puts all but the first file of {@code --log access.log*}. */
    @Parameters(index = "1..*", hidden = true)
    private List<Path> moreLogs = new ArrayList<>();

    @Mixin
    private LogFlags flags;

    @Option(names = "--add", paramLabel = "SOURCE")
    private List<String> added = new ArrayList<>();

    @CommandLine.Spec(CommandLine.Spec.Target.MIXEE)
    private CommandLine.Model.CommandSpec spec;

    @Option(names = "--seed", paramLabel = "N")
    private @Nullable Long seed;

    private @Nullable Logs reader;
    private Optional<ScenarioFile> opened = Optional.empty();
    private List<Path> replacedLogs = List.of();

    /** The reader of the traffic's logs, which remembers what it has read. */
    public Logs logs() {
        if (reader == null) {
            reader = flags.reader();
        }
        return reader;
    }

    /** A file, or the preset of that name. */
    public static Scenario read(Path file) {
        return isPreset(file) ? Presets.load(file.toString()) : ScenarioFile.read(file);
    }

    private static boolean isPreset(Path file) {
        boolean preset = !Files.exists(file) && file.toString().matches("[a-z-]+");
        if (preset && !Presets.ids().contains(file.toString())) {
            throw Words.unknown(Message.of("cli.usage.fileOrPreset"), file.toString(), Presets.ids());
        }
        return preset;
    }

    public Scenario scenario() {
        opened = isPreset(file) ? Optional.empty() : Optional.of(ScenarioFile.open(file));
        Scenario scenario = opened.map(ScenarioFile::scenario).orElseGet(() -> Presets.load(file.toString()));
        if (seed != null) {
            scenario = new Scenario(scenario.settings().with(Scenario.SEED, seed));
        }
        if (logs.isEmpty() && !moreLogs.isEmpty()) {
            throw InputException.of(
                    "cli.usage.twoScenarios", Words.quote(moreLogs.get(0).toString()));
        }
        if (!logs.isEmpty()) {
            replacedLogs = ScenarioFile.logsOf(scenario);
            scenario = scenario.onLog(Source.ofLogs(
                    Stream.concat(logs.stream(), moreLogs.stream()).toList()));
        }
        scenario = flags.applyTo(scenario);
        List<Source> sources = new ArrayList<>(scenario.sources());
        added.forEach(text -> sources.add(InputException.within("--add", () -> Attack.parse(text))));
        return scenario.withSources(sources);
    }

    /** Reads the scenario's traffic, prints its notes, and does the work. Any error names the scenario's file. */
    public <T> T withTraffic(Scenario scenario, Function<Traffic, T> work) {
        return guarded(scenario, () -> {
            if (scenario.sources().isEmpty()) {
                throw InputException.of("cli.usage.noTraffic");
            }
            Terminal terminal = new Terminal(spec);
            Traffic traffic = new Traffic(scenario.recipe(), logs().with(terminal.progress(0)));
            traffic.readingNotes().forEach(terminal::note);
            return work.apply(traffic);
        });
    }

    /** Adds the scenario's file to any error of the work, and reports a full heap as such an error. */
    public <T> T guarded(Scenario scenario, Supplier<T> work) {
        return InputException.within(file.toString(), () -> OutOfMemoryAdvice.guard(scenario, work));
    }

    /** Saves a scenario that was made from this one, with the comments of its file. */
    public void save(Scenario scenario, Path to) {
        ScenarioFile.save(scenario, to, opened.map(own -> own.comments()).orElse(Comments.NONE));
    }

    /** Refuses outputs that would overwrite each other, the scenario or a log, even one that --log has replaced. */
    public void checkOutputs(Scenario scenario, @Nullable Path... outputs) {
        List<Path> inputs = new ArrayList<>(ScenarioFile.inputsOf(scenario, file));
        inputs.addAll(replacedLogs);
        Disk.checkOutputs(Stream.of(outputs).filter(Objects::nonNull).toList(), inputs);
    }
}
