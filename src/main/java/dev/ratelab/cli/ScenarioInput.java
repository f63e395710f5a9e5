package dev.ratelab.cli;

import dev.ratelab.analysis.Heap;
import dev.ratelab.format.Disk;
import dev.ratelab.format.Presets;
import dev.ratelab.format.ScenarioFile;
import dev.ratelab.format.log.Logs;
import dev.ratelab.model.InputException;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The scenario that a command works on, and the options that replace its traffic. */
final class ScenarioInput {
    @Parameters(
            index = "0",
            paramLabel = "SCENARIO",
            description = "A scenario or policy file, or the name of a preset (see ratelab presets).")
    private Path file;

    @Option(
            names = "--log",
            paramLabel = "FILE",
            description = "Replays this log in place of the scenario's traffic, start and duration.")
    private @Nullable Path log;

    @Option(names = "--seed", paramLabel = "N", description = "Replaces the scenario's seed.")
    private @Nullable Long seed;

    Scenario scenario() {
        boolean preset = !Files.exists(file) && Presets.ids().contains(file.toString());
        Scenario scenario = preset ? Presets.load(file.toString()) : ScenarioFile.read(file);
        if (seed != null) {
            scenario = new Scenario(scenario.settings().with(Scenario.SEED, seed));
        }
        return log == null ? scenario : scenario.onLog(log);
    }

    /** Does work that needs the scenario's traffic, naming the scenario's file in any complaint. */
    <T> T withTraffic(Scenario scenario, Function<Traffic, T> work) {
        return InputException.within(
                file.toString(),
                () -> Heap.guard(scenario, () -> {
                    if (scenario.sources().isEmpty()) {
                        throw new InputException("has no traffic; add a \"traffic\" list, or give a log with --log");
                    }
                    return work.apply(new Traffic(scenario.recipe(), new Logs()));
                }));
    }

    /** Refuses an output that would overwrite the scenario or one of its logs. */
    void checkOutput(Scenario scenario, @Nullable Path output) {
        if (output != null) {
            Disk.checkNotAnInput(
                    output,
                    Stream.concat(Stream.of(file), ScenarioFile.logsOf(scenario).stream())
                            .toList());
        }
    }
}
