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
            return advice.holds() ? advice.trial() : advice.safer().orElse(best);
        }

        /** What to do instead, if the advice does not hold. */
        public Optional<String> caution(Study study) {
            if (advice.holds()) {
                return Optional.empty();
            }
            return Optional.of(
                    advice.safer()
                            .map(safer -> "The tightest round setting that holds on all of the traffic tried is "
                                    + study.describe(safer.limiter()) + ".")
                            .orElse(
                                    "No round setting in the range holds on all of the traffic tried, so expect to miss the goals at times."));
        }
    }

    /** They cannot. */
    record Unmet(Conflict conflict) implements Answer {}
}
