package dev.ratelab.importing;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A config that is being imported: its text, and the result so far. */
public final class ConfigText {
    private final String text;
    private final Optional<Path> file;
    private final ImportBuilder result = new ImportBuilder();
    private @Nullable JsonValue json;

    /** The file is empty for text that was pasted. */
    public ConfigText(String text, Optional<Path> file) {
        if (text.indexOf('\0') >= 0) {
            throw InputException.of("importing.problems.notUtf8");
        }
        if (text.length() > InputLimits.SCENARIO_BYTES) {
            throw InputException.of("io.disk.tooLarge", Numbers.bytes(InputLimits.SCENARIO_BYTES));
        }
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

    public ImportBuilder result() {
        return result;
    }

    public ConfigLine line(int number) {
        return new ConfigLine("", number, result);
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
}
