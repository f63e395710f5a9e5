package dev.ratelab.log.format;

import dev.ratelab.log.records.JsonFields;
import dev.ratelab.model.field.Settings;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogOptions;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Watches a JSON log for useful fields that its first objects do not have. If one appears, the log has to be read again
 * with that field as a column. Any thread may call it.
 */
public final class LateFields implements JsonFields.Watcher {

    private final List<String> columns;
    private final Set<String> awaited;
    private final Set<String> found = new ConcurrentSkipListSet<>();

    /** The fields that the user named in {@code columns}, and that no object has had so far. */
    private final Set<String> missing = new ConcurrentSkipListSet<>();

    LateFields(LogFormat format, List<String> sampled, List<String> foundEarlier, Settings options) {
        List<String> known =
                Stream.concat(sampled.stream(), foundEarlier.stream()).toList();
        Predicate<String> absent = Predicate.not(new ColumnNames(known)::has);
        List<String> keyFields = options.find(LogOptions.KEY)
                .map(String::strip)
                .map(key -> key.equals("ip") || ColumnLayout.KEYS.contains(key)
                        ? fields(format, role -> role.word().equals(key))
                        : List.of(key))
                .filter(names -> names.stream().allMatch(absent))
                .orElse(List.of());
        List<String> named = LogOptions.columns(options).stream()
                .map(LogColumn::name)
                .filter(absent)
                .toList();
        // The user and the forwarded addresses are read only if they are the key.
        List<String> usual = fields(format, role -> role != Role.USER && role != Role.FORWARDED);
        columns = Stream.of(known, keyFields, named)
                .flatMap(List::stream)
                .distinct()
                .toList();
        awaited = Stream.of(usual, keyFields, named)
                .flatMap(List::stream)
                .filter(absent)
                .map(ColumnNames::fold)
                .collect(Collectors.toSet());
        missing.addAll(named);
    }

    private static List<String> fields(LogFormat format, Predicate<Role> roles) {
        return format.candidates().stream()
                .filter(column -> roles.test(column.role()))
                .map(LogColumn::name)
                .toList();
    }

    /** The known fields, and those that the user named, in case they come later. */
    List<String> columns() {
        return columns;
    }

    @Override
    public boolean watches(String path) {
        String folded = ColumnNames.fold(path);
        return awaited.stream().anyMatch(name -> name.startsWith(folded));
    }

    @Override
    public void saw(String path, boolean hasValue) {
        if (hasValue) {
            missing.remove(path);
            if (awaited.contains(ColumnNames.fold(path)) && !columns.contains(path)) {
                found.add(path);
            }
        }
    }

    public List<String> found() {
        return List.copyOf(found);
    }

    /** Refuses a field that the user named and that no object has had. */
    public void checkNoneMissing() {
        if (!missing.isEmpty()) {
            List<String> present =
                    columns.stream().filter(column -> !missing.contains(column)).toList();
            throw new ColumnNames(present).unknown(missing.iterator().next()).at(LogOptions.COLUMNS.name());
        }
    }
}
