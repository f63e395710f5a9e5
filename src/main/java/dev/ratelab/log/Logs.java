package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Param;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogOptions;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleConsumer;

/**
 * Reads the logs that sources name, and remembers them so that an edit does not parse them again. A log stays as it
 * was first read until {@link #refresh}, or one that a server is still writing would be parsed on every edit.
 */
public final class Logs implements Log.Reader {
    private record Key(List<String> files, List<String> options) {
        static Key of(Source source, List<Param<?>> params) {
            return new Key(
                    source.logs().stream().distinct().toList(),
                    params.stream().map(source.settings()::text).toList());
        }

        List<String> versions() {
            return files.stream().map(LogFiles::version).toList();
        }
    }

    /** A parsed log, and its latest selections by their filters. */
    private record Entry(List<String> versions, Parsed parsed, Map<Key, Selection> selections) {}

    private static final int MOST_SELECTIONS = 4;

    private final Map<Key, SoftReference<Entry>> entries = new ConcurrentHashMap<>();

    private volatile boolean showsKeys;

    /** Whether logs that are read from now on show their clients' keys, and not pseudonyms. */
    public void showKeys(boolean shown) {
        showsKeys = shown;
    }

    public boolean showsKeys() {
        return showsKeys;
    }

    @Override
    public Log read(Source source) {
        return with(Progress.NONE).read(source);
    }

    /** A reader that shares what this one remembers, and that reports the requests it parses and can be cancelled. */
    public Log.Reader with(Progress progress) {
        return source -> select(source, progress, share -> {}).paced(source.settings(), showsKeys);
    }

    /** What the source's log holds. While it is parsed, the consumer is told what share of its bytes has been read. */
    public LogFacts inspect(Source source, Progress progress, DoubleConsumer share) {
        Selection selection = select(source, progress, share);
        if (selection.size() == 0) {
            throw Log.nonePasses(selection.parsed().rows()).at(source.name());
        }
        return LogFacts.of(selection, source.settings(), showsKeys);
    }

    /** Forgets the logs whose files have changed. */
    public void refresh() {
        entries.entrySet().removeIf(each -> {
            Entry entry = each.getValue().get();
            return entry == null || !entry.versions().equals(each.getKey().versions());
        });
    }

    private synchronized Selection select(Source source, Progress progress, DoubleConsumer share) {
        Key key = Key.of(source, LogOptions.READING);
        Entry entry =
                Optional.ofNullable(entries.get(key)).map(SoftReference::get).orElse(null);
        if (entry == null) {
            entry = new Entry(key.versions(), parse(key.files(), source.settings(), progress, share), new HashMap<>());
            entries.put(key, new SoftReference<>(entry));
        }
        Parsed parsed = entry.parsed();
        Key filters = Key.of(source, LogOptions.FILTERS);
        if (entry.selections().size() == MOST_SELECTIONS && !entry.selections().containsKey(filters)) {
            entry.selections().clear();
        }
        return entry.selections()
                .computeIfAbsent(
                        filters,
                        unused -> InputException.within(source.name(), () -> Selection.of(parsed, source.settings())));
    }

    private static Parsed parse(List<String> files, Settings options, Progress progress, DoubleConsumer share) {
        try {
            return LogParser.parse(files, options, progress, share);
        } catch (OutOfMemoryError e) {
            // The parser is unreachable by now, so there is room to say so.
            throw new InputException(
                            "outgrows the " + Numbers.bytes(Runtime.getRuntime().maxMemory())
                                    + " heap; read fewer files or lines, or give Java more with JAVA_TOOL_OPTIONS=-Xmx8g")
                    .at(LogFiles.title(files.get(0)));
        }
    }
}
