package dev.ratelab.gui.worst;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.worst.Achieved;
import dev.ratelab.analysis.worst.Exposure;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.WitnessScenario;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.gui.ChartPane;
import dev.ratelab.gui.Entry;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Staleness;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Kinds;
import dev.ratelab.model.Progress;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;

/** A panel for each policy with the most that one key can get through it, and the traffic that does so. */
public final class WorstCaseView implements View {
    private static final double LEAST_PANEL_WIDTH = 380;

    private final Session session;
    private final Worker worker;
    private final Entry span;
    private final Entry cost;
    private final Label title = Ui.paragraph("", "card-title");
    private final Label problem = Ui.paragraph("", "problem");
    private final GridPane panels = Ui.growing(Ui.styled(new GridPane(), "tiles"));
    private final Staleness staleness = new Staleness(panels);
    private final Button save;
    private final Button copy;
    private final ScrollPane root;
    private Optional<Long> spanNanos = Optional.empty();
    private Optional<Long> maxCost = Optional.empty();
    private List<WorstCasePlot> plots = List.of();
    private boolean inFront;

    private record Found(List<WorstCasePlot> plots, long maxCost, List<InputException> problems) {}

    public WorstCaseView(Session session) {
        this.session = session;
        worker = session.worker("Searching for the worst case");
        span = entry(
                "span",
                "Span",
                Kinds.LENGTH,
                "The length of time over which what is served is added up.",
                value -> spanNanos = value);
        cost = entry(
                "max-cost",
                "Costs up to",
                new Kind.Count(1, InputLimits.COST),
                "The most that one request may cost. Without it, the most in the traffic.",
                value -> maxCost = value);
        save = Ui.rigid(Ui.button("Save the chart…", this::saveChart, "link"));
        copy = Ui.rigid(Ui.button(
                "Copy as Markdown",
                () -> session.copy(
                        WorstCaseReport.table(plots.stream()
                                        .map(WorstCasePlot::exposure)
                                        .toList())
                                .markdown(),
                        "the table as Markdown"),
                "link"));
        ChartPane legend = Ui.growing(Ui.styled(new ChartPane(session.look()), "worst-legend"));
        legend.show(WorstCasePlot.legend());
        root = Ui.scrolling(Ui.styled(
                new VBox(
                        Ui.card(
                                Ui.row(Ui.growing(title), span.node(), cost.node()),
                                Ui.styled(Ui.row(legend, copy, save), "links")),
                        problem,
                        panels),
                "page"));
        root.setFitToHeight(true);
        show(List.of(), List.of());
        root.widthProperty().addListener((unused, before, now) -> arrange());
        session.look().changes().addListener((unused, before, now) -> arrange());
        session.lab().runProperty().addListener((unused, before, now) -> refresh());
        session.document().generationProperty().addListener((unused, before, now) -> {
            spanNanos = Optional.empty();
            maxCost = Optional.empty();
        });
    }

    private Entry entry(String id, String name, Kind<Long> kind, String help, Consumer<Optional<Long>> set) {
        Entry entry = new Entry(id, name, Ui.rigid(Ui.label(name, "muted")), text -> {
            set.accept(Optional.of(text).filter(typed -> !typed.isBlank()).map(kind::parse));
            refresh();
        });
        entry.field().setTooltip(Ui.tip(help));
        Ui.styled(entry.field(), "number");
        Ui.styled(entry.node(), "short");
        return entry;
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public Set<Need> needs() {
        return Set.of(Need.POLICY);
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        refresh();
    }

    private void refresh() {
        Optional<Run> run = session.lab().run().filter(unused -> inFront);
        if (run.isEmpty()) {
            worker.stop();
            show(List.of(), session.lab().problemProperty().get().stream().toList());
            return;
        }
        Scenario scenario = run.get().scenario();
        long nanos = spanNanos.orElseGet(scenario::peakSpanNanos);
        Optional<Long> givenCost = maxCost;
        span.show(spanNanos.map(Durations::format).orElse(""), Durations.format(nanos));
        title.setText(WorstCasePlot.title(nanos));
        staleness.outdated();
        worker.submit(
                0,
                progress -> search(run.get(), nanos, givenCost, progress),
                found -> {
                    cost.show(givenCost.map(String::valueOf).orElse(""), Long.toString(found.maxCost()));
                    show(found.plots(), found.problems());
                },
                bad -> show(List.of(), List.of(bad)));
    }

    /** A policy that is past the search's limits does not keep the others from being shown. */
    private static Found search(Run run, long spanNanos, Optional<Long> maxCost, Progress progress) {
        long cost = maxCost.orElseGet(() -> Achieved.largestCost(run.traffic()));
        record Searched(Optional<Exposure> exposure, Optional<InputException> problem) {}
        List<Searched> all = ParallelTasks.map(run.scenario().policies(), progress, (policy, watchful) -> {
            try {
                return new Searched(
                        Optional.of(Exposure.of(
                                run.scenario(), Optional.of(run.traffic()), policy, spanNanos, cost, watchful)),
                        Optional.empty());
            } catch (InputException e) {
                return new Searched(Optional.empty(), Optional.of(e));
            }
        });
        List<Exposure> exposures =
                all.stream().flatMap(each -> each.exposure().stream()).toList();
        List<InputException> problems =
                all.stream().flatMap(each -> each.problem().stream()).toList();
        return new Found(WorstCasePlot.of(exposures, progress), cost, problems);
    }

    private void show(List<WorstCasePlot> next, List<InputException> problems) {
        plots = next;
        staleness.fresh();
        problem.setText(
                problems.stream().map(bad -> Ui.sentence(bad.describe())).collect(Collectors.joining("\n")));
        Ui.reveal(problem, !problems.isEmpty());
        save.setDisable(plots.isEmpty());
        copy.setDisable(plots.isEmpty());
        panels.getChildren().setAll(plots.stream().map(this::panel).toList());
        arrange();
    }

    private void arrange() {
        int count = panels.getChildren().size();
        int fits = (int) Math.max(1, root.getWidth() / session.look().scale() / LEAST_PANEL_WIDTH);
        int columns = Math.max(1, Math.min(fits, (int) Math.ceil(Math.sqrt(count))));
        ColumnConstraints equal = new ColumnConstraints();
        equal.setPercentWidth(100.0 / columns);
        panels.getColumnConstraints().setAll(Collections.nCopies(columns, equal));
        for (int i = 0; i < count; i++) {
            GridPane.setConstraints(panels.getChildren().get(i), i % columns, i / columns);
            GridPane.setVgrow(panels.getChildren().get(i), Priority.ALWAYS);
        }
    }

    private Node panel(WorstCasePlot plot) {
        Exposure exposure = plot.exposure();
        ChartPane chart = Ui.growing(Ui.styled(new ChartPane(session.look()), "worst-plot"));
        chart.setPickOnBounds(true);
        chart.setAccessibleRole(AccessibleRole.IMAGE_VIEW);
        chart.setAccessibleText(WorstCaseReport.table(List.of(exposure)).plain());
        chart.show(plot);
        ToIntFunction<MouseEvent> point =
                event -> plot.pointAt(chart.box(), event.getX() / session.look().scale());
        chart.setOnMouseMoved(event -> chart.show(plot.reading(point.applyAsInt(event))));
        chart.setOnMouseExited(event -> chart.show(plot));
        chart.setOnMouseClicked(event -> {
            spanNanos = Optional.of(plot.curves().spansNanos()[point.applyAsInt(event)]);
            refresh();
        });
        HBox actions = Ui.styled(
                Ui.row(Ui.rigid(Ui.button(
                        "Load this traffic",
                        () -> session.attempt(() -> load(exposure.finding())),
                        "small",
                        "load-witness"))),
                "links");
        exposure.limit()
                .filter(limit -> limit.twiceNanos().isPresent())
                .ifPresent(limit -> actions.getChildren()
                        .add(Ui.button("Load twice the limit", () -> loadTwice(limit), "link", "load-twice")));
        actions.getChildren()
                .addAll(
                        Ui.spacer(),
                        Ui.rigid(Ui.button(
                                "Save as a log…",
                                () -> session.saveAs(
                                        "Save the traffic",
                                        "-worst-case.csv",
                                        (file, progress) -> WorstCaseReport.saveWitness(
                                                exposure.finding().witness(), file)),
                                "link")));
        VBox card = Ui.card(chart, actions);
        if (!exposure.notes().isEmpty()) {
            card.getChildren()
                    .add(
                            1,
                            Ui.paragraph(
                                    exposure.notes().stream()
                                            .map(note -> Ui.sentence(note) + ".")
                                            .collect(Collectors.joining(" ")),
                                    "muted"));
        }
        return card;
    }

    private void loadTwice(LimitComparison limit) {
        worker.submit(0, limit::twiceFinding, this::load, session::complain);
    }

    private void load(Finding finding) {
        Optional<Scenario> loaded = WitnessScenario.load(session.document().scenario(), finding);
        if (loaded.isPresent()) {
            play(unused -> loaded.get());
            return;
        }
        session.saveAs(
                "This traffic needs a log of its own",
                "-worst-case.csv",
                (file, progress) -> WorstCaseReport.saveWitness(finding.witness(), file),
                saved -> play(now -> WitnessScenario.load(now, finding, List.of(Source.ofLog(saved)))));
    }

    private void play(UnaryOperator<Scenario> edit) {
        session.document().edit(edit);
        session.clientProperty().set(Optional.empty());
        session.viewProperty().set(SIMULATE);
        session.tell("Loaded the worst-case traffic. Undo brings yours back.");
    }

    private void saveChart() {
        List<WorstCasePlot> shown = plots;
        session.saveFigure("-worst-case.png", progress -> WorstCasePlot.figure(shown));
    }
}
