package dev.ratelab.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Real software that tests use where it is there. With {@code -Dreal.required}, as in .ci/run, its absence fails. */
public final class Installed {
    private Installed() {}

    public static Path program(String name) {
        Optional<Path> found = Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        need(found.isPresent(), name);
        return found.orElseThrow();
    }

    public static void need(boolean present, String what) {
        String message = what + " is not installed; .ci/run installs it";
        if (System.getProperty("real.required") != null) {
            assertThat(present).as(message).isTrue();
        } else if (!present) {
            System.err.println("SKIPPED: " + message);
            Assumptions.abort(message);
        }
    }

    /** Runs a program to its end, and returns what it printed. It must succeed, and complain of nothing. */
    public static String run(Path folder, Object... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Stream.of(command).map(String::valueOf).toList())
                .redirectOutput(folder.resolve("stdout").toFile())
                .redirectError(folder.resolve("stderr").toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("finished").isTrue();
            assertThat(Files.readString(folder.resolve("stderr"))).isEmpty();
            assertThat(process.exitValue()).isZero();
            return Files.readString(folder.resolve("stdout"));
        } finally {
            process.destroyForcibly();
        }
    }
}
