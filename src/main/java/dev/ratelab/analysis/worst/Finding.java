package dev.ratelab.analysis.worst;

import dev.ratelab.text.Message;

/**
 * The most cost that one key gets served in a half-open span, by time of service.
 *
 * @param admitted the peak that a simulation of the witness measured; if there is no bound, it is only an example
 */
public record Finding(long spanNanos, long admitted, Certainty certainty, Witness witness) {
    /** How far a figure can be trusted. */
    public enum Certainty {
        EXACT("analysis.worst.figures.exact"),
        BEST_FOUND("analysis.worst.figures.bestFound"),
        UNBOUNDED("analysis.worst.figures.unbounded");

        private final String labelKey;

        Certainty(String labelKey) {
            this.labelKey = labelKey;
        }

        public Message label() {
            return Message.of(labelKey);
        }
    }

    public boolean exact() {
        return certainty == Certainty.EXACT;
    }

    /** The figure, with "at least" if the true worst case may be higher. */
    public static Message qualified(Object figure, boolean exact) {
        return Message.of(exact ? "analysis.worst.figures.exactly" : "analysis.worst.figures.atLeast", figure);
    }

    /** For example, "20", "at least 20" or "no bound". */
    public Message describe() {
        return bounded() ? qualified(admitted, exact()) : Message.of("analysis.worst.figures.noBound");
    }

    public boolean bounded() {
        return certainty != Certainty.UNBOUNDED;
    }
}
