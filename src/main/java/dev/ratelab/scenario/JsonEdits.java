package dev.ratelab.scenario;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Change;
import dev.ratelab.policy.Rule;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Finds a value again in an edited copy of its document, where the items of a list may have moved, changed or gone. */
final class JsonEdits {
    private static final String AT = Change.AT.name();

    private JsonEdits() {}

    /** Reading a file sorts its changes by time. The result turns a path in the file as written into the path after that. */
    static UnaryOperator<JsonPointer> sortingOfChanges(JsonNode written) {
        IdentityHashMap<JsonNode, Integer> sortedIndex = new IdentityHashMap<>();
        for (JsonNode changes : written.findValues(Rule.CHANGES.name())) {
            ToLongFunction<JsonNode> time =
                    change -> Durations.parse(change.path(AT).asText());
            List<JsonNode> sorted =
                    changes.valueStream().sorted(Comparator.comparingLong(time)).toList();
            IntStream.range(0, sorted.size()).forEach(index -> sortedIndex.put(sorted.get(index), index));
        }
        return path -> {
            for (JsonPointer item = path; item != null; item = item.head()) {
                Integer index = sortedIndex.get(written.at(item));
                if (index != null) {
                    String inside = path.toString().substring(item.toString().length());
                    return item.head().appendIndex(index).append(JsonPointer.compile(inside));
                }
            }
            return path;
        };
    }

    static Optional<JsonPointer> follow(JsonPointer path, JsonNode before, JsonNode after) {
        if (after.isMissingNode()) {
            return Optional.empty();
        }
        // A list that has shrunk to one value is written as that value.
        if (path.matches()
                || (before.isArray() && before.get(path.getMatchingIndex()).equals(after))) {
            return Optional.of(JsonPointer.empty());
        } else if (before.isObject()) {
            String name = path.getMatchingProperty();
            return follow(path.tail(), before.path(name), after.path(name))
                    .map(JsonPointer.empty().appendProperty(name)::append);
        }
        return Optional.ofNullable(pairs(before, after).get(path.getMatchingIndex()))
                .flatMap(index -> follow(path.tail(), before.get(path.getMatchingIndex()), after.get(index))
                        .map(JsonPointer.empty().appendIndex(index)::append));
    }

    /** For each item of the old list, its index in the new one. The surest signs of being the same item are tried first. */
    private static Map<Integer, Integer> pairs(JsonNode before, JsonNode after) {
        int oldSize = before.size();
        int newSize = after.isArray() ? after.size() : 0;
        List<BiPredicate<Integer, Integer>> signs = List.of(
                (old, now) -> before.get(old).equals(after.get(now)),
                (old, now) -> agreeOn("name", before.get(old), after.get(now)),
                (old, now) -> agreeOn(AT, before.get(old), after.get(now)),
                (old, now) -> agreeApartFrom("name", before.get(old), after.get(now)),
                (old, now) -> agreeApartFrom(AT, before.get(old), after.get(now)),
                (old, now) -> oldSize <= newSize && old.equals(now));
        Map<Integer, Integer> pairs = new HashMap<>();
        BitSet taken = new BitSet();
        for (BiPredicate<Integer, Integer> sign : signs) {
            for (int old = 0; old < oldSize; old++) {
                for (int now = taken.nextClearBit(0); now < newSize && !pairs.containsKey(old); now++) {
                    if (!taken.get(now) && sign.test(old, now)) {
                        pairs.put(old, now);
                        taken.set(now);
                    }
                }
            }
        }
        return pairs;
    }

    private static boolean agreeOn(String field, JsonNode item, JsonNode other) {
        return item.has(field) && item.get(field).equals(other.get(field));
    }

    private static boolean agreeApartFrom(String field, JsonNode item, JsonNode other) {
        return item instanceof ObjectNode one
                && other instanceof ObjectNode two
                && one.deepCopy().without(field).equals(two.deepCopy().without(field));
    }
}
