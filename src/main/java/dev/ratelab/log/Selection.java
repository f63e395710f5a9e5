package dev.ratelab.log;

import dev.ratelab.model.Address;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Param;
import dev.ratelab.model.Pseudonyms;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a log that pass a source's filters, and how many of them each caller and call has.
 *
 * @param kept null if all pass
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares or copies them.
record Selection(Parsed parsed, int @Nullable [] kept, int size, int[] byCaller, int[] byCall, List<String> notes) {
    private static final double NEARLY_ALL = 0.9;
    private static final int FEWEST_TO_JUDGE = 10;

    static Selection of(Parsed parsed, Settings options) {
        LogRows rows = parsed.rows();
        int[] kept = LogOptions.FILTERS.stream().anyMatch(options::has) ? filter(parsed, options) : null;
        int size = kept == null ? rows.size() : kept.length;

        int[] byCaller = new int[rows.callers().size()];
        int[] byCall = new int[rows.calls().size()];
        for (int i = 0; i < size; i++) {
            int row = kept == null ? i : kept[i];
            byCaller[rows.caller()[row]]++;
            byCall[rows.call()[row]]++;
        }
        Selection selection = new Selection(parsed, kept, size, byCaller, byCall, List.of());
        return new Selection(parsed, kept, size, byCaller, byCall, selection.findings());
    }

    private static int[] filter(Parsed parsed, Settings options) {
        LogRows rows = parsed.rows();
        Predicate<String> path = test(options.find(LogOptions.PATHS).orElse(List.of()));
        Predicate<String> status = test(options.find(LogOptions.STATUSES).orElse(List.of()).stream()
                .map(pattern -> pattern.replace('x', '*'))
                .toList());
        BitSet calls = new BitSet();
        for (int i = 0; i < rows.calls().size(); i++) {
            Operation call = rows.calls().get(i);
            calls.set(i, path.test(call.path()) && status.test(Integer.toString(call.status())));
        }
        long since = moment(parsed, options, LogOptions.SINCE).orElse(Long.MIN_VALUE);
        long before = moment(parsed, options, LogOptions.BEFORE).orElse(Long.MAX_VALUE);
        BitSet kept = new BitSet(rows.size());
        for (int row = 0; row < rows.size(); row++) {
            long nanos = rows.timeNanos()[row];
            if (nanos >= since && nanos < before && calls.get(rows.call()[row])) {
                kept.set(row);
            }
        }
        int[] numbers = new int[kept.cardinality()];
        for (int i = 0, row = -1; i < numbers.length; i++) {
            row = kept.nextSetBit(row + 1);
            numbers[i] = row;
        }
        return numbers;
    }

    /** A value must fit one of the plain patterns, if there are any, and none of those after a "!". */
    private static Predicate<String> test(List<String> patterns) {
        List<Glob> keep = new ArrayList<>();
        List<Glob> drop = new ArrayList<>();
        patterns.forEach(
                pattern -> (pattern.startsWith("!") ? drop : keep).add(new Glob(pattern.replaceFirst("^!", ""))));
        return value -> (keep.isEmpty() || fitsAny(keep, value)) && !fitsAny(drop, value);
    }

    private static boolean fitsAny(List<Glob> globs, String value) {
        for (Glob glob : globs) {
            if (glob.matches(value)) {
                return true;
            }
        }
        return false;
    }

    private static Optional<Long> moment(Parsed parsed, Settings options, Param<String> param) {
        boolean realTimes = parsed.rows().realTimes();
        return options.find(param).map(text -> {
            if (!LogOptions.isDate(text)) {
                return (realTimes ? parsed.rows().timeNanos()[0] : 0) + Durations.parse(text);
            }
            if (!realTimes) {
                throw new InputException("the log has offsets and no dates, so give a duration such as 90s")
                        .at(param.name());
            }
            byte[] bytes = Bytes.of(text);
            try {
                return new Times(options, Stream::empty).read(bytes, 0, bytes.length);
            } catch (Unreadable e) {
                throw new InputException(Words.quote(text) + " " + e.reason).at(param.name());
            }
        });
    }

    /** The log as a source with these options replays it. */
    Log paced(Settings options, boolean showsKeys) {
        LogOptions.WholeSeconds wholeSeconds =
                parsed.wholeSeconds() ? options.get(LogOptions.WHOLE_SECONDS) : LogOptions.WholeSeconds.SPREAD;
        Optional<String> strayDate = StrayDates.find(parsed, kept, size);
        List<String> all = new ArrayList<>(notes);
        strayDate.ifPresent(all::add);
        if (parsed.wholeSeconds()) {
            String unit = parsed.coarse().grainNanos() == Durations.SECOND ? "second" : "minute";
            all.add(("times are whole %1$ss, "
                            + switch (wholeSeconds) {
                                case BOTH ->
                                    "so results are a range: from each %1$s's requests spread evenly over it, to all of them at once";
                                case SPREAD ->
                                    "and each %1$s's requests are spread evenly over it, as wholeSeconds asks";
                                case AT_ONCE -> "and each %1$s's requests come at once, as wholeSeconds asks";
                            })
                    .formatted(unit));
        }
        return new Log(
                        parsed.rows(),
                        kept,
                        parsed.coarse(),
                        wholeSeconds,
                        options.get(LogOptions.SCALE),
                        showsKeys ? name -> false : secrets(options),
                        strayDate.map(Message::verbatim),
                        all.stream().map(Message::verbatim).toList())
                .inTimeOrder();
    }

    /** A key that the user chose is a secret. A column called "client" holds one only where it looks like one. */
    private Predicate<String> secrets(Settings options) {
        Layout layout = parsed.layout();
        boolean threads = layout.format.isClientSide() && layout.key == layout.of(Role.USER);
        if (layout.key < 0 || layout.forwarded || threads) {
            return name -> false;
        }
        return LogKey.of(options).kind() == LogKey.Kind.CHOSEN
                ? name -> !Address.looksLikeOne(name) && !name.equals(LogRows.NOBODY) && !Pseudonyms.isOne(name)
                : Pseudonyms::looksLikeKey;
    }

    private List<String> findings() {
        Irregularities irregularities = parsed.irregularities();
        List<String> found = new ArrayList<>(irregularities.notes());
        Layout layout = parsed.layout();
        LogRows rows = parsed.rows();
        layout.missingPath().ifPresent(found::add);
        if (size < rows.size()) {
            found.add("the filters leave out " + Numbers.grouped((long) rows.size() - size) + " of "
                    + Words.count(rows.size(), "request"));
        }
        proxy().ifPresent(found::add);
        long refused = 0;
        for (int call = 0; call < byCall.length; call++) {
            refused += rows.calls().get(call).status() == 429 ? byCall[call] : 0;
        }
        if (refused > 0) {
            found.add("already holds " + Words.count(refused, "request") + " with status 429, so a limiter shaped this"
                    + " traffic and some of it may be retries; the status filter !429 leaves them out");
        }
        if (layout.key < 0 && layout.of(Role.IP) < 0 && layout.realTimes()) {
            found.add("no column names a client, so all requests count as one client's; choose a key to split them");
        } else if (irregularities.keyless > 0 && !layout.keyName().isEmpty()) {
            found.add("no " + layout.keyName() + " is given for " + Words.count(irregularities.keyless, "request")
                    + ", which count "
                    + (layout.of(Role.IP) < 0 || layout.key < 0 ? "as one client's" : "under their address"));
        }
        if (layout.realTimes() && !irregularities.sawSeconds) {
            found.add("no time has seconds; a spreadsheet drops them unless the column's format shows them");
        }

        return List.copyOf(found);
    }

    private Optional<String> proxy() {
        Layout layout = parsed.layout();
        if (size < FEWEST_TO_JUDGE || (layout.of(Role.IP) < 0 && !layout.forwarded)) {
            return Optional.empty();
        }
        // Boyer and Moore's vote finds the only address that can have a majority, without a count for each.
        List<LogRows.Caller> callers = parsed.rows().callers();
        String leader = "";
        long lead = 0;
        for (int caller = 0; caller < byCaller.length; caller++) {
            String address = callers.get(caller).address();
            lead += address.equals(leader) ? byCaller[caller] : -byCaller[caller];
            leader = lead < 0 ? address : leader;
            lead = Math.abs(lead);
        }
        long sent = 0;
        for (int caller = 0; caller < byCaller.length; caller++) {
            sent += callers.get(caller).address().equals(leader) ? byCaller[caller] : 0;
        }
        // Where a row has no address, its client's key stands in for one.
        if (sent < NEARLY_ALL * size || (layout.key >= 0 && !Address.looksLikeOne(leader))) {
            return Optional.empty();
        }
        return Optional.of(Words.printable(leader) + " sends " + Numbers.percent((double) sent / size)
                + " of the requests, so it is probably a proxy or load balancer; "
                + (layout.key >= 0 && layout.key != layout.of(Role.IP)
                        ? "a rule keyed by ip sees one client"
                        : "to see the clients behind it, set the key to forwarded or user"));
    }
}
