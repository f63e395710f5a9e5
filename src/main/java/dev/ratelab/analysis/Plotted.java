package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import java.util.Optional;

/** What the drawings of a lane read, whether its run is simulated or live. */
public interface Plotted {
    Summary summary();

    Trace trace();

    /** The index of the rule whose state is drawn. */
    int drawnRule();

    /** What the drawn state measures; empty for a policy that is switched off. */
    Optional<Algorithm.Gauge> gauge();

    /** What the drawn rule states for the peak span. */
    Optional<Long> limit();

    /** Whose state is drawn, where that needs saying. */
    Optional<String> whose();

    Optional<Approximation> error();
}
