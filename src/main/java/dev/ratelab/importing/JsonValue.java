package dev.ratelab.importing;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.io.Json;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kinds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A JSON value that knows its line, and which of its fields have been asked for. Names ignore case, as in .NET. */
public final class JsonValue {
    private final String name;
    private final ConfigLine line;
    private final Optional<String> value;
    private final List<JsonValue> children = new ArrayList<>();
    private boolean asked;

    private JsonValue(String name, JsonParser parser, ImportContext config) throws IOException {
        this.name = name;
        line = config.line(parser.currentTokenLocation().getLineNr());
        boolean nested = parser.currentToken().isStructStart();
        value = nested ? Optional.empty() : Optional.of(parser.getText());
        while (nested && !parser.nextToken().isStructEnd()) {
            String field = name;
            if (parser.currentToken() == JsonToken.FIELD_NAME) {
                field = parser.currentName();
                parser.nextToken();
            }
            if (parser.currentToken() != JsonToken.VALUE_NULL) {
                children.add(new JsonValue(field, parser, config));
            }
        }
    }

    static JsonValue parse(ImportContext config) {
        // This first pass reports invalid JSON in the same words as for a scenario.
        JsonNode unused = Json.parse(config.text().getBytes(StandardCharsets.UTF_8));
        try (JsonParser parser = Json.parser(config.text())) {
            parser.nextToken();
            return new JsonValue("", parser, config);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String name() {
        return name;
    }

    public ConfigLine line() {
        return line;
    }

    public List<JsonValue> children() {
        if (value.isPresent()) {
            throw line.problem("importing.problems.needsObject", Words.printable(name), Words.quote(value.get()));
        }
        return children;
    }

    public Optional<JsonValue> find(String field) {
        for (JsonValue child : children()) {
            if (child.name.equalsIgnoreCase(field)) {
                child.asked = true;
                return Optional.of(child);
            }
        }
        return Optional.empty();
    }

    public <T> Optional<T> find(String field, Function<String, T> reader) {
        return find(field).map(child -> child.as(reader));
    }

    public JsonValue require(String field) {
        return find(field).orElseThrow(() -> line.problem("importing.problems.missing", field));
    }

    public List<JsonValue> all(String field) {
        return find(field).map(JsonValue::children).orElse(List.of());
    }

    public String text() {
        return value.orElseThrow(() -> line.problem("importing.problems.needsValue", Words.printable(name)));
    }

    public <T> T as(Function<String, T> reader) {
        String text = text();
        return line.within(name, () -> reader.apply(text));
    }

    public boolean flag(String field, boolean byDefault) {
        return find(field, Kinds.FLAG::parse).orElse(byDefault);
    }

    /** Adds a note for each field that was never asked for. The harmless fields change no decision, and get none. */
    public void noteUnreadFields(String... harmless) {
        List.of(harmless).forEach(this::find);
        children.stream().filter(child -> !child.asked).forEach(child -> child.line.leaveOut(Words.quote(child.name)));
    }
}
