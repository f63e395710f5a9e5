package dev.ratelab.format.log;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns JSON objects into cells. A nested field's column is its path, as in {@code request.uri}. A list gives its first
 * value, and a list of names and values, as HAR has for headers, gives a column for each name.
 */
final class JsonCells {
    static final JsonFactory FACTORY = new JsonFactory();

    private static final int MOST_COLUMNS = 500;

    /** A field that is wanted, or that holds some which are. */
    private static final class Node {
        final Map<String, Node> children = new HashMap<>();
        int column = Records.NO_COLUMN;
    }

    private final Records records;
    private Node root = new Node();
    private byte[] scratch = new byte[1024];
    private int used;

    JsonCells(Records records) {
        this.records = records;
    }

    /** Adds the paths of the values in the object at which the parser stands. */
    static void collect(JsonParser parser, String path, Set<String> names) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                collect(parser, path.isEmpty() ? name : path + "." + name, names);
            }
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                if (parser.currentToken() == JsonToken.START_OBJECT) {
                    String name = pair(parser).getKey();
                    if (!name.isEmpty() && names.size() < MOST_COLUMNS) {
                        names.add(path + "." + name);
                    }
                } else {
                    collect(parser, path, names);
                }
            }
        } else if (names.size() < MOST_COLUMNS) {
            names.add(path);
        }
    }

    private static Map.Entry<String, String> pair(JsonParser parser) throws IOException {
        String name = "";
        String value = "";
        for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
            if (!parser.nextToken().isScalarValue()) {
                parser.skipChildren();
            } else if (field.equals("name")) {
                name = parser.getText().toLowerCase(Locale.ROOT);
            } else if (field.equals("value")) {
                value = parser.getText();
            }
        }
        return Map.entry(name, value);
    }

    void want(BitSet wanted) {
        root = new Node();
        wanted.stream().forEach(column -> add(root, records.columns.get(column), column));
    }

    /** A dot may join two levels or be part of one name, as in {@code "http.method"}, so both are expected. */
    private static void add(Node parent, String path, int column) {
        parent.children.computeIfAbsent(path, unused -> new Node()).column = column;
        boolean fewLevels = path.chars().filter(each -> each == '.').count() < 8;
        for (int dot = path.indexOf('.'); dot >= 0; dot = fewLevels ? path.indexOf('.', dot + 1) : -1) {
            add(
                    parent.children.computeIfAbsent(path.substring(0, dot), unused -> new Node()),
                    path.substring(dot + 1),
                    column);
        }
    }

    /** Fills the cells from the object at which the parser stands. */
    void read(JsonParser parser) throws IOException {
        used = 0;
        records.clearFrom(0);
        read(parser, root);
        records.bytes = scratch;
    }

    private void read(JsonParser parser, Node node) throws IOException {
        JsonToken token = parser.currentToken();
        if (token == JsonToken.START_OBJECT) {
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                Node child = node.children.get(name);
                parser.nextToken();
                if (child == null) {
                    parser.skipChildren();
                } else {
                    read(parser, child);
                }
            }
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                if (parser.currentToken() == JsonToken.START_OBJECT) {
                    Map.Entry<String, String> pair = pair(parser);
                    put(node.children.get(pair.getKey()), pair.getValue());
                } else {
                    read(parser, node);
                }
            }
        } else if (token != JsonToken.VALUE_NULL) {
            put(node, parser.getText());
        }
    }

    private void put(@Nullable Node node, String text) {
        if (node != null && node.column >= 0 && !records.has(node.column)) {
            byte[] value = Bytes.of(text);
            if (used + value.length > scratch.length) {
                scratch = Arrays.copyOf(scratch, 2 * (used + value.length));
            }
            System.arraycopy(value, 0, scratch, used, value.length);
            records.bytes = scratch;
            records.set(node.column, used, used + value.length);
            used += value.length;
        }
    }
}
