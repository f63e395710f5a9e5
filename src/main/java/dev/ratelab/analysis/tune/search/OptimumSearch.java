package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Spec;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Finds the tightest setting that passes a test. More room does not always mean fewer losses, so every tighter setting
 * is tried, except where it is proved to fail.
 */
public final class OptimumSearch {
    /** Settings are tried in parallel in batches of this size, so that few are run beyond the answer. */
    private static final int BATCH = 8 * Runtime.getRuntime().availableProcessors();

    private final Study study;
    private final List<ParameterRange> ranges;
    private final Goals goals;
    private final int columns;

    /** The goals may be only some of the study's. */
    public OptimumSearch(Study study, Goals goals) {
        this.study = study;
        ranges = study.ranges();
        this.goals = goals;
        columns = ranges.get(ranges.size() - 1).all().size();
    }

    private Optional<Spec<Algorithm>> setting(int index) {
        String last = ranges.get(ranges.size() - 1).all().get(index % columns);
        return study.setting(ranges.size() == 2 ? ranges.get(0).all().get(index / columns) : last, last);
    }

    /** Drops the impossible settings and sorts the rest, tightest first. Ties go to the smaller values. */
    private int[] inOrder(IntStream indices) {
        double[] allowance = new double[(int) Study.settings(ranges)];
        int[] order = indices.filter(i -> {
                    allowance[i] = setting(i).map(goals::allowance).orElse(Double.NaN);
                    return !Double.isNaN(allowance[i]);
                })
                .sorted()
                .toArray();
        IntArrays.stableSort(order, (a, b) -> Double.compare(allowance[a], allowance[b]));
        return order;
    }

    /** Tries the settings from the tightest up, and returns the first that passes. */
    public Optional<Spec<Algorithm>> first(Predicate<Spec<Algorithm>> passes) {
        return first(inOrder(IntStream.range(0, (int) Study.settings(ranges)).parallel()), passes);
    }

    private Optional<Spec<Algorithm>> first(int[] order, Predicate<Spec<Algorithm>> passes) {
        for (int from = 0; from < order.length; from += BATCH) {
            Optional<Spec<Algorithm>> found = Arrays.stream(order, from, Math.min(order.length, from + BATCH))
                    .parallel()
                    .mapToObj(i -> setting(i).orElseThrow())
                    .filter(passes)
                    .findFirst();
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    /** The index of the range along which losses provably never grow, whatever the other parameter's value. */
    public OptionalInt monotonicAxis(TrialRunner runner) {
        Optional<Param<Long>> capacity = study.target().limiter().type().capacityParam();
        return IntStream.range(0, ranges.size())
                .filter(axis -> capacity.equals(Optional.of(ranges.get(axis).param())))
                .filter(axis -> IntStream.range(0, lines(axis))
                        .mapToObj(line ->
                                setting(index(axis, line, ranges.get(axis).all().size() - 1)))
                        .allMatch(largest -> largest.filter(runner::monotonic).isPresent()))
                .findFirst();
    }

    /** A line is the settings that differ only along one axis. */
    private int lines(int axis) {
        return (int) (Study.settings(ranges) / ranges.get(axis).all().size());
    }

    private int index(int axis, int line, int value) {
        return axis == ranges.size() - 1 ? line * columns + value : value * columns + line;
    }

    /** The tightest setting that meets the goals. The listener gets each trial that is made on the way. */
    public Optional<Trial> tightest(TrialRunner runner, Consumer<Trial> listener) {
        Function<Spec<Algorithm>, Trial> trial = limiter -> {
            Trial made = runner.trial(limiter);
            listener.accept(made);
            return made;
        };
        Predicate<Spec<Algorithm>> fits = limiter -> !runner.locksOut(limiter);
        Predicate<Spec<Algorithm>> meets = limiter -> trial.apply(limiter).meets(goals);
        OptionalInt axis = monotonicAxis(runner);
        if (axis.isEmpty()) {
            // If no promising setting meets the goals, the rest are run too, so that the listener can find the
            // conflict.
            Set<Spec<Algorithm>> tried = ConcurrentHashMap.newKeySet();
            return first(fits.and(runner::promising).and(tried::add).and(meets))
                    .or(() -> first(fits.and(Predicate.not(tried::contains)).and(meets)))
                    .map(trial);
        }
        // Admitted abuse grows with the capacity, so each line has one candidate: the smallest that loses little
        // enough.
        Predicate<Spec<Algorithm>> losesLittle =
                fits.and(limiter -> !trial.apply(limiter).figures().loseTooMuch(goals));
        IntStream candidates = IntStream.range(0, lines(axis.getAsInt()))
                .parallel()
                .map(line -> bisect(axis.getAsInt(), line, losesLittle));
        return first(inOrder(candidates), meets).map(trial);
    }

    /** The index of the smallest capacity on this line that passes, or of the largest if none does. */
    private int bisect(int axis, int line, Predicate<Spec<Algorithm>> passes) {
        int low = 0;
        for (int high = ranges.get(axis).all().size() - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (passes.test(setting(index(axis, line, middle)).orElseThrow())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return index(axis, line, low);
    }
}
