package dev.ratelab.traffic;

import java.util.List;

/** Every pattern, in the order that menus and the reference list them. */
public final class Shapes {
    public static final List<Shape> ALL = List.of(
            new Constant(),
            new Poisson(),
            new Bursts(),
            new Boundary(),
            new OnOff(),
            new Ramp(),
            new Daily(),
            new HeavyTail(),
            new Users(),
            new Threads());

    private Shapes() {}
}
