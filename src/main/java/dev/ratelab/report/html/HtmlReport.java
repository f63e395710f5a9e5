package dev.ratelab.report.html;

import dev.ratelab.analysis.ClientTable;
import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.PolicyDiff;
import dev.ratelab.analysis.Results;
import dev.ratelab.log.LogFacts;
import dev.ratelab.log.Logs;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Param;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.report.ClientsText;
import dev.ratelab.report.DiffText;
import dev.ratelab.report.Table;
import dev.ratelab.report.Tables;
import dev.ratelab.report.Unit;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** One page that needs no other file: a run's figures and chart, who is affected, the logs and the settings. */
public final class HtmlReport {
    /** About how many times a report goes through the traffic for each policy. */
    public static final int PASSES = 4;

    /** The run's lanes as an svg element, in either theme. */
    @FunctionalInterface
    public interface Chart {
        String svg(boolean dark);
    }

    private static final int MOST_ROWS = 15;

    private final Results results;
    private final Scenario scenario;
    private final Traffic traffic;
    private final Progress progress;
    private final Page page;

    private HtmlReport(Results results, Progress progress) {
        this.results = results;
        this.progress = progress;
        scenario = results.scenario();
        traffic = results.traffic();
        page = new Page(scenario.name() + " — RateLab");
    }

    /** The logs are those that the run's traffic was read through, so none is parsed again. */
    public static String write(Results results, Logs logs, Chart lanes, Progress progress) {
        HtmlReport report = new HtmlReport(results, progress);
        report.addHead();
        report.addResults(lanes);
        if (report.hasRequests()) {
            report.addDiffs();
            report.addClients();
        }
        results.scenario().sources().stream()
                .filter(source -> !source.hidden() && !source.logs().isEmpty())
                .forEach(source -> report.addLog(source, logs.inspect(source, progress, share -> {})));
        report.addSettings(logs.showsKeys() ? results.scenario() : KeyHiding.in(results.scenario(), results.traffic()));
        return report.page.finish();
    }

    private boolean hasRequests() {
        return results.lanes().stream().anyMatch(lane -> lane.offered() > 0);
    }

    private void addHead() {
        Instant start = Instant.EPOCH.plusNanos(traffic.startEpochNanos());
        page.text("h1", scenario.name());
        page.text(
                "p.muted",
                Words.count(traffic.clients(), "client") + " over " + Durations.brief(traffic.endNanos()) + "."
                        + (start.equals(Traffic.DEFAULT_START) ? "" : " Time zero is " + start + "."));
        scenario.settings().find(Scenario.DESCRIPTION).ifPresent(text -> page.text("p", text));
        if (!hasRequests()) {
            page.text("p.note", "There are no requests.");
        }
        results.notes().forEach(note -> page.text("p.note", note));
    }

    /** The chart follows the first table, since the others can run to pages. */
    private void addResults(Chart lanes) {
        List<Tables.Titled> tables = Tables.of(results);
        page.text("h2", "Results");
        tables.stream().limit(1).forEach(this::addTable);
        page.figure("light", lanes.svg(false)).figure("dark", lanes.svg(true));
        tables.stream().skip(1).forEach(this::addTable);
    }

    private void addTable(Tables.Titled titled) {
        page.within("section", () -> page.text("h3", titled.title()).table(Tidy.withoutRepeats(titled.table())));
    }

    private void addDiffs() {
        List<Policy> policies = scenario.policies();
        if (policies.size() < 2) {
            return;
        }
        page.text("h2", "What would change");
        RunSetup first = RunSetup.of(scenario, traffic, policies.get(0));
        for (PolicyDiff diff : PolicyDiff.ofEach(first, policies.subList(1, policies.size()), progress)) {
            page.within("section", () -> {
                page.text("h3", DiffText.title(diff));
                DiffText.verdict(diff).forEach(sentence -> page.text("p", sentence));
                DiffText.notes(diff).forEach(note -> page.text("p.note", note));
                addFirstRows(
                        DiffText.rows("client", diff.clients(), MOST_ROWS),
                        diff.clients().size());
            });
        }
    }

    private void addClients() {
        page.text("h2", "Most affected clients");
        ParallelTasks.map(scenario.policies(), progress, this::clientsSection)
                .forEach(section -> page.within("section", section));
    }

    /** Keeps only what it will write, since a whole table of clients may be large. */
    private Runnable clientsSection(Policy policy, Progress watchful) {
        ClientTable clients =
                ClientTable.of(RunSetup.of(scenario, traffic, policy), scenario.peakSpanNanos(), watchful);
        int[] rows = clients.rows("", ClientTable.Column.REJECTED, true);
        long affected = Arrays.stream(rows)
                .filter(client -> Arrays.stream(clients.range(end -> (double) end.rejected(client)))
                                .sum()
                        > 0)
                .count();
        Table worst = Tidy.withColumns(
                ClientsText.table(clients, Arrays.stream(rows).limit(Math.min(affected, MOST_ROWS))),
                column -> Tidy.tellsApart(ClientTable.Column.values()[column], traffic));
        String verdict = affected == 0
                ? "No client is refused."
                : "Refuses requests of "
                        + Unit.COUNT.write(clients.range(end -> (double) Arrays.stream(rows)
                                .filter(client -> end.rejected(client) > 0)
                                .count()))
                        + " of " + Words.count(rows.length, "client") + ".";
        return () -> {
            page.text("h3", policy.name()).text("p", verdict);
            addFirstRows(worst, affected);
        };
    }

    private void addFirstRows(Table table, long clients) {
        if (clients > 0) {
            page.table(table);
        }
        if (clients > table.rows().size()) {
            page.text("p.muted", "The first " + table.rows().size() + " of " + Words.count(clients, "client") + ".");
        }
    }

    private void addLog(Source source, LogFacts facts) {
        page.text("h2", "The log " + source.name());
        page.within(
                "section",
                () -> page.text(
                                "p",
                                facts.formatTitle() + ": " + Words.count(facts.requests(), "request") + " from "
                                        + Words.count(facts.clients(), "client") + ", " + facts.range() + ".")
                        .within("div.beside", () -> facts.tables().forEach(page::table)));
    }

    private void addSettings(Scenario named) {
        // The page is made to be passed on, and where a log lies on this machine is nobody else's business.
        Scenario shown = named.withSources(named.sources().stream()
                .map(source -> source.logs().isEmpty()
                        ? source
                        : source.withLogs(source.logs().stream()
                                .map(log -> Source.isFile(log) ? Source.fileName(log) : log)
                                .toList()))
                .toList());
        List<List<String>> rules = new ArrayList<>();
        for (Policy policy : named.policies()) {
            for (Rule rule : policy.rules()) {
                rules.add(List.of(
                        policy.name(),
                        rule.limiter().type().title().text(),
                        rule.limiter().describe(),
                        rule.settings().text(Rule.KEY),
                        scope(rule),
                        policy.settings().text(Policy.ALLOW)));
            }
        }
        List<String> header = List.of("policy", "limiter", "parameters", "key", "applies to", "exempt");
        page.text("h2", "Settings");
        page.within(
                "section",
                () -> page.table(Tidy.withColumns(
                        new Table(header, rules, header.size()),
                        column -> rules.stream()
                                .anyMatch(rule -> !rule.get(column).isEmpty()))));
        page.within(
                "section",
                () -> page.within(
                        "details",
                        () -> page.text("summary", "The whole scenario").text("pre", ScenarioFile.write(shown))));
    }

    private static String scope(Rule rule) {
        String match = describe(rule.match());
        return (match.isEmpty() ? "every request" : match)
                + rule.exceptions().stream()
                        .map(each -> (each.get(Match.KEEP) ? "; always " : "; not ") + describe(each))
                        .collect(Collectors.joining())
                + (rule.dryRun() ? " (dry run)" : "");
    }

    private static String describe(Settings match) {
        return Match.SECTION.fields().stream()
                .filter(field -> match.has(field) && !field.equals(Match.LOOSE_PATH))
                .map(field -> field.name() + " " + match.text((Param<?>) field))
                .collect(Collectors.joining(", "));
    }
}
