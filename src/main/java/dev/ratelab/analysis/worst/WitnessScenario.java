package dev.ratelab.analysis.worst;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.pattern.Bursts;
import dev.ratelab.traffic.pattern.TrafficPattern;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Puts a witness in a scenario as bursts, so that it is saved with it and needs no file of its own. */
public final class WitnessScenario {
    private static final int MOST_SOURCES = 8;
    private static final int MOST_INSTANTS = 20_000;

    /** Bursts that are alike. At one instant, those of a lower rank go first. */
    private record Volley(int rank, String client, int cost, int size) {}

    private WitnessScenario() {}

    /** The scenario with the witness in place of its traffic, unless that is recorded or has too many different bursts. */
    public static Optional<Scenario> load(Scenario scenario, Finding finding) {
        Witness witness = finding.witness();
        if (witness.recorded()) {
            return Optional.empty();
        }
        Map<Volley, List<Long>> instants = new LinkedHashMap<>();
        int volleys = 0;
        for (int from = 0, to = 1, rank = 0; from < witness.size(); to++) {
            boolean sameInstant = to < witness.size() && witness.timeNanos(to) == witness.timeNanos(from);
            if (!sameInstant
                    || witness.cost(to) != witness.cost(from)
                    || !witness.caller(to).equals(witness.caller(from))) {
                instants.computeIfAbsent(
                                new Volley(rank, witness.caller(from).client(), witness.cost(from), to - from),
                                unused -> new ArrayList<>())
                        .add(witness.timeNanos(from));
                if (instants.size() > MOST_SOURCES || ++volleys > MOST_INSTANTS) {
                    return Optional.empty();
                }
                rank = sameInstant ? rank + 1 : 0;
                from = to;
            }
        }
        List<Source> sources = new ArrayList<>();
        instants.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> entry.getKey().rank()))
                .forEachOrdered(
                        entry -> sources.add(source(witness.request(), entry.getKey(), entry.getValue(), sources)));
        return Optional.of(load(scenario, finding, sources));
    }

    /** The scenario with these sources of the witness, its peak span set to show the figure. */
    public static Scenario load(Scenario scenario, Finding finding, List<Source> sources) {
        Witness witness = finding.witness();
        long endNanos = (witness.size() == 0 ? 0 : witness.timeNanos(witness.size() - 1)) + 1 + finding.spanNanos();
        long stepNanos = finding.spanNanos();
        return new Scenario(scenario.settings()
                        .without(Scenario.START)
                        .without(Scenario.EXPECT)
                        .with(
                                Scenario.DESCRIPTION,
                                "Worst-case traffic: one key gets " + Numbers.grouped(finding.admitted())
                                        + " served in " + Durations.label(finding.spanNanos()) + ".")
                        .with(
                                Scenario.DURATION,
                                Math.min(
                                        InputLimits.SIMULATED_NANOS,
                                        Math.max(
                                                endNanos - stepNanos,
                                                (endNanos - 2) / stepNanos * stepNanos + stepNanos / 2)))
                        .with(Scenario.PEAK_SPAN, finding.spanNanos()))
                .withSources(sources);
    }

    private static Source source(RepeatedRequest request, Volley volley, List<Long> instants, List<Source> before) {
        Operation operation = request.operation();
        boolean placed = volley.client().equals(request.client());
        Settings settings = Settings.NONE
                .with(
                        Source.NAME,
                        Words.unique(
                                "Worst case", before.stream().map(Source::name).toList()))
                .with(
                        Source.PATTERN,
                        new Spec<TrafficPattern>(
                                new Bursts(),
                                Settings.NONE
                                        .with(Bursts.SIZE, (long) volley.size())
                                        .with(Bursts.AT, List.copyOf(instants))))
                .with(Source.CLIENT, volley.client())
                .with(Source.DURATION, 0L)
                .withText(Source.TIER, request.tier())
                .withText(Source.ADDRESSES, placed ? request.address().toString() : "")
                .withText(Source.COST, volley.cost() == 1 ? "" : Integer.toString(volley.cost()))
                .withText(Source.FAILURES, operation.status() < 400 ? "" : "100%");
        boolean usual = operation.method().equals(Operation.DEFAULT.method())
                && operation.path().equals(Operation.DEFAULT.path());
        return new Source(
                usual
                        ? settings
                        : settings.with(
                                Source.ENDPOINTS,
                                Source.ENDPOINTS.kind().parse(operation.method() + " " + operation.path())));
    }
}
