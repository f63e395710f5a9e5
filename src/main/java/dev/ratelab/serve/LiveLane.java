package dev.ratelab.serve;

import dev.ratelab.analysis.Approximation;
import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.ReferenceLimit;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Trace;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Mechanism;
import java.util.Optional;

/** One policy's lane in a live run, as it stands at one instant. The peak is that of the key being drawn. */
public record LiveLane(
        Summary summary,
        Trace trace,
        int drawnRule,
        Optional<Algorithm.Gauge> gauge,
        ReferenceLimit yardstick,
        Optional<String> whose,
        Optional<Mechanism> mechanism)
        implements LaneData {
    @Override
    public Optional<Approximation> error() {
        return Optional.empty();
    }
}
