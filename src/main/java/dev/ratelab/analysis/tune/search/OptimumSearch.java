package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.Textbook;
import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.ParameterRange;
import dev.ratelab.analysis.tune.study.Study;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.analysis.tune.trial.TrialRunner;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Param;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Spec;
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

/** The search for the tightest setting that passes a test. It skips a tighter one only where it is proved to fail. */
public final class OptimumSearch {
    /** Enough to keep every core busy, and few enough that little is run past the answer. */
    private static final int BATCH = 8 * Runtime.getRuntime().availableProcessors();

    private final Spec<Algorithm> base;
    private final List<ParameterRange> ranges;
    private final Goals goals;
    private final int columns;

    public OptimumSearch(Spec<Algorithm> base, List<ParameterRange> ranges, Goals goals) {
        this.base = base;
        this.ranges = ranges;
        this.goals = goals;
        columns = ranges.get(ranges.size() - 1).all().size();
    }

    private Optional<Spec<Algorithm>> setting(int index) {
        String last = ranges.get(ranges.size() - 1).all().get(index % columns);
        return ParameterRange.set(
                base, ranges, ranges.size() == 2 ? ranges.get(0).all().get(index / columns) : last, last);
    }

    /** Every possible setting, tightest first. Ties go to the smaller values. */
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

    /** Tries every setting in turn, and returns the first that passes. */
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

    /** The range along which losses provably never grow, whatever the other range's value. */
    public OptionalInt monotonicKnob(TrialRunner trials) {
        Optional<Param<Long>> amount = Textbook.amount(base.type());
        for (int range = 0; range < ranges.size() && amount.isPresent(); range++) {
            int along = range;
            if (ranges.get(range).param().equals(amount.get())
                    && IntStream.range(0, lines(range))
                            .allMatch(line -> setting(index(
                                            along, line, ranges.get(along).all().size() - 1))
                                    .filter(trials::monotonic)
                                    .isPresent())) {
                return OptionalInt.of(range);
            }
        }
        return OptionalInt.empty();
    }

    private int lines(int range) {
        return (int) (Study.settings(ranges) / ranges.get(range).all().size());
    }

    private int index(int range, int line, int value) {
        return range == ranges.size() - 1 ? line * columns + value : value * columns + line;
    }

    /** The tightest setting that meets the goals. Each trial that is made on the way is shown to the listener. */
    public Optional<Trial> tightest(TrialRunner trials, Progress progress, Consumer<Trial> listener) {
        Function<Spec<Algorithm>, Trial> trial = limiter -> {
            Trial made = trials.trial(limiter, progress);
            listener.accept(made);
            return made;
        };
        Predicate<Spec<Algorithm>> meets = limiter -> goals.metBy(trial.apply(limiter));
        OptionalInt range = monotonicKnob(trials);
        if (range.isEmpty()) {
            // If none of the promising ones will do, the rest are run too, so that the listener learns what conflicts.
            Set<Spec<Algorithm>> tried = ConcurrentHashMap.newKeySet();
            return first(limiter -> !trials.locksOut(limiter)
                            && trials.promising(limiter, progress)
                            && tried.add(limiter)
                            && meets.test(limiter))
                    .or(() -> first(
                            limiter -> !trials.locksOut(limiter) && !tried.contains(limiter) && meets.test(limiter)))
                    .map(trial);
        }
        // Admitted abuse grows with the amount, so on each line only the least amount that loses little enough can do.
        Predicate<Spec<Algorithm>> losesLittle = limiter -> !trials.locksOut(limiter)
                && !goals.losesTooMuch(trial.apply(limiter).values());
        return first(
                        inOrder(IntStream.range(0, lines(range.getAsInt()))
                                .parallel()
                                .map(line -> bisect(range.getAsInt(), line, losesLittle))),
                        meets)
                .map(trial);
    }

    /** The index of the least amount on this line that passes, or of the largest if none does. */
    private int bisect(int range, int line, Predicate<Spec<Algorithm>> passes) {
        int low = 0;
        for (int high = ranges.get(range).all().size() - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (passes.test(setting(index(range, line, middle)).orElseThrow())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return index(range, line, low);
    }
}
