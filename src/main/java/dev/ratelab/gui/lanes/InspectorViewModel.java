package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.SimpleBooleanProperty;

/** Selects an attempt, steps from it, and has it explained again after every edit. */
public final class InspectorViewModel {
    /** Zooming in on a request shows this many peak spans around it. */
    private static final int SPANS_AROUND = 4;

    private final Session session;
    private final ReplayLanesViewModel timeline;
    private final Worker worker;
    private final ReadOnlyObjectWrapper<Optional<SelectedAttempt>> selection =
            new ReadOnlyObjectWrapper<>(Optional.empty());
    private final BooleanProperty open = new SimpleBooleanProperty();

    /** The ordinal that is being explained. A step that comes before the answer continues from here. */
    private OptionalInt asked = OptionalInt.empty();

    /** Repeats the present search, in case an edit replaces the run before the search ends. */
    private Optional<Runnable> pending = Optional.empty();

    public InspectorViewModel(Session session, ReplayLanesViewModel timeline) {
        this.session = session;
        this.timeline = timeline;
        worker = session.worker(Message.of("gui.lanes.inspector.explaining"));
        session.document().generationProperty().subscribe(this::clear);
        session.runner()
                .runProperty()
                .subscribe(() -> pending.ifPresentOrElse(
                        Runnable::run, () -> selection.get().ifPresent(this::explainAgain)));
        session.onWhy(this::answer);
    }

    public ReadOnlyObjectProperty<Optional<SelectedAttempt>> selectionProperty() {
        return selection.getReadOnlyProperty();
    }

    public BooleanProperty openProperty() {
        return open;
    }

    private void clear() {
        worker.stop();
        pending = Optional.empty();
        selection.set(Optional.empty());
        timeline.pinProperty().set(Optional.empty());
        open.set(false);
    }

    /** The playhead stays where it was, whether or not the request has moved. */
    private void explainAgain(SelectedAttempt old) {
        Explanation.Request request = old.explanation().request();
        boolean pinned = timeline.pinProperty().get().isPresent();
        int lane = laneNamed(old.explanation().policy()).orElse(old.lane());
        explain(lane, run -> AttemptFinder.request(request.id(), request.attempt()), found -> {
            selection.set(found);
            long playheadNanos = session.playback().nanos();
            timeline.pinProperty()
                    .set(found.map(InspectorViewModel::pin).filter(pin -> pinned && pin.nanos() == playheadNanos));
        });
    }

    private List<Recording> recordings() {
        return session.runner().run().map(FinishedRun::recordings).orElse(List.of());
    }

    private OptionalInt firstLane(Predicate<Recording> test) {
        return IntStream.range(0, recordings().size())
                .filter(lane -> test.test(recordings().get(lane)))
                .findFirst();
    }

    private OptionalInt laneNamed(String policy) {
        return firstLane(lane -> lane.summary().name().equals(policy));
    }

    private int lane() {
        return selection.get().map(SelectedAttempt::lane).orElse(0);
    }

    /** The client that the user has chosen to follow. */
    private OptionalInt client() {
        Optional<String> name = session.clientProperty().get();
        Optional<Traffic> traffic = session.runner().run().map(FinishedRun::traffic);
        return name.isPresent() && traffic.isPresent() ? traffic.get().findClient(name.get()) : OptionalInt.empty();
    }

    /** The ordinal at the playhead in the selected lane, if the playhead rests on an attempt. */
    private OptionalInt resting() {
        if (worker.busyProperty().get() && asked.isPresent()) {
            return asked;
        }
        return timeline.pinProperty()
                .get()
                .map(pin -> OptionalInt.of(pin.ordinal()))
                .orElse(OptionalInt.empty());
    }

    /** Just past the playhead in a lane. */
    private AttemptFinder.Start ahead(int lane) {
        OptionalInt resting = resting();
        return resting.isPresent() && lane == lane()
                ? AttemptFinder.Start.at(resting.getAsInt() + 1)
                : AttemptFinder.Start.after(session.playback().nanos());
    }

    public void select(int lane, int ordinal) {
        go(lane, run -> AttemptFinder.ordinal(ordinal), noNeighbour(ordinal < 0));
        asked = OptionalInt.of(ordinal);
    }

    void selectNear(int lane, long nanos) {
        go(lane, run -> AttemptFinder.nearest(nanos), Message.of("gui.lanes.inspector.noRequests"));
    }

    /** Moves one attempt back (-1) or forward (1) from the playhead. */
    public void step(int direction) {
        OptionalInt resting = resting();
        if (resting.isPresent()) {
            select(lane(), Math.max(-1, resting.getAsInt() + direction));
        } else {
            AttemptFinder finder = AttemptFinder.beside(ahead(lane()), Math.min(0, direction));
            go(lane(), run -> finder, noNeighbour(direction < 0));
        }
    }

    private static Message noNeighbour(boolean earlier) {
        return Message.of(earlier ? "gui.lanes.inspector.noEarlier" : "gui.lanes.inspector.noLater");
    }

    /** Selects the next rejection of the followed client, or of anyone. If the selected lane has none, it takes the first lane that has one. */
    public void nextRejection() {
        OptionalInt client = client();
        Predicate<Recording> refuses = recording -> client.isPresent()
                ? recording.rejects(client.getAsInt())
                : !recording.refused().isEmpty();
        boolean stays =
                lane() < recordings().size() && refuses.test(recordings().get(lane()));
        int lane = stays ? lane() : firstLane(refuses).orElse(0);
        go(lane, rejection(lane, ahead(lane)), noRejection());
    }

    private Function<FinishedRun, AttemptFinder> rejection(int lane, AttemptFinder.Start start) {
        return run -> AttemptFinder.rejection(run.recordings().get(lane).refused(), client(), start);
    }

    private Message noRejection() {
        return aboutClient("gui.lanes.inspector.noRejectionOfClient", "gui.lanes.inspector.noRejection");
    }

    /** The first message with the name of the followed client, or the second if no client is followed. */
    private Message aboutClient(String keyWithClient, String keyWithout) {
        Optional<String> name = session.clientProperty().get();
        return name.isPresent() ? Message.of(keyWithClient, Words.quote(name.get())) : Message.of(keyWithout);
    }

    public void nextDisagreement() {
        AttemptFinder.Start start = ahead(lane());
        boolean allClosedLoop =
                firstLane(lane -> lane.setup().firstClosedLoopId() == 0).isPresent();
        String otherwise = allClosedLoop ? "gui.lanes.inspector.closedLoop" : "gui.lanes.inspector.noDisagreement";
        go(lane(), run -> AttemptFinder.disagreement(run.policies(), start), Message.of(otherwise));
    }

    /** Selects the request with this number, and zooms in on it. */
    void goToRequest(int id) {
        Message otherwise = Message.of("gui.lanes.inspector.noSuchRequest", id);
        go(lane(), run -> AttemptFinder.request(id, 0), otherwise, this::zoomIn);
    }

    /** Selects the first request from a time on, of the chosen client if there is one, and zooms in on it. */
    void goToTime(long nanos) {
        Message otherwise = aboutClient("gui.lanes.inspector.noneOfClientFromThen", "gui.lanes.inspector.noneFromThen");
        go(lane(), run -> AttemptFinder.firstFrom(nanos, client()), otherwise, this::zoomIn);
    }

    private void answer(Session.Why why) {
        int lane = laneNamed(why.policy()).orElse(0);
        Function<FinishedRun, AttemptFinder> finder = why.request().isPresent()
                ? run -> AttemptFinder.request(why.request().getAsInt(), 0)
                : rejection(lane, AttemptFinder.Start.at(0));
        go(lane, finder, noRejection(), this::zoomIn);
    }

    private void zoomIn(long nanos) {
        long aroundNanos = SPANS_AROUND * session.document().scenario().peakSpanNanos();
        long lengthNanos = Math.min(timeline.view().lengthNanos(), aroundNanos);
        timeline.show(nanos - lengthNanos / 2, lengthNanos);
    }

    private static ReplayLanesViewModel.Pin pin(SelectedAttempt selected) {
        Explanation.Request request = selected.explanation().request();
        return new ReplayLanesViewModel.Pin(selected.lane(), request.ordinal(), request.timeNanos());
    }

    private void go(int lane, Function<FinishedRun, AttemptFinder> finder, Message otherwise) {
        go(lane, finder, otherwise, nanos -> {});
    }

    private void go(int lane, Function<FinishedRun, AttemptFinder> finder, Message otherwise, LongConsumer arrived) {
        if (session.concealedProperty().get()) {
            return;
        }
        session.playback().pause();
        pending = Optional.of(() -> go(lane, finder, otherwise, arrived));
        explain(lane, finder, found -> {
            if (found.isEmpty()) {
                session.tell(otherwise);
                // This search may have cancelled the new explanation that an edit had asked for.
                selection.get().ifPresent(this::explainAgain);
                return;
            }
            ReplayLanesViewModel.Pin pin = pin(found.get());
            session.playback().seek(pin.nanos());
            timeline.pinProperty().set(Optional.of(pin));
            selection.set(found);
            open.set(true);
            arrived.accept(pin.nanos());
        });
    }

    /** Cancels any earlier search, so that no answer about an old run arrives late. */
    private void explain(int lane, Function<FinishedRun, AttemptFinder> how, Consumer<Optional<SelectedAttempt>> done) {
        asked = OptionalInt.empty();
        List<Checkpoints> lanes =
                recordings().stream().map(Recording::checkpoints).toList();
        Optional<AttemptFinder> finder =
                session.runner().run().filter(unused -> lane < lanes.size()).map(how);
        worker.stop();
        worker.submit(
                0,
                progress -> finder.flatMap(each -> SelectedAttempt.find(lanes, lane, each, progress)),
                found -> {
                    pending = Optional.empty();
                    done.accept(found);
                },
                problem -> {
                    pending = Optional.empty();
                    selection.set(Optional.empty());
                    session.complain(problem);
                });
    }
}
