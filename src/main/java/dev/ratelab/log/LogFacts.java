package dev.ratelab.log;

import dev.ratelab.model.Durations;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogColumn;
import dev.ratelab.traffic.replay.LogRows;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * What a log holds, after the source's filters. The preview shows it and {@code ratelab inspect} prints it.
 *
 * @param firstNanos when the first request began, unspread: a Unix time if {@code realTimes}, otherwise an offset
 * @param volume requests in each of up to {@link #SLICES} equal slices of the time from first to last
 * @param key the column that names clients; empty if none does
 */
public record LogFacts(
        String format,
        Message formatTitle,
        int requests,
        int clients,
        long skipped,
        boolean realTimes,
        long firstNanos,
        long lastNanos,
        boolean wholeSeconds,
        boolean endTimes,
        List<Integer> volume,
        List<Count> topClients,
        List<Count> topPaths,
        List<Count> statuses,
        String key,
        List<String> keys,
        List<LogColumn> mapping,
        List<Skipped> firstSkipped,
        List<Message> notes) {
    /** How many requests one client, path or status has. */
    public record Count(String name, int requests) {}

    private static final int TOP = 10;
    private static final int SLICES = 120;

    static LogFacts of(Selection selection, Settings options, boolean showsKeys) {
        Parsed parsed = selection.parsed();
        LogRows rows = parsed.rows();
        Layout layout = parsed.layout();
        Log log = selection.paced(options, showsKeys);
        boolean holdsSecrets =
                rows.callers().stream().map(LogRows.Caller::client).anyMatch(log.isSecret());
        LongSummaryStatistics times = IntStream.range(0, log.size())
                .mapToLong(i -> parsed.loggedNanos(log.row(i)))
                .summaryStatistics();
        long grainNanos = parsed.wholeSeconds() ? Durations.SECOND : 1;
        long spanNanos = times.getMax() - times.getMin();
        long sliceNanos = (spanNanos / grainNanos / SLICES + 1) * grainNanos;
        int[] volume = new int[(int) (spanNanos / sliceNanos) + 1];
        for (int i = 0; i < log.size(); i++) {
            volume[(int) ((parsed.loggedNanos(log.row(i)) - times.getMin()) / sliceNanos)]++;
        }
        Object2IntMap<String> clients =
                sums(selection.byCaller(), caller -> rows.callers().get(caller).client());
        return new LogFacts(
                layout.format.id,
                Message.verbatim(layout.format.title),
                log.size(),
                clients.size(),
                parsed.irregularities().skipped,
                rows.realTimes(),
                times.getMin(),
                times.getMax(),
                parsed.wholeSeconds(),
                layout.endTimes && log.hasDurations(),
                Arrays.stream(volume).boxed().toList(),
                top(clients).stream()
                        .map(count -> log.isSecret().test(count.name())
                                ? new Count(Pseudonyms.of(count.name()), count.requests())
                                : count)
                        .toList(),
                top(sums(selection.byCall(), call -> rows.calls().get(call).path())),
                top(sums(
                        selection.byCall(),
                        call -> Integer.toString(rows.calls().get(call).status()))),
                layout.keyName(),
                layout.keys(),
                layout.mapping(),
                parsed.irregularities().firstSkipped.stream()
                        .map(line -> holdsSecrets ? new Skipped(line.place(), line.reason(), "") : line)
                        .toList(),
                log.notes());
    }

    private static Object2IntMap<String> sums(int[] requests, IntFunction<String> name) {
        Object2IntOpenHashMap<String> sums = new Object2IntOpenHashMap<>();
        for (int id = 0; id < requests.length; id++) {
            if (requests[id] > 0) {
                sums.addTo(name.apply(id), requests[id]);
            }
        }
        return sums;
    }

    private static List<Count> top(Object2IntMap<String> sums) {
        TreeSet<Count> top = new TreeSet<>(
                Comparator.comparingInt(Count::requests).reversed().thenComparing(Count::name));
        sums.forEach((name, requests) -> {
            if (top.size() < TOP || requests >= top.last().requests()) {
                top.add(new Count(name, requests));
            }
            if (top.size() > TOP) {
                top.pollLast();
            }
        });
        return List.copyOf(top);
    }

    /** In ISO-8601 UTC. Offsets count from the start that a scenario has by default. */
    public Instant first() {
        return instant(firstNanos);
    }

    public Instant last() {
        return instant(lastNanos);
    }

    private Instant instant(long nanos) {
        return (realTimes ? Instant.EPOCH : Traffic.DEFAULT_START).plusNanos(nanos);
    }

    /** "2026-03-01 10:00:00 to 10:59:59 UTC (60 min)". */
    public Message range() {
        return Message.verbatim(rangeText());
    }

    private String rangeText() {
        String length = " (" + Durations.brief(lastNanos - firstNanos) + ")";
        if (!realTimes) {
            return "offsets " + Durations.millis(firstNanos) + " to " + Durations.millis(lastNanos) + " ms" + length;
        }
        String from = first().truncatedTo(ChronoUnit.SECONDS).toString();
        String to = last().truncatedTo(ChronoUnit.SECONDS).toString();
        return (from + " to " + (to.regionMatches(0, from, 0, 10) ? to.substring(11) : to))
                        .replace('T', ' ')
                        .replace("Z", "")
                + " UTC" + length;
    }

    /** @deprecated Use {@link LogTables#of}. */
    @Deprecated
    public List<Table> tables() {
        return LogTables.of(this);
    }
}
