package dev.ratelab.analysis.trace;

import dev.ratelab.analysis.compare.Approximation;
import dev.ratelab.analysis.summary.ReferenceLimit;
import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.text.Message;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the drawings of a lane read, whether its run is simulated or live. */
public interface LaneData {
    /** A point of the served line, and the limit that it is compared with. */
    record Peak(long nanos, long served, ReferenceLimit reference) {
        public Optional<Double> overshoot() {
            return reference.overshoot(served);
        }
    }

    Summary summary();

    Trace trace();

    /** The index of the rule whose state is drawn. */
    int drawnRule();

    /** What that rule was at each moment. */
    RuleHistory history();

    List<ChangeMarker> changes();

    /** The key whose state is drawn. It is empty where there is only one key that it could be. */
    Optional<Message> keyName();

    /** How the policy differs from an exact log, if it has a rule that estimates one. */
    default Optional<Approximation> error() {
        return Optional.empty();
    }

    /** The point of the served line that is highest in relation to its limit. If there is no limit, it is the highest point. */
    default Peak fullest() {
        Series served = trace().served();
        if (!history().limitChanges() || served.size() == 0) {
            return new Peak(
                    served.maxNanos(), Math.round(served.max()), history().allowanceAt(served.maxNanos()));
        }
        Comparator<Peak> byOvershoot =
                Comparator.comparing(peak -> peak.overshoot().orElse(0.0));
        return IntStream.range(0, served.size())
                .mapToObj(point -> {
                    // Where the allowance steps, the line has a point on each side of the step, and both have the same
                    // time.
                    long nanos = served.nanos(point);
                    boolean beforeStep = point + 1 < served.size()
                            && served.nanos(point + 1) == nanos
                            && served.value(point + 1) < served.value(point);
                    return new Peak(
                            nanos,
                            Math.round(served.value(point)),
                            history().allowanceAt(beforeStep ? nanos - 1 : nanos));
                })
                .max(byOvershoot.thenComparingLong(Peak::served))
                .orElseThrow();
    }

    /** What was served at the {@link #fullest} point. */
    default long peak() {
        return fullest().served();
    }

    /** The rule and the key that the lane draws, each only if there are several. */
    default Optional<Message> ruleAndKey() {
        List<Summary.RuleCount> rules = summary().rules();
        List<Message> parts = Stream.concat(
                        rules.size() > 1 ? Stream.of(rules.get(drawnRule()).name()) : Stream.empty(),
                        keyName().stream())
                .toList();
        return parts.isEmpty() ? Optional.empty() : Optional.of(Message.joined(" · ", parts));
    }
}
