package dev.ratelab.traffic.pattern;

import dev.ratelab.model.Declared;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;

/** A pattern of traffic. A new one is a file that implements this, and a line in {@link TrafficPatterns}. */
public interface TrafficPattern extends Declared {
    Param<Rate> RATE =
            Param.required("rate", Kinds.RATE, "2/s", Message.of("traffic.pattern.fields.trafficPatternRateHelp"));
    Param<Spacing> SPACING =
            Param.choice("spacing", Spacing.EVEN, Message.of("traffic.pattern.fields.trafficPatternSpacingHelp"));

    /** The gaps between requests at a given rate. */
    enum Spacing {
        EVEN,
        RANDOM
    }

    Arrivals arrivals(Settings settings);
}
