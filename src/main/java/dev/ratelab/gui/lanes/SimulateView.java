package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.chart.lane.DemandPlot;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** The main view: the lanes of a replay, with the lesson and the inspector beside them. */
public final class SimulateView implements View {
    private final Session session;
    private final SimulateViewModel model;
    private final Node root;
    private final LanesView lanes;
    private final TransportView transport;

    /** It is loaded when it first opens, so that the window starts sooner. */
    private @Nullable ExplanationView explanation;

    @FXML
    private VBox middle;

    @FXML
    private ScrollPane right;

    @FXML
    private VBox rightColumn;

    @FXML
    private Node inspectorActions;

    @FXML
    private Button follow;

    /** The lesson's panel makes itself visible while there is a lesson. */
    public SimulateView(Session session, Node lesson) {
        this.session = session;
        model = new SimulateViewModel(session);
        transport = new TransportView(session, model);
        lanes = new LanesView(session.appearance(), model.timeline, model::laneClicked);
        root = Ui.load(this, Node.class);
        middle.getChildren().addAll(new BannerView(session, lesson.visibleProperty()), lanes);
        rightColumn.getChildren().add(lesson);
        Ui.showWhile(right, lesson.visibleProperty().or(inspector().openProperty()));
        Ui.showWhile(follow, model.clientToFollow.map(Optional::isPresent));
        Ui.bindText(
                follow, model.clientToFollow.map(name -> Message.of("gui.lanes.inspector.follow", name.orElse(""))));
        timeline()
                .shownProperty()
                .subscribe(shown -> showLanes(shown.map(TracedRun::lanes).orElse(List.of())));
        timeline().stillsProperty().subscribe(stills -> stills.ifPresent(this::showStills));
        session.playback().nanosProperty().subscribe(this::placePlayhead);
        session.concealedProperty().subscribe(this::conceal);
        inspector().openProperty().subscribe(this::loadExplanation);
        inspector().selectionProperty().subscribe(this::markSelection);
        playWithFrames();
    }

    private void showLanes(List<Lane> data) {
        lanes.setLaneCount(data.size());
        lanes.setVisible(!data.isEmpty());
        for (int i = 0; i < data.size(); i++) {
            Lane lane = data.get(i);
            String policy = lane.summary().name();
            lanes.lanes().get(i).offerRules(lane, rule -> timeline().chooseRule(policy, rule));
            lanes.lanes().get(i).show(lane);
        }
        data.stream().findFirst().ifPresent(first -> lanes.showDemand(DemandPlot.Heading.of(first), first.trace()));
        conceal();
    }

    private void showStills(ReplayLanesViewModel.Stills stills) {
        if (timeline().shownProperty().get().equals(Optional.of(stills.of()))) {
            for (int i = 0; i < stills.stills().size(); i++) {
                PlayheadState.Still still = stills.stills().get(i);
                lanes.lanes()
                        .get(i)
                        .showState(
                                still.mechanism(),
                                stills.atEnd() ? Optional.empty() : Optional.of(still),
                                stills.playing());
            }
        }
    }

    private void conceal() {
        lanes.conceal(session.concealedProperty().get());
        placePlayhead();
    }

    private void placePlayhead() {
        lanes.setPlayhead(
                session.concealedProperty().get()
                        ? Durations.NEVER
                        : session.playback().nanos());
    }

    private void loadExplanation() {
        if (explanation == null) {
            explanation = new ExplanationView(
                    session,
                    inspector().selectionProperty(),
                    inspectorActions,
                    other -> inspector()
                            .select(other.lane(), other.explanation().request().ordinal()),
                    () -> inspector().openProperty().set(false));
            Ui.showWhile(explanation, inspector().openProperty());
            rightColumn.getChildren().add(explanation);
        }
    }

    private void markSelection(Optional<SelectedAttempt> before, Optional<SelectedAttempt> selection) {
        for (int i = 0; i < lanes.lanes().size(); i++) {
            int lane = i;
            int ordinal = selection
                    .flatMap(at -> at.answerOf(lane))
                    .map(answer -> answer.request().ordinal())
                    .orElse(-1);
            lanes.lanes().get(lane).select(mark -> mark.ordinal() == ordinal);
        }
        // After an edit the same request is explained again, and that must not scroll the lanes.
        Function<SelectedAttempt, List<Integer>> place =
                at -> List.of(at.lane(), at.explanation().request().id());
        if (!selection.map(place).equals(before.map(place))) {
            selection.ifPresent(at -> lanes.scrollTo(at.lane()));
        }
        // Under a lesson, the inspector would open out of sight.
        if (before.isEmpty() && selection.isPresent()) {
            Platform.runLater(() -> Optional.ofNullable(explanation).ifPresent(opened -> Ui.scrollTo(right, opened)));
        }
    }

    /** The timer runs only during playback, so that a paused window is idle. */
    private void playWithFrames() {
        AnimationTimer timer = new AnimationTimer() {
            @Override
            public void handle(long nowNanos) {
                model.frame(nowNanos);
            }
        };
        session.playback().playingProperty().subscribe(playing -> {
            if (playing) {
                timer.start();
            } else {
                timer.stop();
            }
        });
    }

    @FXML
    void nextRejection() {
        inspector().nextRejection();
    }

    @FXML
    void nextDisagreement() {
        inspector().nextDisagreement();
    }

    @FXML
    void followSelectedClient() {
        session.clientProperty().set(model.clientToFollow.getValue());
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean inFront) {
        timeline().setActive(inFront);
    }

    @Override
    public ObservableValue<Boolean> wantsRoom() {
        return right.visibleProperty();
    }

    public Node transport() {
        return transport.root;
    }

    public ReplayLanesViewModel timeline() {
        return model.timeline;
    }

    public InspectorViewModel inspector() {
        return model.inspector;
    }

    public void send(boolean burst) {
        model.send(burst);
    }

    /** Saves the lanes as they are zoomed. */
    public void saveChart(String ending) {
        session.saveFigure(ending, timeline().figure());
    }

    public void copyChart() {
        session.copyFigure(timeline().figure());
    }

    public void askWhereToGo() {
        model.goTo().ifPresent(goTo -> session.prompts().show(new GoToView(goTo)));
    }
}
