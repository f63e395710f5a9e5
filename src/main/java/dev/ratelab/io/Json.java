package dev.ratelab.io;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** JSON text to and from Jackson's trees. Comments and trailing commas are read; a repeated field is an error. */
public final class Json {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private Json() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Adds an object to the list in this field, and returns it. The field appears with its first item. */
    public static ObjectNode addItem(ObjectNode owner, String field) {
        return owner.withArrayProperty(field).addObject();
    }

    public static BigDecimal millis(long nanos) {
        return new BigDecimal(Durations.millis(nanos));
    }

    /** Through BigDecimal, because Java releases print some doubles differently. */
    public static BigDecimal rounded(double value, int decimals) {
        return new BigDecimal(value).setScale(decimals, RoundingMode.HALF_EVEN).stripTrailingZeros();
    }

    public static JsonNode parse(String text) {
        return parse(text.getBytes(StandardCharsets.UTF_8));
    }

    public static JsonNode parse(byte[] bytes) {
        try (JsonParser parser = MAPPER.createParser(bytes)) {
            JsonNode root = MAPPER.readTree(parser);
            InputException.check(root != null, "io.json.empty");
            if (parser.nextToken() != null) {
                throw located(InputException.of("io.json.trailingText"), parser.currentLocation());
            }
            return root;
        } catch (JsonProcessingException e) {
            throw problem(e);
        } catch (IOException e) {
            throw InputException.of("io.json.invalid", String.valueOf(e.getMessage()));
        }
    }

    private static InputException problem(JsonProcessingException e) {

        // Jackson's advice about its own settings, and its character codes, mean nothing to the reader.
        String cause = e.getOriginalMessage()
                .replaceAll("(?s) \\((start marker|for \\w+ starting) at.*|: enable `.*|, from `.*`", "")
                .replaceAll("(?<=') \\(code [^)]*\\)", "");
        // Jackson has no exception type of its own for a wrong encoding.
        String key = cause.startsWith("Invalid UTF-8") ? "io.json.notUtf8" : "io.json.invalid";
        return located(InputException.of(key, Words.printable(cause)), e.getLocation());
    }

    private static InputException located(InputException problem, @Nullable JsonLocation at) {
        return at == null ? problem : problem.at(Message.of("io.json.place", at.getLineNr(), at.getColumnNr()));
    }

    /** For readers that need each value's line. */
    public static JsonParser parser(String text) throws IOException {
        return MAPPER.createParser(text);
    }

    /** Indented, with the same line ends on every system. */
    public static String write(JsonNode node) {
        DefaultIndenter indenter = new DefaultIndenter("  ", "\n");
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withArrayEmptySeparator("")
                .withObjectEmptySeparator("");
        DefaultPrettyPrinter printer = new DefaultPrettyPrinter(separators).withObjectIndenter(indenter);
        try {
            return MAPPER.writer(printer.withArrayIndenter(indenter)).writeValueAsString(node) + "\n";
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
