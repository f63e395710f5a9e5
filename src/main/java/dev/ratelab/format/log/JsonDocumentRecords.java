package dev.ratelab.format.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.ratelab.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The objects of one JSON text, whatever its line breaks: a HAR file's entries, a list, or objects one after another. */
final class JsonDocumentRecords extends Records {
    private static final int MOST_SAMPLED = 200;

    private final JsonCells cells = new JsonCells(this);
    private final JsonParser parser;
    private final boolean har;
    private long entries;

    JsonDocumentRecords(InputStream in, boolean har, List<String> names) throws IOException {
        parser = JsonCells.FACTORY.createParser(in);
        this.har = har;
        declare(names);
    }

    /** The columns of the first objects. */
    static Set<String> sample(InputStream head, boolean har) throws IOException {
        Set<String> names = new LinkedHashSet<>();
        JsonDocumentRecords records = new JsonDocumentRecords(head, har, List.of());
        try {
            while (records.entries < MOST_SAMPLED && records.advance()) {
                JsonCells.collect(records.parser, "", names);
            }
        } catch (JsonProcessingException e) {
            // The head ends in the middle of the text. A real fault is reported when the file is read.
            return names;
        }
        return names;
    }

    @Override
    void want(BitSet wanted) {
        cells.want(wanted);
    }

    @Override
    boolean next() throws IOException {
        try {
            if (!advance()) {
                return false;
            }
            if (parser.currentToken() != JsonToken.START_OBJECT) {
                parser.skipChildren();
                throw new Unreadable("is not a JSON object");
            }
            cells.read(parser);
            return true;
        } catch (JsonProcessingException e) {
            throw Json.problem(e);
        }
    }

    private boolean advance() throws IOException {
        JsonToken token = parser.nextToken();
        if (entries++ == 0) {
            if (har && !(enter("log") && enter("entries") && parser.currentToken() == JsonToken.START_ARRAY)) {
                return false;
            }
            token = parser.currentToken() == JsonToken.START_ARRAY ? parser.nextToken() : token;
        }
        return token != null && token != JsonToken.END_ARRAY;
    }

    private boolean enter(String wanted) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            if (name.equals(wanted)) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    @Override
    String place() {
        return "entry " + entries;
    }

    @Override
    String excerpt() {
        return "";
    }
}
