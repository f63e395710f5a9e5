package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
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
 * Reads the logs that sources name, and remembers them so that an edit does not parse them again. A log stays as it was
 * first read until {@link #refresh} is called. Otherwise a log that a server is still writing would be parsed on every edit.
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

    /** A parsed log, and the results of its latest filters. */
    private record Entry(List<String> versions, ParsedLog parsed, Map<Key, FilteredLog> filtered) {}

    private static final int MOST_FILTERED = 4;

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
        return source -> filtered(source, progress, share -> {}).replayed(source.settings(), showsKeys);
    }

    /** What the source's log holds. While it is parsed, the consumer is told what share of its bytes has been read. */
    public LogFacts inspect(Source source, Progress progress, DoubleConsumer share) {
        FilteredLog log = filtered(source, progress, share);
        if (log.size == 0) {
            throw Log.nonePasses(log.parsed.rows()).at(source.name());
        }
        return LogFacts.of(log, log.replayed(source.settings(), showsKeys));
    }

    /** Forgets the logs whose files have changed. */
    public void refresh() {
        entries.entrySet().removeIf(each -> {
            Entry entry = each.getValue().get();
            return entry == null || !entry.versions().equals(each.getKey().versions());
        });
    }

    private synchronized FilteredLog filtered(Source source, Progress progress, DoubleConsumer share) {
        Key key = Key.of(source, LogOptions.READING);
        Entry entry =
                Optional.ofNullable(entries.get(key)).map(SoftReference::get).orElse(null);
        if (entry == null) {
            entry = new Entry(key.versions(), parse(key.files(), source.settings(), progress, share), new HashMap<>());
            entries.put(key, new SoftReference<>(entry));
        }
        ParsedLog parsed = entry.parsed();
        Key filters = Key.of(source, LogOptions.FILTERS);
        if (entry.filtered().size() == MOST_FILTERED && !entry.filtered().containsKey(filters)) {
            entry.filtered().clear();
        }
        return entry.filtered()
                .computeIfAbsent(
                        filters,
                        unused ->
                                InputException.within(source.name(), () -> new FilteredLog(parsed, source.settings())));
    }

    private static ParsedLog parse(List<String> files, Settings options, Progress progress, DoubleConsumer share) {
        try {
            return new LogParser(files, options, progress, share).parse();
        } catch (OutOfMemoryError e) {
            // The parser can be collected by now, so there is memory for the message.
            throw InputException.of(
                            "log.files.outOfMemory",
                            Numbers.bytes(Runtime.getRuntime().maxMemory()))
                    .at(LogFiles.title(files.get(0)));
        }
    }
}
