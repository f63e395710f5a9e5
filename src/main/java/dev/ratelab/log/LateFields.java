package dev.ratelab.log;

import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Watches a JSON log for fields that say something about a request but that its first objects do not have. The log is
 * then read again with them. Any thread may call it.
 */
final class LateFields {
    /** For a look at the head of a file, where every field is collected anyway. */
    static final LateFields NONE = new LateFields(List.of(), List.of(), List.of());

    private final List<String> columns;
    private final Set<String> awaited;
    private final Set<String> found = new ConcurrentSkipListSet<>();

    /** The fields that the user named, and that no object has had yet. */
    private final Set<String> promised;

    private LateFields(List<String> columns, List<String> awaited, List<String> promised) {
        this.columns = columns;
        this.awaited = awaited.stream().map(ColumnNames::fold).collect(Collectors.toSet());
        this.promised = new ConcurrentSkipListSet<>(promised);
    }

    /** Takes the fields that some object is known to have. */
    static LateFields of(Format format, List<String> known, Settings options) {
        Predicate<String> absent = Predicate.not(new ColumnNames(known)::has);
        Function<Predicate<LogColumn.Role>, List<String>> candidates = role -> format.candidates().stream()
                .filter(column -> role.test(column.role()))
                .map(LogColumn::name)
                .toList();
        List<String> keys = options.find(LogOptions.KEY)
                .map(String::strip)
                .map(key -> key.equals("ip") || Layout.KEYS.contains(key)
                        ? candidates.apply(role -> role.word().equals(key))
                        : List.of(key))
                .filter(names -> names.stream().allMatch(absent))
                .orElse(List.of());
        List<String> named = options.find(LogOptions.COLUMNS).orElse(List.of()).stream()
                .map(LogColumn::name)
                .filter(absent)
                .toList();
        // The user and the forwarded addresses are read only as a key.
        List<String> usual = candidates.apply(role -> role != LogColumn.Role.USER && role != LogColumn.Role.FORWARDED);
        return new LateFields(
                Stream.of(known, keys, named).flatMap(List::stream).distinct().toList(),
                Stream.of(usual, keys, named)
                        .flatMap(List::stream)
                        .filter(absent)
                        .toList(),
                named);
    }

    /** The known fields, and those that the user named in case they come later. */
    List<String> columns() {
        return columns;
    }

    /** Whether the field, or one inside it, could be an awaited one. */
    boolean mayMatter(String path) {
        String folded = ColumnNames.fold(path);
        return awaited.stream().anyMatch(name -> name.startsWith(folded));
    }

    /** A field has a value. */
    void saw(String path) {
        promised.remove(path);
        if (awaited.contains(ColumnNames.fold(path)) && !columns.contains(path)) {
            found.add(path);
        }
    }

    List<String> found() {
        return List.copyOf(found);
    }

    /** Refuses a field that the user named and that no object has. */
    void checkPromised() {
        promised.stream().findFirst().ifPresent(name -> {
            List<String> real = columns.stream()
                    .filter(column -> !promised.contains(column))
                    .toList();
            throw Words.unknown("column", name, new ColumnNames(real).listed()).at("columns");
        });
    }
}
