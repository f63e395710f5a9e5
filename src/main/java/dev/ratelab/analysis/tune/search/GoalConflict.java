package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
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
import java.util.stream.IntStream;

/**
 * Why no setting meets the goals.
 *
 * @param clashes each smallest set of goals that no setting meets together; empty if every setting locks a request out
 * @param nearest for each goal, the setting that comes closest to it while it misses the fewest other goals
 */
public record GoalConflict(List<List<Measure>> clashes, Map<Measure, Trial> nearest) {
    /** A sentence for each clash. */
    public List<Message> describe(Goals goals) {
        return clashes.stream()
                .map(clash -> Message.of(
                        "analysis.tune.answer.conflict",
                        clash.size(),
                        Message.allOf(clash.stream().map(goals::describe).toList())))
                .toList();
    }

    /** Takes trials as they are made, and keeps only what is needed to describe a conflict. */
    public static final class Collector implements Consumer<Trial> {
        private final Goals goals;
        private final List<Measure> measures;

        /** Each combination of goals that some setting met, with a bit for each. */
        private final IntSet met = new IntOpenHashSet();

        private final Map<Measure, Trial> nearest = new EnumMap<>(Measure.class);

        public Collector(Goals goals) {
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
            int missed = trial.missed(goals).stream()
                    .mapToInt(measure -> 1 << measures.indexOf(measure))
                    .sum();
            return (1 << measures.size()) - 1 - missed;
        }

        /** The nearest settings are measured again, because the search may have stopped before their worst figures. */
        public synchronized GoalConflict conflict(Function<Spec<Algorithm>, Trial> measureAgain) {
            if (met.isEmpty()) {
                return new GoalConflict(List.of(), Map.of());
            }
            // Counting upward visits each set of goals after all its subsets.
            IntList clashes = new IntArrayList();
            IntStream.range(1, 1 << measures.size())
                    .filter(set -> met.intStream().noneMatch(mask -> (mask & set) == set))
                    .filter(set -> clashes.intStream().noneMatch(smaller -> (smaller & set) == smaller))
                    .forEachOrdered(clashes::add);
            int involved = clashes.intStream().reduce(0, (a, b) -> a | b);
            Map<Measure, Trial> kept = new EnumMap<>(nearest);
            kept.keySet().retainAll(members(involved));
            kept.replaceAll((measure, trial) -> measureAgain.apply(trial.limiter()));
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
