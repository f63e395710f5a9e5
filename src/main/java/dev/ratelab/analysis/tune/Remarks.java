package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.model.Numbers;
import dev.ratelab.policy.Policy;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a reader must know beside a study's answer.
 *
 * @param basis sentences on how the settings were judged
 * @param otherLosses with the recommended setting, or with the present one if there is none
 */
public record Remarks(
        List<String> basis, Optional<LockOut> lockOut, List<OtherLoss> otherLosses, Optional<HeavyClients> dominant) {
    /**
     * A legitimate request whose cost sets the answer.
     *
     * @param tighter the tightest setting that fails for that reason alone; empty if no setting has room for the request
     */
    public record LockOut(long cost, Optional<Trial> tighter) {
        public String describe(Study study) {
            return "A legitimate request costs " + Numbers.grouped(cost) + ", and "
                    + tighter.map(trial -> "that sets the answer. With " + study.describe(trial.limiter())
                                    + " the goals would be met, but that request could never pass.")
                            .orElse("no setting in the range could ever let it pass.");
        }
    }

    static List<String> basis(Study study, Traffic traffic) {
        TunedRule target = study.target();
        List<String> sentences = new ArrayList<>();
        if (target.policy().rules().size() > 1
                || !target.rule().matchesAll()
                || target.policy().settings().has(Policy.ALLOW)) {
            sentences.add("Rejections are this rule's own, among the requests that it matches.");
        }
        if (target.followsClock()) {
            sentences.add("Figures are for the worst phase of the clock, so a run can show less.");
        }
        if (traffic.atOnce().isPresent()) {
            sentences.add("The log has whole seconds, so the goals must hold at both ends of each range.");
        }
        return sentences;
    }
}
