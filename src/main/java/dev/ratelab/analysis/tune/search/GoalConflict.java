package dev.ratelab.analysis.tune.search;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;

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
                .map(clash -> clash.stream().map(goals::describe).toList())
                .map(each -> Message.of("analysis.tune.answer.conflict", each.size(), Message.allOf(each)))
                .toList();
    }

    /** Takes trials as they are made, and keeps only what is needed to describe a conflict. */
    public static final class Collector implements Consumer<Trial> {
        private final Goals goals;
        /** For each setting, the goals that it missed. */
        private final Set<List<Measure>> missed = new HashSet<>();

        private final Map<Measure, Trial> nearest = new EnumMap<>(Measure.class);

        public Collector(Goals goals) {
            this.goals = goals;
        }

        @Override
        public synchronized void accept(Trial trial) {
            if (trial.locksOut()) {
                return;
            }
            missed.add(trial.missed(goals));
            for (Measure measure : goals.measures()) {
                Goals others = goals.without(measure);
                Comparator<Trial> order = Comparator.comparingInt(
                                (Trial each) -> each.missed(others).size())
                        .thenComparingDouble(each -> each.value(measure))
                        .thenComparingDouble(each -> goals.allowance(each.limiter()))
                        .thenComparing(each -> each.limiter().describe());
                nearest.merge(measure, trial, BinaryOperator.minBy(order));
            }
        }

        /** The nearest settings are measured again, because the search may have stopped before their worst figures. */
        public synchronized GoalConflict conflict(Function<Spec<Algorithm>, Trial> measureAgain) {
            List<Measure> measures = goals.measures();
            List<List<Measure>> clashes = new ArrayList<>();
            // Counting upward visits each set of goals after all its subsets.
            for (long bits = 1; bits < 1L << measures.size() && !missed.isEmpty(); bits++) {
                List<Measure> set = BitSet.valueOf(new long[] {bits}).stream()
                        .mapToObj(measures::get)
                        .toList();
                boolean met = missed.stream().anyMatch(each -> Collections.disjoint(each, set));
                if (!met && clashes.stream().noneMatch(set::containsAll)) {
                    clashes.add(set);
                }
            }
            Map<Measure, Trial> kept = new EnumMap<>(nearest);
            kept.keySet().retainAll(clashes.stream().flatMap(List::stream).toList());
            kept.replaceAll((measure, trial) -> measureAgain.apply(trial.limiter()));
            return new GoalConflict(clashes, kept);
        }
    }
}
