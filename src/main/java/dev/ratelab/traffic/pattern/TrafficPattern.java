package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Declared;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pattern of traffic. A new one is a class that extends this, and a line in {@link TrafficPatterns}. */
public abstract class TrafficPattern extends Declared {
    public static final Param<Rate> RATE =
            Param.required("rate", Kinds.RATE, "2/s", "traffic.pattern.fields.rateHelp");
    public static final Param<Spacing> SPACING =
            Param.choice("spacing", Spacing.EVEN, "traffic.pattern.fields.spacingHelp");

    /** The gaps between requests at a given rate. */
    public enum Spacing {
        EVEN,
        RANDOM
    }

    TrafficPattern(String type, String titleKey, String summaryKey, Param<?>... params) { super(type, titleKey, summaryKey, params); }

public abstract Arrivals arrivals(Settings settings);
}
