package dev.ratelab.testing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.cli.Cli;
import dev.ratelab.format.Json;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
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

    public JsonNode json() {
        return Json.parse(out.getBytes(StandardCharsets.UTF_8));
    }
}
