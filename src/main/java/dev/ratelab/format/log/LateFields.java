package dev.ratelab.format.log;

import dev.ratelab.model.Words;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;

/**
 * Watches a JSON log for fields that say something about a request but that its first objects do not have. The log is
 * then read again with them. Any thread may call it.
 */
final class LateFields {
    /** For a look at the head of a file, where every field is collected anyway. */
    static final LateFields NONE = new LateFields(List.of(), List.of(), List.of());

    private final Set<String> awaited;
    private final Set<String> found = new ConcurrentSkipListSet<>();

    /** The fields that the user named, that the first objects lack, and that have not come since. */
    private final Set<String> promised;

    LateFields(List<String> meaningful, List<String> columns, List<String> promised) {
        this.promised = new ConcurrentSkipListSet<>(promised);
        ColumnNames known = new ColumnNames(columns);
        awaited = meaningful.stream()
                .filter(name -> !known.has(name))
                .map(ColumnNames::fold)
                .collect(Collectors.toSet());
    }

    /** Whether the field, or one inside it, could be an awaited one. */
    boolean mayMatter(String path) {
        String folded = ColumnNames.fold(path);
        return awaited.stream().anyMatch(name -> name.startsWith(folded));
    }

    /** A field has a value. */
    void saw(String path) {
        promised.remove(path);
        if (awaited.contains(ColumnNames.fold(path))) {
            found.add(path);
        }
    }

    List<String> found() {
        return List.copyOf(found);
    }

    /** Refuses a field that the user named and that no object has. */
    void checkPromised(List<String> columns) {
        promised.stream().findFirst().ifPresent(name -> {
            throw Words.unknown(
                            "column",
                            name,
                            new ColumnNames(columns.stream()
                                            .filter(column -> !promised.contains(column))
                                            .toList())
                                    .listed())
                    .at("columns");
        });
    }
}
