package dev.ratelab.traffic;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Pseudonyms;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Predicate;

/** Gives each client name a dense id. A numbered group, "users-1" to "users-1000000", is held as a range. */
public final class ClientNames {
    private record Range(String name, int first, int count, boolean numbered) {}

    private final Map<String, Range> groups = new HashMap<>();
    private final Map<String, Range> singles = new HashMap<>();
    private final List<Range> ranges = new ArrayList<>();
    private int count;

    /** The clients that are shown by their pseudonyms. */
    private final BitSet secret = new BitSet();

    /** The first id of a group. Groups come before single names, and the largest of one name first. */
    int group(String name, int size) {
        return groups.computeIfAbsent(name, unused -> add(name, size, true)).first();
    }

    int single(String name) {
        return find(name)
                .orElseGet(() -> singles.computeIfAbsent(name, unused -> add(name, 1, false))
                        .first());
    }

    /** The id of a log's client. */
    public int logged(String name, Predicate<String> isSecret) {
        int client = single(name);
        if (isSecret.test(name)) {
            secret.set(client);
        }
        return client;
    }

    /** Finds a client by its own name or by its pseudonym, whichever of the two the traffic holds. */
    OptionalInt lookUp(String name) {
        OptionalInt found = find(name);
        if (found.isPresent()) {
            return found;
        }
        return Pseudonyms.isOne(name)
                ? secret.stream()
                        .filter(client -> shownName(client).equals(name))
                        .findFirst()
                : find(Pseudonyms.of(name));
    }

    String shownName(int client) {
        return secret.get(client) ? Pseudonyms.of(name(client)) : name(client);
    }

    private OptionalInt find(String name) {
        int dash = name.lastIndexOf('-');
        Range group = dash < 0 || groups.isEmpty() ? null : groups.get(name.substring(0, dash));
        if (group != null && name.substring(dash + 1).matches("[1-9]\\d{0,8}")) {
            int number = Integer.parseInt(name.substring(dash + 1));
            if (number <= group.count()) {
                return OptionalInt.of(group.first() + number - 1);
            }
        }
        Range single = singles.get(name);
        return single == null ? OptionalInt.empty() : OptionalInt.of(single.first());
    }

    private Range add(String name, int size, boolean numbered) {
        if (size > InputLimits.KEYS - count) {
            throw new InputException(
                    "the traffic has more clients than the limit of " + Numbers.grouped(InputLimits.KEYS) + " keys");
        }
        Range range = new Range(name, count, size, numbered);
        ranges.add(range);
        count += size;
        return range;
    }

    int count() {
        return count;
    }

    String name(int client) {
        int found = Collections.binarySearch(
                ranges, new Range("", client, 0, false), Comparator.comparingInt(Range::first));
        Range range = ranges.get(found >= 0 ? found : -found - 2);
        return range.numbered() ? range.name() + "-" + (client - range.first() + 1) : range.name();
    }
}
