package dev.ratelab.analysis;

import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Expectation;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every lane's summary for one scenario, and how the scenario's expectations fared. */
public record Results(Scenario scenario, Traffic traffic, List<Summary> lanes) {
    /** One expectation held against one policy, at both ends of a range. */
    public record Check(Summary summary, Expectation expectation) {
        public String policy() {
            return summary.name();
        }

        public Optional<String> whyUnmeasured() {
            return summary.ends().stream()
                    .flatMap(end -> end.whyUnmeasured(expectation.metric()).stream())
                    .findFirst();
        }

        public boolean met() {
            return whyUnmeasured().isEmpty() && Arrays.stream(values()).allMatch(expectation::holds);
        }

        private double[] values() {
            return summary.range(end -> end.value(expectation.metric()));
        }

        /** "3%", "0.4% to 73.5%" or "not measured". */
        public String actual() {
            return whyUnmeasured().isPresent() ? "not measured" : Numbers.range(values(), expectation.metric()::format);
        }

        public String describe() {
            return policy() + ": " + expectation.describe() + " (it is " + actual()
                    + whyUnmeasured().map(why -> ", because " + why).orElse("") + ")";
        }
    }

    /** Runs every lane, on all cores. */
    public static Results of(Scenario scenario, Traffic traffic, Progress progress) {
        return new Results(
                scenario,
                traffic,
                OutOfMemoryAdvice.guard(
                        scenario,
                        () -> ParallelTasks.map(
                                scenario.lanes(),
                                progress,
                                (policy, own) -> SummaryCollector.report(
                                        RunSetup.of(scenario, traffic, policy), scenario.peakSpanNanos(), own))));
    }

    /** The scenario's own policies, without the lane that has no limiter. */
    public List<Summary> policies() {
        return lanes.subList(0, scenario.policies().size());
    }

    public Optional<Summary> noLimiter() {
        return lanes.stream().skip(scenario.policies().size()).findFirst();
    }

    public List<Check> checks() {
        return scenario.expectations().stream()
                .flatMap(expectation -> policies().stream()
                        .filter(summary -> expectation.covers(summary.policy()))
                        .map(summary -> new Check(summary, expectation)))
                .toList();
    }

    /** The expectations whose policies are hidden. A check that was never made has not passed. */
    public List<Expectation> unchecked() {
        return scenario.expectations().stream()
                .filter(expectation -> scenario.policies().stream().noneMatch(expectation::covers))
                .toList();
    }

    /** What the user should know about the logs and the rules. */
    public List<String> notes() {
        Stream<String> unchecked = unchecked().stream()
                .map(expectation -> "not checked, because its policy is hidden: " + expectation.describe());
        Stream<String> unmeasured = checks().stream()
                .flatMap(check -> check
                        .whyUnmeasured()
                        .map(why -> "not measured, because " + why + ": "
                                + check.expectation().describe())
                        .stream())
                .distinct();
        Stream<String> allHidden = Stream.of(
                        scenario.policies().isEmpty() ? "every policy is hidden" : "",
                        scenario.sources().stream().anyMatch(Source::hidden) && traffic.callers() == 0
                                ? "every source is hidden, so there are no requests"
                                : "")
                .filter(note -> !note.isEmpty());
        return Stream.of(
                        traffic.notes().stream(),
                        lanes.stream().flatMap(lane -> lane.warnings().stream()),
                        allHidden,
                        unchecked,
                        unmeasured)
                .flatMap(notes -> notes)
                .toList();
    }
}
