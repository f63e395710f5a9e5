package dev.ratelab.analysis;

import dev.ratelab.model.Exact;
import dev.ratelab.model.Progress;
import java.util.Optional;

/**
 * One policy's row in the comparison table. Every figure is measured on the present traffic.
 *
 * @param error against an exact log of the stated limits; empty for a policy that states none
 * @param compared how many requests the error is out of
 * @param spike the peak over a tenth of the peak span
 */
public record Comparison(Summary summary, Optional<Approximation> error, long compared, long spike) {
    private static final int SLICES = 10;

    public static Comparison of(Recording recording, Progress progress) {
        Summary summary = recording.summary();
        boolean measurable = Approximation.comparable(recording)
                && summary.policy().activeRules().stream()
                        .anyMatch(rule -> rule.stated().isPresent());
        Summary finer = Tally.run(recording.setup(), Math.max(1, summary.spanNanos() / SLICES), progress);
        return new Comparison(
                summary,
                measurable ? Optional.of(Approximation.ofStatedLimits(recording, progress)) : Optional.empty(),
                Math.min(summary.fate().requests(), recording.setup().firstClosedLoopId()),
                summary.aboutEveryone() ? finer.peakOfAll() : finer.peak());
    }

    /** The share of open-loop requests decided as the exact log decides them. */
    public Optional<Double> accuracy() {
        return error.map(each -> 1 - Summary.share(each.count(), compared));
    }

    /** 1 if the peak is served evenly over its span, down to 0.1 if it all comes at once. */
    public double smoothness() {
        return spike == 0 ? 1 : Math.min(1, Summary.share(Exact.mulDivUp(summary.heldPeak(), 1, SLICES), spike));
    }
}
