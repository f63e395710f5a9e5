package dev.ratelab.cli;

import dev.ratelab.export.Export;
import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.Target;
import dev.ratelab.export.Translation;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Prints one policy as a product's config, and says on standard error how the config's own model"
                + " decides the scenario's traffic.",
        footer = {
            "%nExamples:",
            "  ratelab export boundary-burst --to nginx --policy \"Token bucket\" > rate-limits.conf",
            "  ratelab export tiers --policy \"By tier\" --to nginx --client header:X-API-Key --tier header:X-Plan"
        })
final class ExportCommand implements Runnable {
    /** Lets the help list the targets. */
    static final class Ids implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Exports.idsWithLoadTest().iterator();
        }
    }

    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "TARGET",
            completionCandidates = Ids.class,
            description = "One of ${COMPLETION-CANDIDATES}. k6 is a load test of the traffic.")
    private String target = "";

    @Mixin
    private PolicyOption.One policy;

    @Option(
            names = "--client",
            paramLabel = "HOW",
            description =
                    "What names a client: address, or a header as in header:X-API-Key. Default: the header that the log is keyed by, or the address.")
    private @Nullable String client;

    @Option(names = "--tier", paramLabel = "HOW", description = "The header that gives the tier, as in header:X-Tier.")
    private @Nullable String tier;

    @Option(
            names = "--lane",
            paramLabel = "OUT.json",
            description = "Also saves the scenario with the config's model as one more policy.")
    private @Nullable Path lane;

    @Option(names = "--no-measure", description = "Does not run the traffic.")
    private boolean unmeasured;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Where a k6 test sends. Default: " + LoadTestTarget.DEFAULT_URL + ".")
    private @Nullable String url;

    private Policy identified(Scenario scenario) {
        return with(with(policy.of(scenario), Identify.CLIENT, client), Identify.TIER, tier);
    }

    private static <T> Policy with(Policy policy, Param<T> field, @Nullable String text) {
        return text == null
                ? policy
                : Identify.with(
                        policy,
                        field,
                        InputException.within(
                                "--" + field.name(), () -> field.kind().parse(text)));
    }

    private void exportLoadTest(LoadTestTarget tool) {
        if (lane != null) {
            throw InputException.of("cli.export.laneWithLoadTest", tool.id());
        }
        Scenario scenario = input.scenario();
        String server = Objects.requireNonNullElse(url, LoadTestTarget.DEFAULT_URL);
        LoadTestTarget.LoadTest test = input.withTraffic(
                scenario,
                traffic -> tool.write(
                        scenario, traffic, identified(scenario), server, terminal.progress(traffic.expected())));
        terminal.print(test.text());
        test.notes().forEach(terminal::note);
    }

    @Override
    public void run() {
        Exports.findLoadTest(target).ifPresentOrElse(this::exportLoadTest, this::exportPolicy);
    }

    private void exportPolicy() {
        if (url != null) {
            throw InputException.of(
                    "cli.export.urlWithoutLoadTest",
                    Message.anyOf(
                            Exports.LOAD_TESTS.stream().map(LoadTestTarget::id).toList()));
        }
        Target to = Exports.find(target);
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, lane);
        Policy chosen = identified(scenario);
        boolean translates = !to.equals(Exports.JSON) && !unmeasured;
        // Refuses what cannot be expressed before any log is read.
        Export export = Exports.export(to, scenario, chosen, Optional.empty());
        String result = "";
        if (translates && scenario.sources().isEmpty()) {
            result = "Not measured: there is no traffic; give a log with --log.";
        } else if (translates) {
            Traffic traffic = input.withTraffic(scenario, read -> read);
            Export timed = Exports.export(to, scenario, chosen, Optional.of(traffic));
            result = input.guarded(
                            scenario,
                            () -> Translation.measure(
                                    timed, scenario, traffic, terminal.progress(2 * traffic.expected())))
                    .sentence();
            export = timed;
        }
        if (lane != null) {
            input.save(export.addLaneTo(scenario), lane);
        }
        terminal.print(export.text());
        export.remarks().forEach(terminal::note);
        if (!result.isEmpty()) {
            terminal.note(result);
        }
    }
}
