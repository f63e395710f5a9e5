package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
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
    /** The index of the capacity's range, or -1. A <em>line</em> is the settings that differ only in their capacity. */
    private final int axis;

    /** The goals may be only some of the study's. */
    public OptimumSearch(Study study, Goals goals) {
        this.study = study;
        ranges = study.ranges();
        this.goals = goals;
        columns = ranges.get(ranges.size() - 1).all().size();
        axis = study.capacityAxis();
    }

    private Optional<Spec<Algorithm>> setting(int index) {
        String last = ranges.get(ranges.size() - 1).all().get(index % columns);
        return study.setting(ranges.size() == 2 ? ranges.get(0).all().get(index / columns) : last, last);
    }

    /** Drops the impossible settings and sorts the rest, tightest first. Ties go to the smaller values. */
    private int[] inOrder(IntStream indices) {
        double[] allowance = new double[(int) Study.settings(ranges)];
        IntConsumer compute =
                i -> allowance[i] = setting(i).map(goals::allowance).orElse(Double.NaN);
        int[] all = indices.sorted().toArray();
        IntStream.of(all).parallel().forEach(compute);
        int[] order = IntStream.of(all).filter(i -> !Double.isNaN(allowance[i])).toArray();
        IntArrays.stableSort(order, (a, b) -> Double.compare(allowance[a], allowance[b]));
        return order;
    }

    /** Tries the settings from the tightest up, and returns the first that passes. */
    public Optional<Spec<Algorithm>> first(Predicate<Spec<Algorithm>> passes) {
        return first(inOrder(IntStream.range(0, (int) Study.settings(ranges))), passes);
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

    /** Whether the capacity is varied, and losses provably never grow with it on any line. */
    public boolean canBisect(TrialRunner runner) {
        IntFunction<Optional<Spec<Algorithm>>> largest = line -> setting(index(line, capacities() - 1));
        return axis >= 0
                && lines().mapToObj(largest).allMatch(each -> each.isPresent() && runner.monotonic(each.get()));
    }

    private int capacities() {
        return ranges.get(axis).all().size();
    }

    private IntStream lines() {
        return IntStream.range(0, (int) Study.settings(ranges) / capacities());
    }

    private int index(int line, int capacityIndex) {
        return axis == ranges.size() - 1 ? line * columns + capacityIndex : capacityIndex * columns + line;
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
        if (!canBisect(runner)) {
            // If no promising setting meets the goals, the rest are run too, for the listener to find the conflict.
            Set<Spec<Algorithm>> tried = ConcurrentHashMap.newKeySet();
            return first(fits.and(runner::promising).and(tried::add).and(meets))
                    .or(() -> first(fits.and(Predicate.not(tried::contains)).and(meets)))
                    .map(trial);
        }
        // Admitted abuse grows with the capacity, so a line's one candidate is the smallest that loses little enough.
        Predicate<Spec<Algorithm>> losesLittle =
                fits.and(limiter -> !trial.apply(limiter).figures().loseTooMuch(goals));
        return first(inOrder(lines().parallel().map(line -> bisect(line, losesLittle))), meets)
                .map(trial);
    }

    /** The index of the smallest capacity on this line that passes, or of the largest if none does. */
    private int bisect(int line, Predicate<Spec<Algorithm>> passes) {
        int low = 0;
        for (int high = capacities() - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (passes.test(setting(index(line, middle)).orElseThrow())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return index(line, low);
    }
}
