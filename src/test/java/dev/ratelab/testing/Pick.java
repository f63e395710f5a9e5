package dev.ratelab.testing;

import java.util.SplittableRandom;

/** Seeded choices for generated settings: small, awkward ones, or those at the ends of their ranges. */
public record Pick(SplittableRandom random, boolean extreme) {
    public Pick(long seed, boolean extreme) {
        this(new SplittableRandom(seed), extreme);
    }

    public String oneOf(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    public boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    /** Both ends included. */
    public long between(long least, long most) {
        return random.nextLong(least, most + 1);
    }

    public String amount() {
        return extreme ? oneOf("1", "106752", "999999937", "1000000000000") : Long.toString(between(1, 9));
    }

    public String duration() {
        return extreme ? oneOf("1ns", "7ns", "1d", "31d", "3653d") : oneOf("250ms", "1s", "1001ms", "3s", "7s");
    }

    public String rate() {
        return (oneIn(4) ? oneOf("0.5", "2.5") : amount()) + "/" + duration();
    }

    /** A JSON field with a comma before it, or half the time nothing. */
    public String maybe(String name, String value) {
        return oneIn(2) ? ", '%s': '%s'".formatted(name, value) : "";
    }
}
