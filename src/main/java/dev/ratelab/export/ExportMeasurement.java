package dev.ratelab.export;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.compare.Disagreement;
import dev.ratelab.model.CallerDirectory;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.Origin;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How an export decides the user's own traffic, compared with the policy that it came from.
 *
 * @param same whether the config is known to decide every request as the policy does
 */
public record ExportMeasurement(boolean same, Message description) {
    /** Runs the policy on the traffic, and the config's model on the same requests as the config would see them. */
    public static ExportMeasurement of(Export export, Scenario scenario, Traffic traffic, Progress progress) {
        DeployedTraffic deployed = new DeployedTraffic(export);
        Optional<Message> missing = deployed.whatIsMissing(traffic);
        if (missing.isPresent()) {
            return new ExportMeasurement(false, missing.get());
        }
        // A log of whole seconds is run twice, once for each end of the range that its results can lie in.
        List<Disagreement> ends = ParallelTasks.map(traffic.ends(), progress, (end, taskProgress) -> {
            RunSetup config = RunSetup.of(scenario, deployed.asSeen(end), export.model());
            return Disagreement.between(RunSetup.of(scenario, end, export.policy()), config, taskProgress);
        });
        Message requests = Counted.REQUESTS.of(ends.get(0).requests());
        if (ends.stream().allMatch(end -> end.differing() == 0)) {
            return new ExportMeasurement(true, Message.of("export.measurement.same", requests));
        }
        List<Message> sentences = new ArrayList<>(List.of(counts(ends, requests)));
        causes(export, deployed, traffic)
                .forEach(cause -> sentences.add(Message.of("export.measurement.cause", cause)));
        sentences.add(traffic.reacts() ? Message.of("export.measurement.clientsReact") : Message.NONE);
        return new ExportMeasurement(false, Message.sentences(sentences));
    }

    private static Message counts(List<Disagreement> ends, Message requests) {
        Message kinds = Message.list(List.of(
                count("export.measurement.refused", ends, Disagreement::refused),
                count("export.measurement.served", ends, Disagreement::served),
                count("export.measurement.retimed", ends, Disagreement::retimed)));
        return ends.stream().allMatch(end -> end.differing() == 1)
                ? Message.of("export.measurement.oneDiffers", requests, kinds)
                : Message.of("export.measurement.severalDiffer", range(ends, Disagreement::differing), requests, kinds);
    }

    private static Message count(String key, List<Disagreement> ends, ToLongFunction<Disagreement> figure) {
        return ends.stream().mapToLong(figure).sum() == 0 ? Message.NONE : Message.of(key, range(ends, figure));
    }

    private static Message range(List<Disagreement> ends, ToLongFunction<Disagreement> figure) {
        double[] counts = ends.stream().mapToDouble(figure::applyAsLong).toArray();
        return Numbers.range(counts, count -> Numbers.grouped((long) count));
    }

    /** The known differences that this traffic can show. The rare ones are named only if there are no others. */
    private static List<Message> causes(Export export, DeployedTraffic deployed, Traffic traffic) {
        List<Message> causes = new ArrayList<>(causes(export, when -> canShow(when, traffic)));
        if (deployed.changesAnAddress(traffic)) {
            causes.add(Message.of("export.measurement.untrustedProxy"));
        }
        return causes.isEmpty() ? causes(export, when -> when == Difference.When.RARELY) : causes;
    }

    private static List<Message> causes(Export export, Predicate<Difference.When> shows) {
        Stream<Difference> shown = export.differences().stream().filter(difference -> shows.test(difference.when()));
        return shown.map(Difference::cause).toList();
    }

    private static boolean canShow(Difference.When when, Traffic traffic) {
        IntStream callers = IntStream.range(0, traffic.callers());
        return switch (when) {
            case ALWAYS -> true;
            case WITH_COSTS -> !traffic.hasUnitCosts();
            case WITH_IPV6 ->
                callers.anyMatch(caller -> traffic.origin(caller) instanceof Address address && !address.isV4());
            case WITH_CLIENTS_UNLIKE_ADDRESSES -> !hasOneAddressPerClient(traffic);
            case WITHOUT_CLIENT_HEADER ->
                !traffic.logs().isEmpty()
                        && callers.map(traffic::client).anyMatch(id -> Address.looksLikeAddress(traffic.clientKey(id)));
            case WITHOUT_TIER -> traffic.tiers().contains("");
            case RARELY -> false;
        };
    }

    private static boolean hasOneAddressPerClient(CallerDirectory directory) {
        Map<Origin, Integer> clientOfAddress = new HashMap<>();
        for (int caller = 0; caller < directory.callers(); caller++) {
            Integer earlier = clientOfAddress.put(directory.origin(caller), directory.client(caller));
            if (earlier != null && earlier != directory.client(caller)) {
                return false;
            }
        }
        return clientOfAddress.size() == directory.clients();
    }
}
