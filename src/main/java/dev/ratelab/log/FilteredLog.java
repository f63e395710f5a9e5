package dev.ratelab.log;

import dev.ratelab.log.format.ColumnLayout;
import dev.ratelab.log.records.Bytes;
import dev.ratelab.log.values.BadValueException;
import dev.ratelab.log.values.TimeParser;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Address;
import dev.ratelab.policy.Glob;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogColumn.Role;
import dev.ratelab.traffic.replay.LogKey;
import dev.ratelab.traffic.replay.LogOptions;
import dev.ratelab.traffic.replay.LogRows;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a log that pass a source's filters. */
final class FilteredLog {
    final ParsedLog parsed;
    final int size;

    /** How many of the rows each caller has. */
    final int[] byCaller;

    /** How many of the rows each operation has. */
    final int[] byOperation;

    /** Null if there are no filters. */
    private final int @Nullable [] kept;

    private final List<Message> notes;

    FilteredLog(ParsedLog parsed, Settings options) {
        this.parsed = parsed;
        LogRows rows = parsed.rows();
        kept = LogOptions.FILTERS.stream().anyMatch(options::has) ? filter(parsed, options) : null;
        size = kept == null ? rows.size() : kept.length;
        byCaller = new int[rows.callers().size()];
        byOperation = new int[rows.operations().size()];
        for (int i = 0; i < size; i++) {
            int row = kept == null ? i : kept[i];
            byCaller[rows.caller()[row]]++;
            byOperation[rows.operation()[row]]++;
        }
        notes = LogNotes.about(this);
    }

    private static int[] filter(ParsedLog parsed, Settings options) {
        LogRows rows = parsed.rows();
        Predicate<String> path = matcher(options.find(LogOptions.PATHS).orElse(List.of()));
        Predicate<String> status = matcher(options.find(LogOptions.STATUSES).orElse(List.of()).stream()
                .map(pattern -> pattern.replace('x', '*'))
                .toList());
        BitSet operations = new BitSet();
        for (int i = 0; i < rows.operations().size(); i++) {
            Operation operation = rows.operations().get(i);
            operations.set(i, path.test(operation.path()) && status.test(Integer.toString(operation.status())));
        }
        long sinceNanos = timeNanos(rows, options, LogOptions.SINCE).orElse(Long.MIN_VALUE);
        long beforeNanos = timeNanos(rows, options, LogOptions.BEFORE).orElse(Long.MAX_VALUE);
        return IntStream.range(0, rows.size())
                .filter(row -> rows.timeNanos()[row] >= sinceNanos
                        && rows.timeNanos()[row] < beforeNanos
                        && operations.get(rows.operation()[row]))
                .toArray();
    }

    /** A value must match one of the plain patterns, if there are any, and none of the patterns that begin with "!". */
    private static Predicate<String> matcher(List<String> patterns) {
        List<Glob> keep = new ArrayList<>();
        List<Glob> drop = new ArrayList<>();
        patterns.forEach(
                pattern -> (pattern.startsWith("!") ? drop : keep).add(new Glob(pattern.replaceFirst("^!", ""))));
        return value -> (keep.isEmpty() || keep.stream().anyMatch(glob -> glob.matches(value)))
                && drop.stream().noneMatch(glob -> glob.matches(value));
    }

    private static Optional<Long> timeNanos(LogRows rows, Settings options, Param<String> option) {
        return options.find(option).map(text -> {
            if (!LogOptions.isDate(text)) {
                return (rows.realTimes() ? rows.timeNanos()[0] : 0) + Durations.parse(text);
            }
            if (!rows.realTimes()) {
                throw InputException.of("traffic.replay.dateForOffsets").at(option.name());
            }
            byte[] bytes = Bytes.utf8(text);
            try {
                return new TimeParser(options, Stream::empty).parse(bytes, 0, bytes.length);
            } catch (BadValueException e) {
                // The option's spelling has been checked, but its zone can still move it out of range.
                throw InputException.of("traffic.replay.outsideYears", Words.quote(text))
                        .at(option.name());
            }
        });
    }

    /** The time of the row that has this place among those that pass. */
    long timeNanos(int index) {
        return parsed.rows().timeNanos()[kept == null ? index : kept[index]];
    }

    /** The log as a source with these options replays it. */
    Log replayed(Settings options, boolean showsKeys) {
        Optional<Message> strayDate = LogNotes.strayDate(this);
        List<Message> allNotes = new ArrayList<>(notes);
        strayDate.ifPresent(allNotes::add);
        LogOptions.WholeSeconds wholeSeconds = LogOptions.WholeSeconds.SPREAD;
        if (parsed.wholeSeconds()) {
            wholeSeconds = options.get(LogOptions.WHOLE_SECONDS);
            allNotes.add(LogNotes.coarseTimes(wholeSeconds, parsed.reading().sawSeconds));
        }
        Predicate<String> isSecret = showsKeys ? name -> false : secrets(options);
        return new Log(
                        parsed.rows(),
                        kept,
                        parsed.coarse(),
                        wholeSeconds,
                        options.get(LogOptions.SCALE),
                        isSecret,
                        strayDate,
                        List.copyOf(allNotes))
                .inTimeOrder();
    }

    /** A key that the user chose is a secret. A name in a column called "client" is a secret only if it looks like one. */
    private Predicate<String> secrets(Settings options) {
        ColumnLayout layout = parsed.layout();
        boolean keyedByThread = layout.format.isClientSide() && layout.key == layout.of(Role.USER);
        if (layout.key < 0 || layout.keyIsForwarded || keyedByThread) {
            return name -> false;
        }
        return LogKey.of(options).kind() == LogKey.Kind.CHOSEN
                ? name ->
                        !Address.looksLikeAddress(name) && !name.equals(LogRows.NOBODY) && !Pseudonyms.isPseudonym(name)
                : Pseudonyms::looksLikeKey;
    }
}
