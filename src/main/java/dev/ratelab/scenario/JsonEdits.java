package dev.ratelab.scenario;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Finds a value again in an edited copy of its document, where the items of a list may have moved, changed or gone. */
final class JsonEdits {
    private JsonEdits() {}

    static Optional<JsonPointer> follow(JsonPointer path, JsonNode before, JsonNode after) {
        if (after.isMissingNode()) {
            return Optional.empty();
        }
        // A list that has shrunk to one value is written as that value.
        if (path.matches()
                || (before.isArray() && before.get(path.getMatchingIndex()).equals(after))) {
            return Optional.of(JsonPointer.empty());
        }
        if (before.isObject()) {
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
                (old, now) -> before.get(old).has("name")
                        && before.get(old).get("name").equals(after.get(now).get("name")),
                (old, now) -> before.get(old).isObject()
                        && withoutName(before.get(old)).equals(withoutName(after.get(now))),
                (old, now) -> oldSize <= newSize && old.equals(now));
        Map<Integer, Integer> pairs = new HashMap<>();
        BitSet taken = new BitSet();
        for (BiPredicate<Integer, Integer> sign : signs) {
            for (int old = 0; old < oldSize; old++) {
                for (int now = taken.nextClearBit(0);
                        now < newSize && !pairs.containsKey(old);
                        now = taken.nextClearBit(now + 1)) {
                    if (sign.test(old, now)) {
                        pairs.put(old, now);
                        taken.set(now);
                    }
                }
            }
        }
        return pairs;
    }

    private static JsonNode withoutName(JsonNode item) {
        return item instanceof ObjectNode object ? object.deepCopy().<ObjectNode>without("name") : item;
    }
}
