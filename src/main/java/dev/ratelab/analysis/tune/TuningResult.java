package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import java.util.List;
import java.util.Optional;

/**
 * A finished study.
 *
 * @param present the rule as it stands
 * @param rivals empty unless algorithms were compared
 */
public record TuningResult(
        SettingsGrid grid,
        Trial present,
        Solution solution,
        Remarks remarks,
        List<TunedAlgorithm> algorithms,
        Optional<LoadRamp> ramp) {
    public Study study() {
        return grid.study();
    }
}
