package dev.ratelab.format.export;

import dev.ratelab.analysis.Disagreement;
import dev.ratelab.model.Address;
import dev.ratelab.model.Directory;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an export's model does to the user's own traffic, against the policy that it came from. */
public record Translation(Export export, Disagreement disagreement, List<String> causes, boolean reacts) {
    public static Translation measure(Export export, Scenario scenario, Traffic traffic, Progress progress) {
        Setup own = Setup.of(scenario, traffic, export.policy());
        Disagreement found = Disagreement.between(own, own.with(export.model()), progress);
        Predicate<Departure> applies = departure -> switch (departure.when()) {
            case ALWAYS -> true;
            case WITH_COSTS -> found.costly();
            case WITH_IPV6 -> hasIpv6(traffic);
            case RARELY -> false;
        };
        List<String> causes = reasons(export, applies);
        return new Translation(
                export,
                found,
                causes.isEmpty() ? reasons(export, departure -> departure.when() == Departure.When.RARELY) : causes,
                traffic.reacts());
    }

    private static List<String> reasons(Export export, Predicate<Departure> test) {
        return export.departures().stream().filter(test).map(Departure::reason).toList();
    }

    private static boolean hasIpv6(Directory directory) {
        return IntStream.range(0, directory.callers())
                .anyMatch(caller -> directory.origin(caller) instanceof Address address && !address.isV4());
    }

    public boolean same() {
        return disagreement.differing() == 0;
    }

    /** "Same decision on all 48,210 requests." or "312 of 48,210 requests differ (…), because …." */
    public String sentence() {
        String requests = Words.count(disagreement.requests(), "request");
        if (same()) {
            return "Same decision on all " + requests + ".";
        }
        String kinds = Stream.of(
                        Map.entry(disagreement.refused(), " refused instead of served"),
                        Map.entry(disagreement.served(), " served instead of refused"),
                        Map.entry(disagreement.retimed(), " served at another time"))
                .filter(kind -> kind.getKey() > 0)
                .map(kind -> Numbers.grouped(kind.getKey()) + kind.getValue())
                .collect(Collectors.joining(", "));
        return Numbers.grouped(disagreement.differing()) + " of " + requests
                + (disagreement.differing() == 1 ? " differs (" : " differ (") + kinds + ")"
                + (causes.isEmpty() ? "" : ", because " + String.join("; and because ", causes)) + "."
                + (reacts ? " These clients react to replies, so one difference leads to others." : "");
    }
}
