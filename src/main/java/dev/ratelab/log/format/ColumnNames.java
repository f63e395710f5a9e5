package dev.ratelab.log.format;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Finds columns by name, whatever their letter case, spaces and punctuation: "Offset (ms)" is offset_ms. */
public final class ColumnNames {
    private static final int MOST_LISTED = 40;

    private final List<String> names;
    private final List<String> folded;

    ColumnNames(List<String> names) {
        this.names = names;
        folded = names.stream().map(ColumnNames::fold).toList();
    }

    static String fold(String name) {
        StringBuilder letters = new StringBuilder();
        name.chars().filter(Character::isLetterOrDigit).forEach(c -> letters.append(Character.toLowerCase((char) c)));
        return letters.isEmpty() ? name : letters.toString();
    }

    /** The column's number, or {@link Records#NO_COLUMN}. */
    public int find(String name) {
        int exact = names.indexOf(name);
        return exact >= 0 ? exact : folded.indexOf(fold(name));
    }

    boolean has(String name) {
        return find(name) >= 0;
    }

    boolean hasAny(String... wanted) {
        return Arrays.stream(wanted).anyMatch(this::has);
    }

    int require(String name) {
        if (!has(name)) {
            throw unknown(name);
        }
        return find(name);
    }

    InputException unknown(String name) {
        return Words.unknown(Message.of("log.format.column"), name, listed());
    }

    /** As many of the names as fit in a message. */
    public List<String> listed() {
        Stream<String> first = names.stream().filter(name -> !name.isEmpty()).limit(MOST_LISTED);
        return first.map(name -> Words.printable(name.substring(0, Math.min(name.length(), 40))))
                .toList();
    }
}
