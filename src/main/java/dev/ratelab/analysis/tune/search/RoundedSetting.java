package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;

/**
 * A setting in round numbers, and its check on traffic that the search did not see.
 *
 * @param trial its figures on the whole of the given traffic
 * @param reason why it was chosen
 * @param checkedOn the name of the unseen traffic, such as "5 other seeds"
 * @param checks a trial for each piece of the unseen traffic
 * @param safer if this setting does not hold, the tightest round setting that does, with a check of its own
 */
public record RoundedSetting(
        Trial trial,
        Message reason,
        Message checkedOn,
        List<Trial> checks,
        boolean holds,
        Optional<RoundedSetting> safer) {
    /** The worst value of a measure in the checks, or NaN if none of them measured it. */
    public double worst(Measure measure) {
        DoubleStream values = checks.stream().mapToDouble(check -> check.value(measure));
        return values.filter(value -> !Double.isNaN(value)).max().orElse(Double.NaN);
    }

    /** For example, "Holds on 5 other seeds: at worst, 0.8% of requests rejected." */
    public Message describeCheck(Goals goals) {
        long failed =
                checks.stream().filter(check -> check.figures().exceed(goals)).count();
        if (checks.size() == 1) {
            String key = failed == 0 ? "analysis.tune.answer.holds" : "analysis.tune.answer.fails";
            return Message.of(key, checkedOn, checks.get(0).describe(goals.measures()));
        }
        if (checks.stream().allMatch(check -> check.figures().sameAs(trial.figures()))) {
            return Message.of("analysis.tune.answer.sameFigures", checkedOn);
        }
        Message worst =
                Message.allOf(goals.measures().stream().map(this::describeWorst).toList());
        return failed == 0
                ? Message.of("analysis.tune.answer.holdsOnAll", checkedOn, worst)
                : Message.of("analysis.tune.answer.failsOnSome", failed, checkedOn, worst);
    }

    private Message describeWorst(Measure measure) {
        double worst = worst(measure);
        Message unmeasured = checks.get(0).describe(List.of(measure));
        return Double.isNaN(worst) ? unmeasured : measure.withAmount(measure.format(worst), worst);
    }
}
