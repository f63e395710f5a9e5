package dev.ratelab.gui.worst;

import dev.ratelab.analysis.worst.WorstCaseQuery;
import dev.ratelab.chart.WorstCasePlot;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.ChartPane;
import dev.ratelab.gui.controls.CheckedField;
import dev.ratelab.gui.controls.StaleFader;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Durations;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.text.Message;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;

/** Shows a panel for each policy, with the most that one key can get through it and the traffic that does so. */
public final class WorstCaseView implements View {
    private static final double LEAST_PANEL_WIDTH = 380;

    private final Session session;
    private final WorstCaseViewModel model;
    private final ScrollPane root;
    private final CheckedField span;
    private final CheckedField cost;
    private final StaleFader staleness;

    @FXML
    private HBox header;

    @FXML
    private Label title;

    @FXML
    private HBox links;

    @FXML
    private Label problem;

    @FXML
    private GridPane panels;

    public WorstCaseView(Session session) {
        this.session = session;
        model = new WorstCaseViewModel(session, this::update);
        root = Ui.load(this, ScrollPane.class);
        staleness = new StaleFader(panels);
        span = addEntry(
                "span",
                Message.of("gui.worst.view.span"),
                Message.of("gui.worst.view.spanTip"),
                text -> model.query().withSpan(text.map(Kinds.POSITIVE_DURATION::parse)));
        cost = addEntry(
                "max-cost",
                Message.of("gui.worst.view.cost"),
                Message.of("gui.worst.view.costTip"),
                text -> model.query().withMaxCost(text.map(WorstCaseQuery.COST::parse)));
        ChartPane legend = Ui.growing(Ui.styled(new ChartPane(session.appearance()), "worst-legend"));
        legend.show(WorstCasePlot.legend());
        links.getChildren().add(0, legend);
        root.widthProperty().addListener((unused, before, now) -> arrange());
        session.appearance().changes().addListener((unused, before, now) -> arrange());
    }

    private CheckedField addEntry(
            String id, Message name, Message help, Function<Optional<String>, WorstCaseQuery> read) {
        CheckedField entry = new CheckedField(
                id,
                name,
                Ui.rigid(Ui.label(name, "muted")),
                text -> model.ask(read.apply(Optional.of(text).filter(typed -> !typed.isBlank()))));
        Ui.styled(entry.field(), "number").setTooltip(Ui.tip(help));
        header.getChildren().add(Ui.styled(entry.node(), "short"));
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
    public void shown(boolean inFront) {
        model.shown(inFront);
    }

    private void update() {
        WorstCaseQuery query = model.query();
        long spanNanos = query.spanIn(session.document().scenario());
        title.setText(WorstCasePlot.title(spanNanos).text());
        span.show(query.spanNanos().map(Durations::format).orElse(""), Message.verbatim(Durations.format(spanNanos)));
        cost.show(
                query.maxCost().map(String::valueOf).orElse(""),
                model.cases()
                        .map(cases -> Message.verbatim(Long.toString(cases.maxCost())))
                        .orElse(Message.NONE));
        if (model.searching()) {
            staleness.markStale();
            return;
        }
        staleness.markFresh();
        problem.setText(model.problems().stream()
                .map(bad -> Ui.sentence(bad.problem().text()))
                .collect(Collectors.joining("\n")));
        Ui.reveal(problem, !model.problems().isEmpty());
        links.setDisable(model.plots().isEmpty());
        panels.getChildren()
                .setAll(model.plots().stream()
                        .map(plot -> new WorstCasePanel(plot, model, session.appearance()))
                        .toList());
        arrange();
    }

    /** Lays the panels out as nearly square as the width allows. */
    private void arrange() {
        int count = panels.getChildren().size();
        int fitting = (int) (root.getWidth() / session.appearance().scale() / LEAST_PANEL_WIDTH);
        int columns = Math.max(1, Math.min(fitting, (int) Math.ceil(Math.sqrt(count))));
        ColumnConstraints equal = new ColumnConstraints();
        equal.setPercentWidth(100.0 / columns);
        panels.getColumnConstraints().setAll(Collections.nCopies(columns, equal));
        for (int i = 0; i < count; i++) {
            GridPane.setConstraints(panels.getChildren().get(i), i % columns, i / columns);
        }
    }

    @FXML
    void copyTable() {
        model.cases()
                .ifPresent(cases -> session.copy(
                        WorstCaseReport.table(cases.policies()).markdown(), Message.of("gui.worst.view.copied")));
    }

    @FXML
    void saveChart() {
        List<WorstCasePlot> shown = model.plots();
        session.saveFigure("-worst-case.png", progress -> WorstCasePlot.figure(shown));
    }
}
