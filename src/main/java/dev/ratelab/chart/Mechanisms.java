package dev.ratelab.chart;

import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Numbers;

/** Each algorithm's moving picture. Small capacities are drawn piece by piece, and large ones as levels. */
public final class Mechanisms {
    private Mechanisms() {}

    /** Draws the picture and returns its caption. */
    public static String draw(Pen pen, Box box, Mechanism mechanism) {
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

    static String outOf(double amount, long whole) {
        return Numbers.compact(Math.floor(amount * 10 + 1e-9) / 10) + " of " + Numbers.compact((double) whole);
    }
}
