package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.trial.Trial;
import java.util.Optional;

/** What a study comes to. */
public sealed interface Solution {
    /**
     * The goals can be met.
     *
     * @param best the tightest of all the ranges' settings that meets them on the given traffic
     */
    record Feasible(Trial best, RoundedSetting advice) implements Solution {
        /** What to deploy: the advice if its check holds, or else the safer setting, or else the optimum. */
        public Trial recommended() {
            return advice.holds()
                    ? advice.trial()
                    : advice.safer().map(RoundedSetting::trial).orElse(best);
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
    record Infeasible(GoalConflict conflict) implements Solution {}
}
