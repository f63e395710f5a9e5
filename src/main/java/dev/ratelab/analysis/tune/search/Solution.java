package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.text.Message;
import java.util.Optional;

/** What the search found: a setting that meets the goals, or the reason why there is none. */
public sealed interface Solution {
    /** The goals can be met. The optimum is the tightest setting that meets them on the given traffic. */
    record Feasible(Trial optimum, RoundedSetting rounded) implements Solution {
        /** What to deploy: the rounded setting if its check holds, or else the safer one, or else the optimum. */
        public Trial recommended() {
            Trial fallback = rounded.safer().map(RoundedSetting::trial).orElse(optimum);
            return rounded.holds() ? rounded.trial() : fallback;
        }

        /** A warning if only the optimum can be recommended. */
        public Optional<Message> caution() {
            boolean checked = rounded.holds() || rounded.safer().isPresent();
            return checked ? Optional.empty() : Optional.of(Message.of("analysis.tune.answer.caution"));
        }
    }

    /** No setting meets the goals. */
    record Infeasible(GoalConflict conflict) implements Solution {}

    default Optional<Feasible> feasible() {
        return this instanceof Feasible feasible ? Optional.of(feasible) : Optional.empty();
    }
}
