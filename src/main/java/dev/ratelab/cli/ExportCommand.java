package dev.ratelab.cli;

import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.export.Export;
import dev.ratelab.export.ExportMeasurement;
import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.Target;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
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

/** Prints a policy as a product's config, or a scenario's traffic as a load test. */
@Command(name = "export")
final class ExportCommand implements Runnable {
    /** Lets the help list the targets. */
    static final class Ids implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Exports.idsWithLoadTests().iterator();
        }
    }

    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Option(names = "--to", required = true, paramLabel = "TARGET", completionCandidates = Ids.class)
    private String target = "";

    @Mixin
    private PolicyOption.One policy;

    @Option(names = "--client", paramLabel = "HOW")
    private @Nullable String client;

    @Option(names = "--tier", paramLabel = "HOW")
    private @Nullable String tier;

    @Option(names = "--lane", paramLabel = "OUT.json")
    private @Nullable Path lane;

    @Option(names = "--no-measure")
    private boolean unmeasured;

    @Option(names = "--url", paramLabel = "URL")
    private @Nullable String url;

    @Override
    public void run() {
        Exports.findLoadTest(target).ifPresentOrElse(this::exportLoadTest, this::exportPolicy);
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
                        scenario, traffic, chosenPolicy(scenario), server, terminal.progress(traffic.expected())));
        terminal.print(test.text());
        test.notes().forEach(terminal::note);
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
        Policy chosen = chosenPolicy(scenario);
        // This first export refuses what cannot be expressed, before any log is read.
        Export withoutTraffic = Exports.export(to, scenario, chosen, Optional.empty());
        if (unmeasured || withoutTraffic.isPolicyFile()) {
            print(withoutTraffic, scenario);
        } else if (scenario.sources().isEmpty()) {
            print(withoutTraffic, scenario);
            terminal.note(Message.of("cli.export.noTraffic"));
        } else {
            Traffic traffic = input.withTraffic(scenario, read -> read);
            Export export = Exports.export(to, scenario, chosen, Optional.of(traffic));
            ExportMeasurement measurement = input.guarded(
                    scenario,
                    () -> ExportMeasurement.of(export, scenario, traffic, terminal.progress(2 * traffic.expected())));
            print(export, scenario);
            terminal.note(measurement.description());
        }
    }

    private void print(Export export, Scenario scenario) {
        if (lane != null) {
            input.save(export.addLaneTo(scenario), lane);
        }
        terminal.print(export.text());
        export.remarks().forEach(terminal::note);
        Exports.betterTargets(export).ifPresent(terminal::note);
    }

    /** The policy, with the options that say how to tell callers apart. */
    private Policy chosenPolicy(Scenario scenario) {
        return with(with(policy.of(scenario), Identify.CLIENT, client), Identify.TIER, tier);
    }

    private static <T> Policy with(Policy policy, Param<T> field, @Nullable String text) {
        if (text == null) {
            return policy;
        }
        Kind<T> kind = field.kind();
        return Identify.with(policy, field, InputException.within("--" + field.name(), () -> kind.parse(text)));
    }
}
