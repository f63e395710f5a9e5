package dev.ratelab.analysis.tune;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Progress;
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

/** Tries settings of one rule on one traffic, by the quickest way that gives what a run would. */
final class Trials {
    final boolean timed;

    private final Supplier<Judge> maker;
    private @Nullable Judge made;
    /** Whether the cluster runs the limiter as it is written, so that its room can be read as an amount. */
    private final boolean asWritten;

    /** By the boundless form of a limiter: the least amount that refuses nothing. Every larger one decides alike. */
    private final Map<Spec<Algorithm>, Long> leastAmounts = new ConcurrentHashMap<>();

    private final Map<Spec<Algorithm>, Trial> ample = new ConcurrentHashMap<>();

    Trials(Subject subject, Traffic traffic, Goals goals, boolean timed, Progress progress) {
        this.timed = timed;
        maker = () -> !timed && KeyRuns.suits(subject, traffic)
                ? new KeyRuns(subject, traffic, goals, progress)
                : new WholeRuns(subject, traffic, goals, timed, 0);
        asWritten = !subject.cluster().get(Cluster.DIVIDE) && !subject.cluster().has(Cluster.FAULTS);
    }

    /** Made on first use, because regrouping large traffic should not hold up the first picture. */
    private synchronized Judge judge() {
        if (made == null) {
            made = maker.get();
        }
        return made;
    }

    Trial of(Spec<Algorithm> limiter, Progress progress) {
        if (!isAmple(limiter, progress)) {
            return new Trial(limiter, judge().measure(limiter, progress));
        }
        Spec<Algorithm> line = Judge.boundless(limiter).orElseThrow();
        if (!ample.containsKey(line)) {
            ample.put(line, new Trial(limiter, judge().measure(limiter, progress)));
        }
        return Objects.requireNonNull(ample.get(line)).as(limiter);
    }

    private boolean isAmple(Spec<Algorithm> limiter, Progress progress) {
        return leastAmount(limiter, progress).stream().anyMatch(least -> least <= Judge.amount(limiter));
    }

    /** False for a setting that is quickly found to lose too much. */
    boolean promising(Spec<Algorithm> limiter, Progress progress) {
        return isAmple(limiter, progress) || judge().promising(limiter, progress);
    }

    /** Trials of several settings, which is quicker than one by one where they differ only in an ascending amount. */
    List<Trial> ofAll(List<Spec<Algorithm>> limiters, Progress progress) {
        if (judge() instanceof WholeRuns) {
            return limiters.parallelStream()
                    .map(limiter -> of(limiter, progress))
                    .toList();
        }
        List<double[]> values = judge().measureAll(limiters, progress);
        return IntStream.range(0, limiters.size())
                .mapToObj(i -> new Trial(limiters.get(i), values.get(i)))
                .toList();
    }

    /** The smallest capacity or limit at which the rule, otherwise as given, has room for every request. */
    OptionalLong leastAmount(Spec<Algorithm> limiter, Progress progress) {
        Spec<Algorithm> line = asWritten ? Judge.boundless(limiter).orElse(null) : null;
        if (line == null) {
            return OptionalLong.empty();
        }
        // Not computeIfAbsent, which would hold up other lines for a whole run.
        Long least = leastAmounts.get(line);
        if (least == null) {
            least = judge().leastAmount(line, progress);
            leastAmounts.put(line, least);
        }
        return least > Judge.amount(line) ? OptionalLong.empty() : OptionalLong.of(least);
    }

    boolean monotonic(Spec<Algorithm> limiter) {
        return judge().monotonic(limiter);
    }
}
