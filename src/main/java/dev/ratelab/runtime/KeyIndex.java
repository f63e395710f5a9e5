package dev.ratelab.runtime;

import dev.ratelab.model.Address;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Origin;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.RequestFilter;
import dev.ratelab.policy.Rule;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Map;
import java.util.function.LongToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A rule worked out against some traffic, so that matching and keying a request are array lookups. Immutable. */
public class KeyIndex {
    /** The key of a request that the rule does not meet. */
    public static final long OUTSIDE = -1;

    private final boolean byClient;
    private final int callerKeys;
    private final int callKeys;

    /** Each caller's and each call's part of the key, or -1 where the rule does not match. Null where all are alike. */
    private final int @Nullable [] callerPart;

    private final int @Nullable [] callPart;

    private final @Nullable ExceptionIndex exceptions;

    KeyIndex(Rule rule, CallerDirectory directory, BitSet allowed) {
        RequestFilter filter = new RequestFilter(rule.match());
        byClient = rule.keyedBy(Rule.Key.CLIENT);
        boolean byAddress = rule.keyedBy(Rule.Key.IP);
        if (byAddress || !allowed.isEmpty() || filter.looksAtCallers()) {
            int prefix = rule.settings().get(Rule.IPV6_PREFIX).intValue();
            Object2IntMap<Object> ids = new Object2IntOpenHashMap<>();
            // Ten million addresses would not fit the heap as objects.
            Long2IntMap v4Ids = new Long2IntOpenHashMap();
            LongToIntFunction nextId = unused -> ids.size() + v4Ids.size();
            callerPart = IntStream.range(0, directory.callers())
                    .map(caller -> {
                        if (allowed.get(caller) || !filter.fits(directory, caller)) {
                            return -1;
                        }
                        int client = byClient ? directory.client(caller) : 0;
                        if (!byAddress) {
                            return client;
                        }
                        Origin origin = grouped(directory.origin(caller), prefix);
                        if (origin instanceof Address address && address.isV4()) {
                            return v4Ids.computeIfAbsent((long) client << 32 ^ address.low(), nextId);
                        }
                        Object key = byClient ? Map.entry(client, origin) : origin;
                        ids.putIfAbsent(key, nextId.applyAsInt(0));
                        return ids.getInt(key);
                    })
                    .toArray();
            callerKeys = Arrays.stream(callerPart).max().orElse(0) + 1;
        } else {
            callerPart = null;
            callerKeys = byClient ? directory.clients() : 1;
        }
        boolean byCall = rule.keyedBy(Rule.Key.PATH) || rule.keyedBy(Rule.Key.METHOD);
        Object2IntMap<Object> paths = new Object2IntOpenHashMap<>();
        callPart = byCall || filter.looksAtCalls()
                ? directory.calls().stream()
                        .mapToInt(call -> !filter.fits(call) ? -1 : byCall ? idOf(callKey(rule, call), paths) : 0)
                        .toArray()
                : null;
        callKeys = Math.max(1, paths.size());
        exceptions = rule.exceptions().isEmpty() ? null : new ExceptionIndex(rule.exceptions(), directory);
    }

    /** For attempts that bring their own keys. */
    KeyIndex(int keys) {
        byClient = false;
        callerKeys = keys;
        callKeys = 1;
        callerPart = null;
        callPart = null;
        exceptions = null;
    }

    public static String callKey(Rule rule, Operation call) {
        return (rule.keyedBy(Rule.Key.METHOD) ? call.method() + " " : "")
                + (rule.keyedBy(Rule.Key.PATH)
                        ? Match.compared(call.path(), rule.match().get(Match.LOOSE_PATH))
                        : "");
    }

    private static int idOf(Object value, Object2IntMap<Object> ids) {
        ids.putIfAbsent(value, ids.size());
        return ids.getInt(value);
    }

    private static Origin grouped(Origin origin, int ipv6Prefix) {
        return origin instanceof Address address && !address.isV4() ? address.prefix(ipv6Prefix) : origin;
    }

    /** The attempt's key, the same on every node, below {@link #keys}; or {@link #OUTSIDE}. */
    public long key(Attempt attempt) {
        int who = callerPart != null ? callerPart[attempt.caller] : byClient ? attempt.client : 0;
        int what = callPart != null ? callPart[attempt.call] : 0;
        return (who | what) < 0 || (exceptions != null && exceptions.exempt(attempt))
                ? OUTSIDE
                : (long) who * callKeys + what;
    }

    public long keys() {
        return (long) Math.max(1, callerKeys) * callKeys;
    }

    /** Whether more keys than {@link #keys} can turn up. */
    boolean grows() {
        return false;
    }

    /** Whether every request matches, under its client's id or under 0. */
    public boolean simple() {
        return callerPart == null && callPart == null && exceptions == null;
    }

    /** The key in words: "client alice, path /login". */
    public static String describe(Rule rule, CallerDirectory directory, Attempt attempt) {
        int prefix = rule.settings().get(Rule.IPV6_PREFIX).intValue();
        return rule.global()
                ? "everyone"
                : rule.settings().get(Rule.KEY).stream()
                        .distinct()
                        .filter(key -> key != Rule.Key.GLOBAL)
                        .map(key -> {
                            if (key == Rule.Key.METHOD) {
                                return directory.calls().get(attempt.call).method();
                            }
                            if (key != Rule.Key.IP) {
                                return key == Rule.Key.CLIENT
                                        ? directory.clientName(attempt.client)
                                        : directory.calls().get(attempt.call).path();
                            }
                            Origin origin = directory.origin(attempt.caller);
                            return origin instanceof Address address && !address.isV4()
                                    ? new AddressRange(address.prefix(prefix), prefix).toString()
                                    : origin.toString();
                        })
                        .collect(Collectors.joining(" · "));
    }
}
