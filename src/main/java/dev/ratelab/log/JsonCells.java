package dev.ratelab.log;

import dev.ratelab.io.Json;
import dev.ratelab.model.InputException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Cuts JSON objects into cells, straight from their bytes, since a general parser takes several times as long. A
 * nested field's column is its path, as in {@code request.uri}. A list gives its first value, and a list of names and
 * values, as HAR has for headers, gives a column for each name.
 */
final class JsonCells {
    private static final int MOST_COLUMNS = 500;
    private static final int MOST_LEVELS = 8;
    private static final byte[] NAME = Bytes.of("name");
    private static final byte[] VALUE = Bytes.of("value");
    private static final byte[] NULL = Bytes.of("null");

    /** A field that is wanted, or that holds some which are. */
    private static final class Node {
        final byte[] name;
        final String path;
        final int level;
        Node[] children = {};
        int column = Records.NO_COLUMN;

        /** Whether it is neither wanted nor could be a late field, so that its value is passed over. */
        boolean ignored;

        boolean reported;

        Node(byte[] name, String path, int level) {
            this.name = name;
            this.path = path;
            this.level = level;
        }

        @Nullable
        Node find(byte[] bytes, int from, int to) {
            for (Node child : children) {
                if (child.name.length == to - from && Bytes.startsWith(bytes, from, to, child.name)) {
                    return child;
                }
            }
            return null;
        }

        Node findOrAdd(String text) {
            byte[] bytes = Bytes.of(text);
            Node child = find(bytes, 0, bytes.length);
            if (child == null) {
                child = new Node(bytes, level == 0 ? text : path + "." + text, level + 1);
                children = Arrays.copyOf(children, children.length + 1);
                children[children.length - 1] = child;
            }
            return child;
        }
    }

    /** The paths of the values met so far. They are collected only until some columns are wanted. */
    final Set<String> seen = new LinkedHashSet<>();

    private final JsonText json = new JsonText();
    private final Records records;
    private final Node root = new Node(new byte[0], "", 0);
    private int[] wanted = {};
    private boolean learning = true;
    private int learnt;

    private final LateFields late;

    JsonCells(Records records, LateFields late) {
        this.records = records;
        this.late = late;
    }

    void want(BitSet columns) {
        learning = false;
        wanted = columns.stream().toArray();
        columns.stream().forEach(column -> add(root, records.columns.get(column), column));
    }

    /** A dot may join two levels or be part of one name, as in {@code "http.method"}, so both are expected. */
    private static void add(Node parent, String path, int column) {
        parent.findOrAdd(path).column = column;
        int dots = 0;
        for (int dot = path.indexOf('.');
                dot >= 0 && parent.level + dots++ < MOST_LEVELS;
                dot = path.indexOf('.', dot + 1)) {
            add(parent.findOrAdd(path.substring(0, dot)), path.substring(dot + 1), column);
        }
    }

    /** Fills the cells from the object that begins here, and returns where it ends. */
    int read(byte[] text, int from, int to) {
        json.start(text, from, to);
        records.bytes = text;
        for (int column : wanted) {
            records.set(column, 0, 0);
        }
        object(root);
        for (int column : wanted) {
            if (Bytes.find(text, records.from[column], records.to[column], '\\') < records.to[column]) {
                unescape(column);
            }
        }
        return json.at;
    }

    private void object(Node node) {
        json.expect('{');
        if (!json.take('}')) {
            do {
                json.key();
                value(learning ? learn(node, json.text()) : child(node));
            } while (json.take(','));
            json.expect('}');
        }
    }

    /** The field whose key has just been read, unless it does not matter. Each new key is judged once. */
    private @Nullable Node child(Node parent) {
        Node child = parent.find(json.bytes, json.textFrom, json.textTo);
        if (child == null) {
            child = learn(parent, json.text());
            if (child != null) {
                child.ignored = !late.mayMatter(child.path);
            }
        }
        return child == null || child.ignored ? null : child;
    }

    private @Nullable Node learn(Node parent, String name) {
        int before = parent.children.length;
        Node child = learnt < MOST_COLUMNS && parent.level < MOST_LEVELS ? parent.findOrAdd(name) : null;
        learnt += parent.children.length - before;
        return child;
    }

    private void value(@Nullable Node node) {
        byte first = json.peek();
        if (node == null) {
            json.skipValue();
        } else if (first == '{') {
            object(node);
        } else if (first == '[') {
            list(node);
        } else {
            json.scalar();
            keep(node, json.textFrom, first == 'n' && json.textIs(NULL) ? json.textFrom : json.textTo);
        }
    }

    private void keep(@Nullable Node node, int from, int to) {
        if (node != null && learning) {
            seen.add(node.path);
        } else if (node != null && node.column >= 0 && records.to[node.column] == 0) {
            records.set(node.column, from, to);
        }
        if (node != null && !node.reported && to > from) {
            node.reported = true;
            late.saw(node.path);
        }
    }

    private void list(Node node) {
        json.expect('[');
        if (!json.take(']')) {
            do {
                if (json.peek() == '{') {
                    pair(node);
                } else {
                    value(json.peek() == '[' ? null : node);
                }
            } while (json.take(','));
            json.expect(']');
        }
    }

    private void pair(Node list) {
        String name = "";
        int from = 0;
        int to = 0;
        json.expect('{');
        while (!json.take('}')) {
            json.key();
            boolean isName = json.textIs(NAME);
            boolean isValue = json.textIs(VALUE);
            boolean isText = json.peek() == '"';
            json.skipValue();
            if (isName && isText) {
                name = json.text().toLowerCase(Locale.ROOT);
            } else if (isValue && isText) {
                from = json.textFrom;
                to = json.textTo;
            }
            json.take(',');
        }
        byte[] folded = Bytes.of(name);
        if (folded.length > 0) {
            keep(learning ? learn(list, name) : list.find(folded, 0, folded.length), from, to);
        }
    }

    /** In place, since no escape is shorter than what it stands for. One that JSON lacks, as nginx's \x22, stays. */
    private void unescape(int column) {
        int from = records.from[column];
        try {
            byte[] plain = Bytes.of(
                    Json.parse(Bytes.of('"' + records.text(column) + '"')).asText());
            int length = Math.min(plain.length, records.to[column] - from);
            System.arraycopy(plain, 0, json.bytes, from, length);
            records.set(column, from, from + length);
        } catch (InputException e) {
            // The value is kept as it was written.
        }
    }
}
