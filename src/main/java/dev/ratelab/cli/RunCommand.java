package dev.ratelab.cli;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.chart.lane.LanesFigure;
import dev.ratelab.cli.option.ChartOptions;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.io.Disk;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.report.DecisionsCsv;
import dev.ratelab.report.ResultsJson;
import dev.ratelab.report.Tables;
import dev.ratelab.report.html.HtmlReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run")
final class RunCommand implements Callable<Integer> {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Option(names = "--json")
    private boolean json;

    @Option(names = "--decisions", paramLabel = "OUT.csv")
    private @Nullable Path decisions;

    @Mixin
    private ChartOptions chart;

    @Option(names = "--report", paramLabel = "OUT.html")
    private @Nullable Path report;

    @Option(names = "--save", paramLabel = "OUT.json")
    private @Nullable Path saved;

    @Override
    public Integer call() {
        Scenario scenario = input.scenario();
        input.checkOutputs(scenario, decisions, chart.file(), report, saved);
        chart.checkName();
        Results results = input.withTraffic(
                scenario,
                traffic -> chart.file() == null && report == null
                        ? Results.of(
                                scenario,
                                traffic,
                                terminal.progress(
                                        traffic.expected() * scenario.lanes().size()))
                        : runAndDraw(scenario, traffic));
        Traffic traffic = results.traffic();
        if (decisions != null) {
            DecisionsCsv.save(
                    decisions,
                    scenario,
                    traffic,
                    terminal.progress(traffic.expected() * scenario.policies().size()));
        }

        if (saved != null) {
            input.save(scenario, saved);
        }
        // The notes about reading the logs have been printed already.
        results.notes().stream()
                .filter(note -> !traffic.readingNotes().contains(note))
                .forEach(terminal::note);
        caveats(scenario).forEach(terminal::note);
        terminal.print(json ? ResultsJson.write(results) : text(results));
        List<Results.Check> failed =
                results.checks().stream().filter(check -> !check.met()).toList();
        if (json) {
            failed.forEach(check -> terminal.note(Message.of("cli.commands.notMet", check.description())));
        }
        return failed.isEmpty() && results.unchecked().isEmpty() ? Cli.DONE : Cli.NOT_MET;
    }

    /** Where a product's limiter is idealised in a way that changes the figures. Each caveat is given once. */
    private static Collection<Message> caveats(Scenario scenario) {
        Map<Message, Message> notes = new LinkedHashMap<>();
        scenario.policies().stream()
                .flatMap(policy -> policy.activeRules().stream())
                .flatMap(rule -> rule.stages().stream())
                .map(rule -> rule.limiter().type())
                .filter(type -> !type.shortCaveat().equals(Message.NONE))
                .forEach(type -> notes.putIfAbsent(
                        type.caveat(), Message.of("text.general.placed", type.title(), type.caveat())));
        return notes.values();
    }

    private Results runAndDraw(Scenario scenario, Traffic traffic) {
        int passes = 2 + (report == null ? 0 : HtmlReport.PASSES);
        Progress progress =
                terminal.progress(passes * traffic.expected() * scenario.lanes().size());
        LanesFigure lanes = LanesFigure.run(scenario, traffic, progress);
        Results results = new Results(scenario, traffic, lanes.summaries());
        chart.save(() -> lanes.titled(scenario.name()));
        if (report != null) {
            Disk.save(report, HtmlReport.write(results, input.logs(), lanes::inReport, progress));
        }
        return results;
    }

    private static String text(Results results) {
        Traffic traffic = results.traffic();
        Message heading = Message.of(
                "cli.commands.runHeading",
                Words.printable(results.scenario().name()),
                Counted.CLIENTS.of(traffic.clients()),
                Durations.brief(traffic.endNanos()));
        return heading.text() + "\n"
                + Tables.of(results).stream()
                        .map(titled ->
                                "\n" + titled.title() + "\n" + titled.table().plain())
                        .collect(Collectors.joining());
    }
}
