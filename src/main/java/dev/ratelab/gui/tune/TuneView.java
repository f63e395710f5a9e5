package dev.ratelab.gui.tune;

import dev.ratelab.analysis.tune.study.Measure;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.HeatMap;
import dev.ratelab.chart.RampPlot;
import dev.ratelab.chart.RivalsPlot;
import dev.ratelab.chart.TuneFigure;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.io.Disk;
import dev.ratelab.model.Durations;
import dev.ratelab.report.TuneReport;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javafx.animation.AnimationTimer;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Every setting of a rule at once, and the tightest that meets the goals. */
public final class TuneView implements View {
    private static final long REDRAW_NANOS = 120 * Durations.MILLISECOND;

    private final Session session;
    private final TuneViewModel model;
    private final QueryForm form;
    private final SolutionPane answer;
    private final MapPane picture;
    private final Map<TuneViewModel.Page, ToggleButton> tabs = new EnumMap<>(TuneViewModel.Page.class);
    private final Label problem = Ui.growing(Ui.paragraph("", "problem"));
    private final HBox problemRow;
    private final Button saveChart = Ui.rigid(Ui.button("Save the chart…", this::saveChart, "link"));
    private final Button saveGrid = Ui.rigid(Ui.button("Save the grid…", this::saveGrid, "link"));
    private final HBox root;
    private Optional<Drawing> drawing = Optional.empty();

    /** Draws the map again as it fills, and then rests. */
    private final AnimationTimer filling = new AnimationTimer() {
        private long drawnNanos;

        @Override
        public void handle(long nowNanos) {
            if (!model.searching()) {
                stop();
            } else if (model.page() == TuneViewModel.Page.MAP && nowNanos - drawnNanos > REDRAW_NANOS) {
                drawnNanos = nowNanos;
                draw();
            }
        }
    };

    public TuneView(Session session) {
        this.session = session;
        model = new TuneViewModel(session, this::update);
        form = new QueryForm(model);
        answer = new SolutionPane(session, model);
        picture = new MapPane(session.look(), model::apply);
        HBox bar = Ui.row();
        for (TuneViewModel.Page page : TuneViewModel.Page.values()) {
            ToggleButton tab = Ui.rigid(
                    Ui.styled(new ToggleButton(Ui.sentence(page.name().toLowerCase(Locale.ROOT))), "view-tab"));
            tab.setOnAction(event -> model.turnTo(page));
            tabs.put(page, tab);
            bar.getChildren().add(tab);
        }
        problemRow = Ui.row(problem, Ui.rigid(Ui.button("Try again", model::retry, "small")));
        VBox card = Ui.growing(Ui.card(
                Ui.styled(bar, "pages"),
                problemRow,
                picture.node(),
                Ui.styled(Ui.row(Ui.spacer(), saveGrid, saveChart), "links")));
        VBox middle = Ui.growing(Ui.styled(new VBox(card), "page"));
        middle.setPrefWidth(0);
        root = new HBox(
                Ui.styled(Ui.scrolling(form.node()), "tune-side"),
                middle,
                Ui.styled(Ui.scrolling(answer.node()), "tune-side"));
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public Set<Need> needs() {
        return Set.of(Need.REQUESTS);
    }

    @Override
    public boolean wantsCards() {
        return false;
    }

    @Override
    public void shown(boolean inFront) {
        model.shown(inFront);
    }

    @Override
    public void focus() {
        Ui.focusInside(root, form.first());
    }

    private void update() {
        Optional<Run> run = session.lab().run();
        run.ifPresent(form::show);
        form.node().setDisable(run.isEmpty());
        tabs.forEach((page, tab) -> {
            tab.setSelected(page == model.page());
            Ui.reveal(
                    tab,
                    page != TuneViewModel.Page.BACKEND
                            || run.filter(now -> Question.applies(Measure.BACKEND_P99, now))
                                    .isPresent());
        });
        problem.setText(model.problem().map(bad -> Ui.sentence(bad.describe())).orElse(""));
        Ui.reveal(problemRow, model.problem().isPresent());
        answer.show();
        draw();
        filling.start();
    }

    private void draw() {
        drawing = model.work().flatMap(work -> switch (model.page()) {
            case MAP ->
                work.landscape()
                        .flatMap(map ->
                                model.present().map(present -> HeatMap.of(map, model.colour(), present, work.answer)));
            case ALGORITHMS ->
                Optional.of(work.rivals).filter(rivals -> !rivals.isEmpty()).map(RivalsPlot::new);
            case BACKEND -> work.ramp.map(RampPlot::new);
        });
        picture.show(drawing.orElse(Drawing.BLANK));
        saveChart.setDisable(drawing.isEmpty());
        saveGrid.setDisable(model.work()
                .flatMap(TuneViewModel.Work::landscape)
                .filter(map -> map.done() == map.size())
                .isEmpty());
    }

    private void saveChart() {
        model.work()
                .ifPresent(work -> drawing.ifPresent(shown ->
                        session.saveFigure("-tuning.png", progress -> TuneFigure.of(work.study, List.of(shown)))));
    }

    private void saveGrid() {
        model.work()
                .flatMap(TuneViewModel.Work::landscape)
                .ifPresent(map -> session.saveAs(
                        "Save the grid", "-grid.csv", (file, progress) -> Disk.save(file, TuneReport.csv(map))));
    }
}
