package dev.ratelab.analysis.worst;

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

    public boolean bounded() {
        return certainty != Certainty.UNBOUNDED;
    }
}
