package dev.ratelab.analysis.tune;

import java.util.Optional;

/** What a study comes to. */
public sealed interface Answer {
    /**
     * The goals can be met.
     *
     * @param best the tightest of all the knobs' settings that meets them on the given traffic
     */
    record Met(Trial best, Advice advice) implements Answer {
        /** What to deploy: the advice if its check holds, or else the safer setting, or else the optimum. */
        public Trial recommended() {
            return advice.holds()
                    ? advice.trial()
                    : advice.safer().map(Advice::trial).orElse(best);
        }

        /** A warning if the recommendation is the bare optimum. */
        public Optional<String> caution() {
            return advice.holds() || advice.safer().isPresent()
                    ? Optional.empty()
                    : Optional.of(
                            "No round setting in the range holds on all of the traffic tried, so expect to miss the goals at times.");
        }
    }

    /** They cannot. */
    record Unmet(Conflict conflict) implements Answer {}
}
