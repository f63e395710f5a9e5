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
public abstract class TrafficPattern implements Declared {
    public static final Param<Rate> RATE =
            Param.required("rate", Kinds.RATE, "2/s", Message.of("traffic.pattern.fields.rateHelp"));
    public static final Param<Spacing> SPACING =
            Param.choice("spacing", Spacing.EVEN, Message.of("traffic.pattern.fields.spacingHelp"));

    /** The gaps between requests at a given rate. */
    public enum Spacing {
        EVEN,
        RANDOM
    }

    private final String type;
    private final Message title;
    private final Message summary;
    private final List<Param<?>> params;

    TrafficPattern(String type, Message title, Message summary, List<Param<?>> params) {
        this.type = type;
        this.title = title;
        this.summary = summary;
        this.params = params;
    }

    public abstract Arrivals arrivals(Settings settings);

    @Override
    public String type() {
        return type;
    }

    @Override
    public Message title() {
        return title;
    }

    @Override
    public Message summary() {
        return summary;
    }

    @Override
    public List<Param<?>> params() {
        return params;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TrafficPattern pattern && pattern.type.equals(type);
    }

    @Override
    public int hashCode() {
        return type.hashCode();
    }
}
