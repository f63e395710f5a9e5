package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Spec;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Why no setting meets the goals.
 *
 * @param clashes each smallest set of goals that no setting met together; none if every setting locks a request out
 * @param nearest for each goal, the setting that comes closest to it while missing the fewest of the others
 */
public record GoalConflict(List<List<Measure>> clashes, Map<Measure, Trial> nearest) {
    /** "No setting has both … and …", a sentence for each clash. */
    public List<String> describe(Goals goals) {
        return clashes.stream()
                .map(clash -> "No setting in the range has "
                        + (clash.size() == 2 ? "both " : clash.size() > 2 ? "all of " : "")
                        + clash.stream().map(goals::describe).collect(Collectors.joining(" and ")) + ".")
                .toList();
    }

    /** Watches trials go by, and keeps only what a conflict is made from. */
    public static final class Watch implements Consumer<Trial> {
        private final Goals goals;
        private final List<Measure> measures;

        /** Each combination of goals that some setting met, with a bit for each. */
        private final IntSet met = new IntOpenHashSet();

        private final Map<Measure, Trial> nearest = new EnumMap<>(Measure.class);

        public Watch(Goals goals) {
            this.goals = goals;
            measures = goals.measures();
        }

        @Override
        public synchronized void accept(Trial trial) {
            if (trial.locksOut()) {
                return;
            }
            met.add(mask(trial));
            for (Measure measure : measures) {
                int own = 1 << measures.indexOf(measure);
                Comparator<Trial> order = Comparator.comparingInt((Trial each) -> -Integer.bitCount(mask(each) & ~own))
                        .thenComparingDouble(each -> each.value(measure))
                        .thenComparingDouble(each -> goals.allowance(each.limiter()))
                        .thenComparing(each -> each.limiter().describe());
                nearest.merge(measure, trial, BinaryOperator.minBy(order));
            }
        }

        private int mask(Trial trial) {
            int mask = 0;
            for (int i = 0; i < measures.size(); i++) {
                mask |= goals.meets(trial, measures.get(i)) ? 1 << i : 0;
            }
            return mask;
        }

        /** The figures that are kept are measured again by this function. */
        public synchronized GoalConflict conflict(Function<Spec<Algorithm>, Trial> inFull) {
            if (met.isEmpty()) {
                return new GoalConflict(List.of(), Map.of());
            }
            // Subsets come before the sets that hold them.
            IntList clashes = new IntArrayList();
            IntStream.range(1, 1 << measures.size())
                    .filter(set -> met.intStream().noneMatch(mask -> (mask & set) == set))
                    .filter(set -> clashes.intStream().noneMatch(smaller -> (smaller & set) == smaller))
                    .forEachOrdered(clashes::add);
            int involved = clashes.intStream().reduce(0, (a, b) -> a | b);
            Map<Measure, Trial> kept = new EnumMap<>(nearest);
            kept.keySet().retainAll(members(involved));
            kept.replaceAll((measure, trial) -> inFull.apply(trial.limiter()));
            return new GoalConflict(clashes.intStream().mapToObj(this::members).toList(), kept);
        }

        private List<Measure> members(int set) {
            return IntStream.range(0, measures.size())
                    .filter(i -> (set >> i & 1) != 0)
                    .mapToObj(measures::get)
                    .toList();
        }
    }
}
