package dev.ratelab.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Compiles an exported class against the real libraries. */
final class ExportCompiler {
    private ExportCompiler() {}

    /** Leaves the classes in the folder. The other sources are given by their class's name. */
    static void compile(Path folder, Export export, Map<String, String> others) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-proc:none",
                "-encoding",
                "US-ASCII",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                folder.toString()));
        arguments.add(Files.writeString(folder.resolve("RateLimits.java"), export.text())
                .toString());
        for (Map.Entry<String, String> source : others.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue())
                    .toString());
        }
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        int status = javax.tools.ToolProvider.getSystemJavaCompiler()
                .run(null, null, complaints, arguments.toArray(String[]::new));
        assertThat(status).as(complaints.toString(StandardCharsets.UTF_8)).isZero();
    }
}
