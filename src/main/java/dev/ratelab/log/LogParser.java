package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.HeapGuard;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the files of one log into rows. Every line becomes a row, is known to be no request, or is counted as skipped. */
final class LogParser {

    private static final int MOST_SAMPLES = 50_000;

    private final List<String> files;
    private final Settings options;
    private final Progress progress;
    private final DoubleConsumer share;
    private final RowStore store = new RowStore();
    private final Irregularities irregularities = new Irregularities();

    /** For each file, the JSON fields that its first objects lack. */
    private final Map<String, List<String>> lateFields;

    private boolean foundLateFields;
    private final long totalBytes;
    private @Nullable Layout layout;
    private long readBytes;
    private int reported;

    /** Reads the log, and reads it again if that shows fields which it began without. */
    static Parsed parse(List<String> files, Settings options, Progress progress, DoubleConsumer share) {
        Map<String, List<String>> lateFields = new HashMap<>();
        LogParser parser;
        do {
            parser = new LogParser(files, options, progress, share, lateFields);
            parser.readFiles();
        } while (parser.foundLateFields);
        return parser.finish();
    }

    private LogParser(
            List<String> files,
            Settings options,
            Progress progress,
            DoubleConsumer share,
            Map<String, List<String>> lateFields) {
        this.lateFields = lateFields;
        this.files = files;
        this.options = options;
        this.progress = progress;
        this.share = share;
        totalBytes = files.stream().mapToLong(LogFiles::size).sum();
    }

    private void readFiles() {
        for (String file : files) {
            try (InputStream in = watched(LogFiles.open(file))) {
                read(file, Head.of(in, options.find(LogOptions.ENCODING)));
                store.endFile();
                reportRows();
            } catch (IOException e) {
                throw LogFiles.problem(file, e);
            } catch (InputException e) {
                throw e.at(LogFiles.title(file));
            }
        }
    }

    private Parsed finish() {
        String title = files.size() == 1 ? LogFiles.title(files.get(0)) : "the log";
        if (layout == null || store.size() == 0) {
            throw new InputException(
                            layout == null
                                    ? "the file is empty"
                                    : irregularities.notes().stream()
                                            .findFirst()
                                            .map(note -> "holds no requests: " + note)
                                            .orElse("holds no requests; it is empty but for its header"))
                    .at(title);
        }
        if (options.has(LogOptions.KEY) && irregularities.keyless == store.size()) {
            throw new InputException("no request has a value for " + Words.quote(options.get(LogOptions.KEY))
                            + "; the columns are: " + String.join(", ", layout.names.listed()))
                    .at("key")
                    .at(title);
        }
        long grainNanos = irregularities.sawSeconds ? Durations.SECOND : Durations.MINUTE;
        return new Parsed(
                store.finish(layout.realTimes(), layout.endTimes, grainNanos),
                layout,
                new Log.CoarseTimes(store.spreadRows, grainNanos),
                irregularities);
    }

    private void reportRows() {
        progress.advanced((long) store.size() - reported);
        reported = store.size();
    }

    /** Reports as bytes arrive, so that even a file of blank lines can be cancelled. */
    private InputStream watched(InputStream file) {
        return new FilterInputStream(file) {
            @Override
            public int read(byte[] bytes, int from, int length) throws IOException {
                HeapGuard.checkRoom();
                reportRows();
                int count = in.read(bytes, from, length);
                readBytes += Math.max(0, count);
                if (totalBytes > 0) {
                    share.accept(Math.min(1, (double) readBytes / (double) totalBytes));
                }
                return count;
            }
        };
    }

    private void read(String file, Head head) throws IOException {
        if (head.isEmpty()) {
            return;
        }
        Dialect dialect = Dialect.of(head, options, lateFields.getOrDefault(file, List.of()));
        irregularities.file = files.size() > 1 ? Source.fileName(file) : "";
        Records records = dialect.opener().open(head.whole());
        Supplier<RowReader> binder = () -> checked(new RowReader(
                records, dialect, options, store, irregularities, columns -> samples(head, dialect, columns)));
        int rowsBefore = store.size();
        long skippedBefore = irregularities.skipped;
        Optional<String> firstProblem = readRows(records, binder);
        long bad = irregularities.skipped - skippedBefore;
        long good = (long) store.size() - rowsBefore;
        if (!dialect.late().found().isEmpty()) {
            planRereading(file, dialect.late().found());
            return;
        }
        dialect.late().checkPromised();
        if (bad > good) {
            throw new InputException("cannot read " + Numbers.grouped(bad) + " of " + Words.count(bad + good, "line")
                    + " as " + dialect.format().title + "; " + firstProblem.orElseThrow() + ". Expected: "
                    + Format.KNOWN);
        }
    }

    private void planRereading(String file, List<String> found) {
        if (!files.stream().allMatch(LogFiles::canReopen)) {
            throw new InputException(
                    "has the field " + Words.quote(found.get(0))
                            + " only after its first objects, and a pipe cannot be read again; give the log as a file, or name the field with --columns");
        }
        lateFields.merge(
                file,
                found,
                (earlier, later) ->
                        Stream.concat(earlier.stream(), later.stream()).toList());
        foundLateFields = true;
    }

    /** Returns what was wrong with the first line that could not be read. */
    private Optional<String> readRows(Records records, Supplier<RowReader> binder) throws IOException {
        List<String> columns = records.columns;
        RowReader reader = binder.get();
        Optional<String> firstProblem = Optional.empty();
        while (true) {
            try {
                if (!records.next()) {
                    collect(reader);
                    return firstProblem;
                }
                if (!columns.equals(records.columns)) {
                    collect(reader);
                    reader = binder.get();
                }
                columns = records.columns;
                reader.read();
            } catch (Unreadable line) {
                int column = reader.reading;
                irregularities.skip(records, () -> reason(line, records, column));
                if (firstProblem.isEmpty()) {
                    firstProblem = Optional.of(new Skipped(
                                    records.place(), reason(line, records, column), Words.printable(records.excerpt()))
                            .describe());
                }
                reader.reading = Records.NO_COLUMN;
            } catch (InputException e) {
                throw records.locate(e);
            }
        }
    }

    private void collect(RowReader reader) {
        irregularities.keyless += reader.senders.keyless;
        irregularities.sawSeconds |= reader.times.sawSeconds;
    }

    private static String reason(Unreadable line, Records records, int column) {
        return column < 0
                ? line.reason
                : "has " + Words.printable(records.columns.get(column)) + " "
                        + Pseudonyms.quoteStray(records.text(column)) + ", which " + line.reason;
    }

    private RowReader checked(RowReader reader) {
        Layout own = reader.layout;
        if (layout == null) {
            layout = own;
        } else if (layout.realTimes() != own.realTimes() || layout.endTimes != own.endTimes) {
            throw new InputException("does not keep time as the files before it do (" + own.format.title + " after "
                    + layout.format.title + "); give it a source of its own");
        }
        return reader;
    }

    /** The values that the head's records have in these columns. */
    private static Stream<String> samples(Head head, Dialect dialect, int[] columns) {
        List<String> values = new ArrayList<>();
        try {
            Records records = dialect.opener().open(head.stream());
            BitSet wanted = new BitSet();
            Arrays.stream(columns).filter(column -> column >= 0).forEach(wanted::set);
            records.want(wanted);
            for (int count = 0; count < MOST_SAMPLES && records.nextReadable(); count++) {
                wanted.stream()
                        .filter(column -> column < records.from.length && records.has(column))
                        .forEach(column -> values.add(records.text(column)));
            }
        } catch (IOException | InputException e) {
            // The reading of the file itself will come to this, and report it.

        }
        return values.stream();
    }
}
