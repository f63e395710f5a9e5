package dev.ratelab.analysis;

import dev.ratelab.model.Exact;
import dev.ratelab.model.Progress;
import java.util.Optional;

/**
 * One policy's row in the comparison table. Every figure is measured on the present traffic.
 *
 * @param error against an exact log of the stated limits; empty for a policy that states none
 * @param spike the most cost served to one client in a tenth of the peak span
 */
public record Comparison(Summary summary, Optional<Approximation> error, long spike) {
    private static final int SLICES = 10;

    public static Comparison of(Recording recording, Progress progress) {
        Summary summary = recording.summary();
        boolean states = summary.policy().activeRules().stream()
                .anyMatch(rule -> rule.stated().isPresent());
        long spike = Tally.run(recording.setup(), Math.max(1, summary.spanNanos() / SLICES), progress)
                .peak();
        return new Comparison(
                summary,
                states ? Optional.of(Approximation.ofStatedLimits(recording, progress)) : Optional.empty(),
                spike);
    }

    /** The share of requests decided as the exact log decides them. */
    public Optional<Double> accuracy() {
        return error.map(each -> 1 - Summary.share(each.count(), summary.fate().requests()));
    }

    /** 1 if the peak is served evenly over its span, down to 0.1 if it all comes at once. */
    public double smoothness() {
        return spike == 0 ? 1 : Math.min(1, Summary.share(Exact.mulDivUp(summary.peak(), 1, SLICES), spike));
    }
}
