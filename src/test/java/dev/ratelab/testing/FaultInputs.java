package dev.ratelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The command line on the small inputs in {@code src/test/resources/faults}, each of which is easy to get wrong. */
public final class FaultInputs {
    public static final Path FOLDER = Path.of("src/test/resources/faults");

    private FaultInputs() {}

    /** Splits the command at its spaces. A word that names one of the inputs stands for it. */
    public static Shell run(String command, Object... more) {
        return Shell.run(Stream.concat(
                        Stream.of(command.split(" ", -1))
                                .map(word -> word.matches("[\\w-]+\\.\\w+") && Files.exists(FOLDER.resolve(word))
                                        ? FOLDER.resolve(word)
                                        : word),
                        Stream.of(more))
                .toArray());
    }

    /** The first policy in the JSON of a run. */
    public static JsonNode firstPolicy(String command, Object... more) {
        Shell run = run(command.replaceFirst("^run", "run --json"), more);
        assertThat(run.out()).as(run.err()).isNotEmpty();
        return run.json().at("/policies/0");
    }
}
