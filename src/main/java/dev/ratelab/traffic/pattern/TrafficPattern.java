package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/** A pattern of traffic. A new one is a class that extends this, and a line in {@link TrafficPatterns}. */
public abstract class TrafficPattern extends Declared {
    public static final Param<Rate> RATE = Param.required("rate", Kinds.RATE, "2/s", "traffic.pattern.rateHelp");
    public static final Param<Spacing> SPACING = Param.choice("spacing", Spacing.EVEN, "traffic.pattern.spacingHelp");

    /** The gaps between requests at a given rate. */
    public enum Spacing {
        EVEN,
        RANDOM
    }

    TrafficPattern(String type, String titleKey, String summaryKey, Param<?>... params) {
        super(type, titleKey, summaryKey, params);
    }

    public abstract Arrivals arrivals(Settings settings);
}
