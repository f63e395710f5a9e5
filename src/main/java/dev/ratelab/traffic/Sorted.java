package dev.ratelab.traffic;

import java.util.List;
import java.util.function.ToLongFunction;

/** Finds the range that a value falls in. */
final class Sorted {
    private Sorted() {}

    /** The index of the last range that starts at or before the value. The ranges are in order, and there is one. */
    static <T> int floorIndex(List<T> ranges, ToLongFunction<T> start, long value) {
        int low = 0;
        int high = ranges.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (start.applyAsLong(ranges.get(middle)) <= value) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    static <T> T floor(List<T> ranges, ToLongFunction<T> start, long value) {
        return ranges.get(floorIndex(ranges, start, value));
    }
}
