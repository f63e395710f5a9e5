package dev.ratelab.analysis;

import dev.ratelab.limiter.Algorithm;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the drawings of a lane read, whether its run is simulated or live. */
public interface LaneData {
    Summary summary();

    Trace trace();

    /** The index of the rule whose state is drawn. */
    int drawnRule();

    /** What the drawn state measures; empty for a policy that is switched off. */
    Optional<Algorithm.Gauge> gauge();

    /** What the served line counts, and the limit that it is held against. */
    ReferenceLimit yardstick();

    /** The highest point of the served line. */
    default long peak() {
        return Math.round(trace().served().max());
    }

    /** Which rule and key the state, the served line and the peak are of, as far as that needs saying. */
    default Optional<String> subject() {
        List<Summary.RuleCount> rules = summary().rules();
        return Stream.concat(
                        rules.size() > 1 ? Stream.of(rules.get(drawnRule()).title()) : Stream.empty(), whose().stream())
                .reduce((rule, key) -> rule + " · " + key);
    }

    /** Whose state is drawn, where that needs saying. */
    Optional<String> whose();

    Optional<Approximation> error();
}
