package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Focus;
import dev.ratelab.analysis.Lane;
import dev.ratelab.chart.LanesFigure;
import dev.ratelab.gui.Playback;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import javafx.animation.AnimationTimer;
import javafx.beans.binding.BooleanBinding;
import javafx.scene.Node;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** The main view: the lanes, with the lesson and the inspector beside them. */
public final class SimulateView implements View {
    /** A frame that comes later than this does not make the playhead jump. */
    private static final long LONGEST_FRAME_NANOS = 200 * Durations.MILLISECOND;

    private final Session session;
    private final TimelineModel timeline;
    private final Inspector inspector;
    private final TransportView transport;
    private final HBox root;

    /** The lesson's panel makes itself visible while there is a lesson. */
    public SimulateView(Session session, Node lesson) {
        this.session = session;
        timeline = new TimelineModel(session);
        inspector = new Inspector(session, timeline);
        transport = new TransportView(session, this);
        VBox middle = Ui.growing(Ui.styled(
                new VBox(new Banner(session, lesson), Ui.growing(new LanesView(session, timeline, inspector))),
                "middle"));
        middle.setMinWidth(0);
        InspectorView why = new InspectorView(session, inspector);
        ScrollPane right = Ui.styled(Ui.scrolling(Ui.styled(new VBox(lesson, why), "right-column")), "right-pane");
        BooleanBinding wanted = lesson.visibleProperty().or(why.visibleProperty());
        right.visibleProperty().bind(wanted);
        right.managedProperty().bind(wanted);
        root = new HBox(middle, right);
        playWithFrames();
    }

    /** The timer runs only while playing, so that a paused window is idle. */
    private void playWithFrames() {
        Playback playback = session.playback();
        long[] lastNanos = {0};
        AnimationTimer timer = new AnimationTimer() {
            @Override
            public void handle(long nowNanos) {
                playback.elapse(lastNanos[0] == 0 ? 0 : Math.min(LONGEST_FRAME_NANOS, nowNanos - lastNanos[0]));
                lastNanos[0] = nowNanos;
            }
        };
        playback.playingProperty().subscribe(playing -> {
            lastNanos[0] = 0;
            if (playing) {
                timer.start();
            } else {
                timer.stop();
            }
        });
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean inFront) {
        timeline.setActive(inFront);
        if (!inFront) {
            session.playback().pause();
        }
    }

    public Node transport() {
        return transport.root;
    }

    public TimelineModel timeline() {
        return timeline;
    }

    public Inspector inspector() {
        return inspector;
    }

    /** Sends a request or a burst at the playhead, from the client whose state is drawn. */
    public void send(boolean burst) {
        timeline.shownProperty()
                .get()
                .ifPresent(shown -> session.attempt(() -> {
                    Playback playback = session.playback();
                    long lastNanos = Math.max(0, playback.endNanosProperty().get() - Durations.MILLISECOND);
                    long nanos = Math.min(lastNanos, playback.nanos()) / Durations.MILLISECOND * Durations.MILLISECOND;
                    Optional<Focus> focus = shown.lanes().stream()
                            .map(Lane::focus)
                            .filter(each -> each.probe().isPresent())
                            .findFirst();
                    session.document()
                            .edit(scenario -> HandSent.add(scenario, shown.run().traffic(), focus, nanos, burst));
                }));
    }

    /** Saves the lanes as they are zoomed. */
    public void saveChart(String ending) {
        Function<Progress, Run> current = session.lab().current();
        BiFunction<Run, Progress, List<Lane>> lanes = timeline.lanesForFigure();
        session.saveFigure(ending, progress -> {
            Run run = current.apply(progress);
            return LanesFigure.of(run.scenario().name(), lanes.apply(run, progress), progress);
        });
    }
}
