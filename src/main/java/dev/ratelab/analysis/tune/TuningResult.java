package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.search.SettingsGrid;
import dev.ratelab.analysis.tune.search.Solution;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import java.util.List;
import java.util.Optional;

/**
 * Everything that the tuner found for a study.
 *
 * @param grid the map, which has trials only if it was filled
 * @param present the trial of the rule as it is now
 * @param algorithms the algorithms that were compared, if any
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

    public TuningResult with(List<TunedAlgorithm> compared, Optional<LoadRamp> loadRamp) {
        return new TuningResult(grid, present, solution, remarks, compared, loadRamp);
    }
}
