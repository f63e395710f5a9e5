package dev.ratelab.export;

import dev.ratelab.analysis.Disagreement;
import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.model.Address;
import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.Origin;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.report.Unit;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an export does to the user's own traffic, against the policy that it came from. */
public sealed interface Translation {
    /** Whether the config is known to decide every request as the policy does. */
    boolean same();

    String sentence();

    /** The traffic does not show what the config tells callers apart by. */
    record Unmeasured(String reason) implements Translation {
        @Override
        public boolean same() {
            return false;
        }

        @Override
        public String sentence() {
            return "Not measured: " + reason + ".";
        }
    }

    /** There is one disagreement, or on a log of whole seconds one for each end of the range. */
    record Measured(List<Disagreement> ends, List<String> causes, boolean reacts) implements Translation {
        @Override
        public boolean same() {
            return ends.stream().allMatch(end -> end.differing() == 0);
        }

        /** "Same decision on all 48,210 requests." or "312 of 48,210 requests differ (…), because …." */
        @Override
        public String sentence() {
            String requests = Words.count(ends.get(0).requests(), "request");
            if (same()) {
                return "Same decision on all " + requests + ".";
            }
            String kinds = Stream.of(
                            Map.entry(count(Disagreement::refused), " refused instead of served"),
                            Map.entry(count(Disagreement::served), " served instead of refused"),
                            Map.entry(count(Disagreement::retimed), " served at another time"))
                    .filter(kind -> !kind.getKey().equals("0"))
                    .map(kind -> kind.getKey() + kind.getValue())
                    .collect(Collectors.joining(", "));
            String differing = count(Disagreement::differing);
            return differing + " of " + requests + (differing.equals("1") ? " differs (" : " differ (") + kinds + ")"
                    + (causes.isEmpty() ? "" : ", because " + String.join("; and because ", causes)) + "."
                    + (reacts ? " These clients react to replies, so one difference leads to others." : "");
        }

        private String count(ToLongFunction<Disagreement> figure) {
            return Unit.COUNT.write(
                    ends.stream().mapToLong(figure).asDoubleStream().toArray());
        }
    }

    /** Runs the policy on the traffic, and the config's model on the same requests as the config would see their callers. */
    static Translation measure(Export export, Scenario scenario, Traffic traffic, Progress progress) {
        Optional<String> unknown = DeployedTraffic.whyUnknown(export, traffic);
        if (unknown.isPresent()) {
            return new Unmeasured(unknown.get());
        }
        List<Disagreement> ends = ParallelTasks.map(
                traffic.ends(),
                progress,
                (end, watchful) -> Disagreement.between(
                        RunSetup.of(scenario, end, export.policy()),
                        RunSetup.of(scenario, DeployedTraffic.of(export, end), export.model()),
                        watchful));
        boolean differs = ends.stream().anyMatch(end -> end.differing() > 0);
        return new Measured(ends, differs ? causes(export, traffic) : List.of(), traffic.reacts());
    }

    private static List<String> causes(Export export, Traffic traffic) {
        List<String> causes = new ArrayList<>(reasons(export, when -> switch (when) {
            case ALWAYS -> true;
            case WITH_COSTS -> !traffic.hasUnitCosts();
            case WITH_IPV6 ->
                callers(traffic)
                        .anyMatch(caller -> traffic.origin(caller) instanceof Address address && !address.isV4());
            case WITH_CLIENTS_UNLIKE_ADDRESSES -> !hasOneAddressPerClient(traffic);
            case WITHOUT_CLIENT_HEADER ->
                !traffic.logs().isEmpty()
                        && callers(traffic)
                                .anyMatch(caller -> Address.looksLikeOne(traffic.clientKey(traffic.client(caller))));
            case WITHOUT_TIER -> traffic.tiers().contains("");
            case RARELY -> false;
        }));
        if (DeployedTraffic.movesAnAddress(export, traffic)) {
            causes.add("the requests came through a proxy that is not among the trusted ones");
        }
        return causes.isEmpty() ? reasons(export, when -> when == Departure.When.RARELY) : causes;
    }

    private static List<String> reasons(Export export, Predicate<Departure.When> shows) {
        return export.departures().stream()
                .filter(departure -> shows.test(departure.when()))
                .map(Departure::reason)
                .toList();
    }

    private static IntStream callers(CallerDirectory directory) {
        return IntStream.range(0, directory.callers());
    }

    private static boolean hasOneAddressPerClient(CallerDirectory directory) {
        Map<Origin, Integer> clients = new HashMap<>();
        return callers(directory)
                        .allMatch(caller ->
                                clients.computeIfAbsent(directory.origin(caller), unused -> directory.client(caller))
                                        == directory.client(caller))
                && clients.size() == directory.clients();
    }
}
