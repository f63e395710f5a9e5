package dev.ratelab.gui.lanes;

import atlantafx.base.theme.Styles;
import dev.ratelab.analysis.Focus;
import dev.ratelab.analysis.Lane;
import dev.ratelab.gui.Playback;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.model.Durations;
import java.util.Optional;
import javafx.animation.AnimationTimer;
import javafx.application.Platform;
import javafx.beans.binding.BooleanBinding;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.FlowPane;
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
    private final ScrollPane right;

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
        ExplanationPane why = explanationPane();
        right = Ui.styled(Ui.scrolling(Ui.styled(new VBox(lesson, why), "right-column")), "right-pane");
        BooleanBinding wanted = lesson.visibleProperty().or(why.visibleProperty());
        right.visibleProperty().bind(wanted);
        right.managedProperty().bind(wanted);
        // Under a lesson, the inspector would open out of sight.
        inspector.selectionProperty().subscribe((before, now) -> {
            if (before.isEmpty() && now.isPresent()) {
                Platform.runLater(() -> Ui.scrollTo(right, why));
            }
        });

        root = new HBox(middle, right);
        playWithFrames();
    }

    private ExplanationPane explanationPane() {
        Button follow = Ui.button("", () -> session.clientProperty().set(otherClient()), "link", "name");
        FlowPane jumps = Ui.styled(
                new FlowPane(
                        Ui.button("Next rejection", inspector::nextRejection, Styles.SMALL),
                        Ui.button("Next disagreement", inspector::nextDisagreement, Styles.SMALL)),
                "flow");
        ExplanationPane pane = new ExplanationPane(
                session,
                Ui.styled(new VBox(jumps, follow), "form"),
                other -> inspector.select(
                        other.lane(), other.explanation().request().ordinal()),
                () -> inspector.openProperty().set(false));
        Runnable offer = () -> {
            Ui.reveal(follow, otherClient().isPresent());
            follow.setText("Follow " + otherClient().orElse(""));
        };
        inspector.openProperty().subscribe(open -> Ui.reveal(pane, open));
        inspector.selectionProperty().subscribe(selection -> {
            pane.show(selection);
            offer.run();
        });
        session.clientProperty().subscribe(offer);
        return pane;
    }

    /** The selected request's client, if it is one of several and the lanes do not follow it yet. */
    private Optional<String> otherClient() {
        return inspector
                .selectionProperty()
                .get()
                .filter(selection -> selection.traffic().clients() > 1)
                .map(selection -> selection.explanation().request().clientName())
                .filter(name -> !session.clientProperty().get().equals(Optional.of(name)));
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

    @Override
    public ObservableValue<Boolean> wantsRoom() {
        return right.visibleProperty();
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
        session.saveFigure(ending, timeline.figure());
    }

    public void copyChart() {
        session.copyFigure(timeline.figure());
    }

    public void askWhereToGo() {
        session.lab()
                .run()
                .ifPresent(run -> session.prompts()
                        .show(new GoToDialog(run, session.clientProperty().get(), inspector)));
    }
}
