package dev.ratelab.analysis.tune;

import java.util.List;
import java.util.Optional;

/**
 * A finished study.
 *
 * @param present the rule as it stands
 * @param rivals empty unless algorithms were compared
 */
public record Tuning(
        Landscape landscape,
        Trial present,
        Answer answer,
        Remarks remarks,
        List<Rival> rivals,
        Optional<LoadRamp> ramp) {
    public Study study() {
        return landscape.study();
    }
}
