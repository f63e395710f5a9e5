package dev.ratelab.chart.mechanism;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.util.stream.Stream;

/** Each algorithm's moving picture. Small capacities are drawn piece by piece, and large ones as levels. */
public final class MechanismPictures {
    private MechanismPictures() {}

    /** Draws the picture and returns its caption. */
    public static Message draw(Pen pen, Box box, Mechanism mechanism) {
        CountPictures counts = new CountPictures(pen, box);
        BucketPictures buckets = new BucketPictures(pen, box);
        if (mechanism instanceof Mechanism.Counter counter) {
            return counts.counter(counter);
        } else if (mechanism instanceof Mechanism.Log log) {
            return counts.log(log);
        } else if (mechanism instanceof Mechanism.Weighted weighted) {
            return counts.weighted(weighted);
        } else if (mechanism instanceof Mechanism.Segments segments) {
            return counts.segments(segments);
        } else if (mechanism instanceof Mechanism.Tokens tokens) {
            return buckets.tokens(tokens);
        } else if (mechanism instanceof Mechanism.Level level) {
            return buckets.level(level);
        } else if (mechanism instanceof Mechanism.Schedule schedule) {
            return buckets.schedule(schedule);
        }
        return counts.slots((Mechanism.Slots) mechanism);
    }

    /** A caption with an amount as its first argument, the most that it can be as its second, and then any others. */
    static Message outOf(String key, double amount, long whole, Object... others) {
        // The amount is rounded down, so that 0.96 tokens do not look like a whole one.
        Stream<Object> numbers =
                Stream.of(Numbers.compact(Math.floor(amount * 10 + 1e-9) / 10), Numbers.compact((double) whole));
        return new Message(key, Stream.concat(numbers, Stream.of(others)).toList());
    }
}
