package dev.ratelab.analysis.worst;

import dev.ratelab.model.Numbers;
import java.util.Locale;

/**
 * The most cost that one client gets served in a half-open span, by time of service.
 *
 * @param admitted the peak that the engine measured on the witness; of an unbounded figure, only a demonstration
 */
public record Finding(long spanNanos, long admitted, Certainty certainty, Witness witness) {
    /** How far a figure can be trusted. */
    public enum Certainty {
        EXACT,
        BEST_FOUND,
        UNBOUNDED;

        public String words() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    public boolean exact() {
        return certainty == Certainty.EXACT;
    }

    /** What stands before a figure that the true worst case may exceed. */
    public static String qualifier(boolean exact) {
        return exact ? "" : "at least ";
    }

    /** "20", "at least 20" or "no bound". */
    public String describe() {
        return bounded() ? qualifier(exact()) + Numbers.grouped(admitted) : "no bound";
    }

    public boolean bounded() {
        return certainty != Certainty.UNBOUNDED;
    }
}
