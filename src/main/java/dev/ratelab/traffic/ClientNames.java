package dev.ratelab.traffic;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Pseudonyms;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives each client name an id, counting from 0. A numbered group, "users-1" to "users-1000000", is held as ranges. */
final class ClientNames {
    private static final Pattern NUMBER = Pattern.compile("[1-9]\\d{0,8}");
    private static final int NOT_NUMBERED = 0;

    /** Clients with consecutive ids. They are "name-firstNumber" and so on, or one client that has no number. */
    record Range(String name, int firstId, int count, int firstNumber) {}

    /** The ranges of each group, by their first number. */
    private final Map<String, NavigableMap<Integer, Range>> groups = new HashMap<>();

    private final Map<String, Range> singles = new HashMap<>();
    private final List<Range> ranges = new ArrayList<>();
    int count;

    /** The clients that are shown by their pseudonyms. */
    private final BitSet secret = new BitSet();

    /** A group's clients from this number on, as far as their ids are consecutive. Missing ones are added. */
    Range numbered(String name, int number, int most) {
        NavigableMap<Integer, Range> group = groups.computeIfAbsent(name, this::groupOfSingles);
        Range known = rangeHolding(group, number);
        if (known != null) {
            int skipped = number - known.firstNumber();
            return new Range(name, known.firstId() + skipped, Math.min(most, known.count() - skipped), number);
        }
        Integer nextKnown = group.higherKey(number);
        Range added = add(name, nextKnown == null ? most : Math.min(most, nextKnown - number), number);
        group.put(number, added);
        return added;
    }

    /** A client that another source already calls "users-7" must be the same client as number 7 of the group "users". */
    private NavigableMap<Integer, Range> groupOfSingles(String name) {
        NavigableMap<Integer, Range> group = new TreeMap<>();
        singles.forEach((single, range) -> {
            if (groupName(single).equals(name) && numberIn(single) != NOT_NUMBERED) {
                group.put(numberIn(single), new Range(name, range.firstId(), 1, numberIn(single)));
            }
        });
        return group;
    }

    /** The id of the client with this name, which is added if it is new. */
    int single(String name) {
        OptionalInt known = find(name);
        if (known.isPresent()) {
            return known.getAsInt();
        } else if (!groups.isEmpty() && groups.containsKey(groupName(name)) && numberIn(name) != NOT_NUMBERED) {
            return numbered(groupName(name), numberIn(name), 1).firstId();
        }
        Range added = add(name, 1, NOT_NUMBERED);
        singles.put(name, added);
        return added.firstId();
    }

    /** The id of a log's client. */
    int logged(String name, Predicate<String> isSecret) {
        int client = single(name);
        if (isSecret.test(name)) {
            secret.set(client);
        }
        return client;
    }

    /** Finds a client by its own name or by its pseudonym, whichever of the two the traffic holds. */
    OptionalInt lookUp(String name) {
        OptionalInt found = find(name);
        if (found.isEmpty() && Pseudonyms.isPseudonym(name)) {
            return secret.stream().filter(id -> shownName(id).equals(name)).findFirst();
        }
        return found.isPresent() ? found : find(Pseudonyms.of(name));
    }

    private OptionalInt find(String name) {
        NavigableMap<Integer, Range> group = groups.isEmpty() ? null : groups.get(groupName(name));
        Range numbered = group == null ? null : rangeHolding(group, numberIn(name));
        if (numbered != null) {
            return OptionalInt.of(numbered.firstId() + numberIn(name) - numbered.firstNumber());
        }
        Range single = singles.get(name);
        return single == null ? OptionalInt.empty() : OptionalInt.of(single.firstId());
    }

    private static @Nullable Range rangeHolding(NavigableMap<Integer, Range> group, int number) {
        Map.Entry<Integer, Range> before = group.floorEntry(number);
        return before != null && number < before.getKey() + before.getValue().count() ? before.getValue() : null;
    }

    private static String groupName(String client) {
        return client.substring(0, Math.max(0, client.lastIndexOf('-')));
    }

    private static int numberIn(String client) {
        int dash = client.lastIndexOf('-');
        String ending = client.substring(dash + 1);
        return dash >= 0 && NUMBER.matcher(ending).matches() ? Integer.parseInt(ending) : NOT_NUMBERED;
    }

    private Range add(String name, int size, int firstNumber) {
        if (size > InputLimits.KEYS - count) {
            throw InputException.of("traffic.run.tooManyClients", InputLimits.KEYS);
        }
        Range range = new Range(name, count, size, firstNumber);
        ranges.add(range);
        count += size;
        return range;
    }

    String name(int client) {
        Range range = Sorted.floor(ranges, Range::firstId, client);
        int number = range.firstNumber() + client - range.firstId();
        return number == NOT_NUMBERED ? range.name() : range.name() + "-" + number;
    }

    String shownName(int client) {
        return secret.get(client) ? Pseudonyms.of(name(client)) : name(client);
    }
}
