package dev.ratelab.cli;

import dev.ratelab.format.ScenarioFile;
import dev.ratelab.format.export.Export;
import dev.ratelab.format.export.K6Script;
import dev.ratelab.format.export.Target;
import dev.ratelab.format.export.Targets;
import dev.ratelab.format.export.Translation;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Prints one policy as a product's config, and says on standard error how the config's own model"
                + " decides the scenario's traffic.",
        footer = {
            "%nExample:",
            "  ratelab export boundary-burst --to nginx --policy \"Token bucket\" > rate-limits.conf"
        })
final class ExportCommand implements Runnable {
    /** Lets the help list the targets. */
    static final class Ids implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Targets.idsWithLoadTest().iterator();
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
            names = "--lane",
            paramLabel = "OUT.json",
            description = "Also saves the scenario with the config's model as one more policy.")
    private @Nullable Path lane;

    @Option(names = "--no-measure", description = "Does not run the traffic.")
    private boolean unmeasured;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "Where a k6 test sends. Default: " + K6Script.USUAL_URL + ".")
    private @Nullable String url;

    private void exportLoadTest() {
        Scenario scenario = input.scenario();
        K6Script script = input.withTraffic(
                scenario,
                traffic -> K6Script.of(
                        scenario,
                        traffic,
                        policy.of(scenario),
                        Objects.requireNonNullElse(url, K6Script.USUAL_URL),
                        terminal.progress(traffic.expected())));
        terminal.print(script.text());
        script.notes().forEach(terminal::note);
    }

    @Override
    public void run() {
        boolean loadTest = target.strip().equalsIgnoreCase(K6Script.ID);
        if (loadTest ? lane != null : url != null) {
            throw new InputException(loadTest ? "--lane does not go with --to k6" : "--url goes only with --to k6");
        }
        if (loadTest) {
            exportLoadTest();
            return;
        }
        Target to = Targets.find(target);
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, lane);
        Policy chosen = policy.of(scenario);
        boolean translates = !to.equals(Targets.JSON) && !unmeasured;
        // Refuses what cannot be expressed before any log is read.
        Export export = Targets.export(to, chosen, Targets.startEpochNanos(scenario));
        String result = "";
        if (translates && scenario.sources().isEmpty()) {
            result = "Not measured: there is no traffic; give a log with --log.";
        } else if (translates) {
            Translation translation = input.withTraffic(
                    scenario,
                    traffic -> Translation.measure(
                            Targets.export(to, chosen, traffic.startEpochNanos()),
                            scenario,
                            traffic,
                            terminal.progress(2 * traffic.expected())));
            export = translation.export();
            result = translation.sentence();
        }
        if (lane != null) {
            ScenarioFile.save(export.addLaneTo(scenario), lane);
        }
        terminal.print(export.text());
        export.remarks().forEach(terminal::note);
        if (!result.isEmpty()) {
            terminal.note(result);
        }
    }
}
