package dev.ratelab.log.records;

import dev.ratelab.model.InputException;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lines written by an nginx {@code log_format}. Each variable is a column, and ends where the text after it begins. */
public final class TemplateRecords extends LineRecords {
    private static final Pattern VARIABLE = Pattern.compile("\\$(?:\\{(\\w+)}|(\\w+))");
    private static final Pattern DIRECTIVE = Pattern.compile("^log_format\\s+\\S+\\s+(escape=\\w+\\s+)?");
    private static final Pattern QUOTED =
            Pattern.compile("\\G\\s*(?:'((?:[^'\\\\]|\\\\.)*+)'|\"((?:[^\"\\\\]|\\\\.)*+)\")");

    private static final Map<String, Integer> SPACES = Map.of("time_local", 1, "request", 2);

    /** The text before each variable, and then the text after the last. */
    private final byte[][] literals;

    /** How many spaces each variable's own value holds. */
    private final int[] spaces;

    public TemplateRecords(Lines lines, String logFormat) {
        super(lines);
        String template = unquoted(logFormat.strip());
        List<String> names = new ArrayList<>();
        List<byte[]> between = new ArrayList<>();
        int read = 0;
        for (Matcher variable = VARIABLE.matcher(template); variable.find(); read = variable.end()) {
            between.add(Bytes.utf8(template.substring(read, variable.start())));
            names.add(Objects.requireNonNullElse(variable.group(1), variable.group(2)));
        }
        if (names.isEmpty()) {
            throw InputException.of("log.format.noVariable").at(LogOptions.LOG_FORMAT.name());
        }
        between.add(Bytes.utf8(template.substring(read)));
        literals = between.toArray(byte[][]::new);
        spaces = names.stream().mapToInt(name -> SPACES.getOrDefault(name, 0)).toArray();
        setColumns(names);
    }

    /** The user may paste the whole directive from nginx.conf, or its quoted pieces. This returns the format alone. */
    private static String unquoted(String text) {
        String pieces = DIRECTIVE.matcher(text).replaceFirst("");
        boolean quoted = pieces.length() < text.length() || pieces.startsWith("'");
        StringBuilder joined = new StringBuilder();
        for (Matcher piece = QUOTED.matcher(pieces); quoted && piece.find(); ) {
            String escaped = Objects.requireNonNullElse(piece.group(1), piece.group(2));
            joined.append(escaped.replaceAll("\\\\(['\"])", "$1"));
        }
        return (joined.isEmpty() ? pieces : joined.toString()).replace("\\t", "\t");
    }

    @Override
    boolean split() {
        int end = lines.to;
        int at = lines.from;
        for (int column = 0; column < from.length && column <= lastWanted; column++) {
            if (!Bytes.startsWith(bytes, at, end, literals[column])) {
                throw new UnreadableException("log.records.notTemplate", columns.get(column));
            }
            at += literals[column].length;
            set(column, at, valueEnd(column, at, end));
            at = to[column];
        }
        return true;
    }

    private int valueEnd(int column, int start, int end) {
        int after = column + 1;
        // If nothing separates two variables, the first gets all the text. Only a path can be told apart, by its slash.
        while (after < from.length && literals[after].length == 0) {
            after++;
        }
        int stop = literals[after].length == 0 ? end : find(literals[after], start, end, spaces[column]);
        boolean pathFollows = after > column + 1 && columns.get(column + 1).endsWith("uri");
        return pathFollows ? Bytes.find(bytes, start, stop, '/') : stop;
    }

    private int find(byte[] literal, int start, int end, int ownSpaces) {
        int toPass = literal[0] == ' ' ? ownSpaces : 0;
        for (int at = start; at < end; at++) {
            at = literal[0] == '"' ? Bytes.findQuote(bytes, at, end) : Bytes.find(bytes, at, end, literal[0] & 0xff);
            // Lists of addresses or upstream times have a space after each comma.
            boolean inList = literal[0] == ' ' && at > start && bytes[at - 1] == ',';
            if (at < end && toPass-- <= 0 && !inList && Bytes.startsWith(bytes, at, end, literal)) {
                return at;
            }
        }
        return end;
    }
}
