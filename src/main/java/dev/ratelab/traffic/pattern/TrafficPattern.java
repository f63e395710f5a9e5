package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Declared;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;

/** A pattern of traffic. A new one is a file that implements this, and a line in {@link TrafficPatterns}. */
public interface TrafficPattern extends Declared {
    Param<Rate> RATE = Param.required("rate", Kinds.RATE, "2/s", "The mean rate over all the source's clients.");
    Param<Spacing> SPACING = Param.choice("spacing", Spacing.EVEN, "Even gaps, or random (Poisson) ones.");

    /** The gaps between requests at a given rate. */
    enum Spacing {
        EVEN,
        RANDOM
    }

    Arrivals arrivals(Settings settings);
}
