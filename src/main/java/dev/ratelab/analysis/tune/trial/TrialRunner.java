package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Cluster;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tries settings of one rule on one traffic, at both of its {@link Traffic#ends}, by the quickest way that is exact. */
public final class TrialRunner {
    /**
     * What the trials are for.
     *
     * @param timed whether peaks, waits and latency are measured too
     * @param searches whether many settings are tried, so that preparing for them pays
     * @param fromNanos earlier attempts are decided, and so warm the limiter up, but are not counted
     */
    public record Purpose(boolean timed, boolean searches, long fromNanos) {
        public static Purpose search(boolean timed) {
            return new Purpose(timed, true, 0);
        }

        public static Purpose check(boolean timed, long fromNanos) {
            return new Purpose(timed, false, fromNanos);
        }
    }

    public final Purpose purpose;

    private final TrafficProfile demand;
    private final Supplier<List<WorstPhase>> maker;
    private @Nullable List<WorstPhase> made;

    /** Whether the cluster runs the limiter as it is written, so that its room can be read as an amount. */
    private final boolean asWritten;

    /** By the boundless form of a limiter: the least amount that refuses nothing. Every larger one decides alike. */
    private final Map<Spec<Algorithm>, Long> leastAmounts = new ConcurrentHashMap<>();

    private final Map<Spec<Algorithm>, List<double[]>> ample = new ConcurrentHashMap<>();

    /** The demand is that of the whole given traffic, even if this traffic is only a part of it. */
    public TrialRunner(Study study, TrafficProfile demand, Traffic traffic, Purpose use, Progress progress) {
        this.purpose = use;
        this.demand = demand;
        maker = () -> {
            boolean canRegroup = RequestsByKey.canHold(traffic, traffic.ends().size());
            return traffic.ends().stream()
                    .map(end -> new WorstPhase(study, end, demand.requests(), use, canRegroup, progress))
                    .toList();
        };
        Settings cluster = study.target().cluster();
        asWritten = !cluster.get(Cluster.DIVIDE) && !cluster.has(Cluster.FAULTS);
    }

    /** Made on first use, because regrouping large traffic should not hold up the first picture. */
    private synchronized List<WorstPhase> ends() {
        if (made == null) {
            made = maker.get();
        }
        return made;
    }

    /** The verdict is final, but a setting that misses the goals may have worse figures at a phase that was not tried. */
    public Trial trial(Spec<Algorithm> limiter, Progress progress) {
        if (leastAmount(limiter, progress).stream().noneMatch(least -> least <= Evaluator.amount(limiter))) {
            return trial(limiter, measure(limiter, false, progress));
        }
        Spec<Algorithm> line = Evaluator.boundless(limiter).orElseThrow();
        if (!ample.containsKey(line)) {
            ample.put(line, measure(limiter, false, progress));
        }
        return trial(limiter, Objects.requireNonNull(ample.get(line)));
    }

    /** With every phase tried, for figures that are reported. */
    public Trial atEveryPhase(Spec<Algorithm> limiter, Progress progress) {
        return trial(limiter, measure(limiter, true, progress));
    }

    private List<double[]> measure(Spec<Algorithm> limiter, boolean inFull, Progress progress) {
        return ends().stream()
                .map(end -> end.measure(limiter, inFull, progress))
                .toList();
    }

    private Trial trial(Spec<Algorithm> limiter, List<double[]> values) {
        return new Trial(limiter, values, locksOut(limiter));
    }

    public boolean locksOut(Spec<Algorithm> limiter) {
        return demand.isLockedOutBy(limiter);
    }

    /** False for a setting that is quickly found to lose too much. */
    public boolean promising(Spec<Algorithm> limiter, Progress progress) {
        boolean knownAmple = Evaluator.boundless(limiter)
                .map(leastAmounts::get)
                .filter(least -> least <= Evaluator.amount(limiter))
                .isPresent();
        // The end with each second's requests at once is the likelier to fail.
        List<WorstPhase> ends = ends();
        return knownAmple || ends.get(ends.size() - 1).promising(limiter, progress);
    }

    /** Trials of several settings, which is quicker than one by one where they differ only in an ascending amount. */
    public List<Trial> ofAll(List<Spec<Algorithm>> limiters, Progress progress) {
        List<List<double[]>> byEnd = ends().stream()
                .flatMap(end -> end.measureTogether(limiters, progress).stream())
                .toList();
        return IntStream.range(0, limiters.size())
                .parallel()
                .mapToObj(i -> byEnd.isEmpty()
                        ? trial(limiters.get(i), progress)
                        : trial(
                                limiters.get(i),
                                byEnd.stream().map(values -> values.get(i)).toList()))
                .toList();
    }

    /** The smallest capacity or limit at which the rule, otherwise as given, has room for every request. */
    public OptionalLong leastAmount(Spec<Algorithm> limiter, Progress progress) {
        Spec<Algorithm> line = asWritten ? Evaluator.boundless(limiter).orElse(null) : null;
        if (line == null) {
            return OptionalLong.empty();
        }
        // Not computeIfAbsent, which would hold up other lines for a whole run.
        Long least = leastAmounts.get(line);
        if (least == null) {
            least = ends().stream()
                    .mapToLong(end -> end.leastAmount(line, progress))
                    .max()
                    .orElseThrow();
            leastAmounts.put(line, least);
        }
        return least > Evaluator.amount(line) ? OptionalLong.empty() : OptionalLong.of(least);
    }

    public boolean monotonic(Spec<Algorithm> limiter) {
        return ends().stream().allMatch(end -> end.monotonic(limiter));
    }
}
