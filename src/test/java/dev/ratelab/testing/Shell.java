package dev.ratelab.testing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.Main;
import dev.ratelab.cli.Cli;
import dev.ratelab.format.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What one command printed and how it exited, run through the real command line in this process. */
public record Shell(int status, String out, String err) {
    public static Shell run(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Cli.run(
                (file, screenshot, dark) -> {
                    throw new AssertionError("the window was opened");
                },
                new PrintWriter(out),
                new PrintWriter(err),
                Stream.of(args).map(String::valueOf).toArray(String[]::new));
        return new Shell(status, out.toString(), err.toString());
    }

    /** For what needs a Java of its own, such as a small heap. The command may print little to standard error. */
    public static Shell inNewProcess(List<String> javaOptions, Object... args)
            throws IOException, InterruptedException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        List<String> command = Stream.of(
                        List.of(java, "-cp", System.getProperty("java.class.path")),
                        javaOptions,
                        List.of(Main.class.getName()),
                        List.of(args))
                .flatMap(List::stream)
                .map(String::valueOf)
                .toList();
        ProcessBuilder builder = new ProcessBuilder(command);
        // Java announces these on standard error.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = builder.start();
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        String err = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Shell(process.waitFor(), out, err);
    }

    public JsonNode json() {
        return Json.parse(out.getBytes(StandardCharsets.UTF_8));
    }
}
