package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.trial.Trial;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A setting in round numbers, and how it fared on traffic that its search did not see.
 *
 * @param trial on the whole of the given traffic
 * @param reason one sentence
 * @param checkedOn "5 other seeds", or "the last 30% of the log"
 * @param checks a trial for each of those
 * @param safer if the check or the whole traffic fails, the tightest round setting that passes all of them, with a
 *     check of its own
 */
public record RoundedSetting(
        Trial trial,
        String reason,
        String checkedOn,
        List<Trial> checks,
        boolean holds,
        Optional<RoundedSetting> safer) {
    /** The worst that a measure was in the checks; NaN if none of them measured it. */
    public double worst(Measure measure) {
        return checks.stream()
                .filter(check -> check.has(measure))
                .mapToDouble(check -> check.value(measure))
                .max()
                .orElse(Double.NaN);
    }

    /** "Holds on 5 other seeds: at worst, 0.8% of requests rejected." */
    public String describeCheck(Goals goals) {
        if (checks.size() > 1 && checks.stream().allMatch(trial::sameFigures)) {
            return "The figures are the same on " + checkedOn + ".";
        }
        long failed = checks.stream()
                .filter(check -> goals.exceededBy(check.values()))
                .count();
        String figures = goals.measures().stream()
                .map(measure -> checks.size() == 1 || Double.isNaN(worst(measure))
                        ? checks.get(0).describe(List.of(measure))
                        : measure.phrase(measure.format(worst(measure))))
                .collect(Collectors.joining(" and "));
        return (failed == 0 ? "Holds on " : "Fails on " + (checks.size() > 1 ? failed + " of " : "")) + checkedOn + ": "
                + (checks.size() > 1 ? "at worst, " : "") + figures + ".";
    }
}
