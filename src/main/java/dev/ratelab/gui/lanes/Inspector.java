package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Checkpoints;
import dev.ratelab.analysis.Explanation;
import dev.ratelab.analysis.Recording;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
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

/** The selected request: choosing it, stepping from it, and having it explained again after every edit. */
public final class Inspector {
    /** A request that is asked about from another view is shown among this many peak spans. */
    private static final int SPANS_AROUND = 4;

    private final Session session;
    private final TimelineModel timeline;
    private final Worker worker;
    private final ReadOnlyObjectWrapper<Optional<Selection>> selection = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final BooleanProperty open = new SimpleBooleanProperty();

    /** The ordinal being explained, so that quick steps add up. */
    private OptionalInt asked = OptionalInt.empty();

    /** Asks again for what is being looked for, if an edit overtakes the search. */
    private Optional<Runnable> pending = Optional.empty();

    public Inspector(Session session, TimelineModel timeline) {
        this.session = session;
        this.timeline = timeline;
        worker = session.worker("Explaining");
        session.document().generationProperty().subscribe(this::clear);
        session.lab()
                .runProperty()
                .subscribe(() -> pending.ifPresentOrElse(
                        Runnable::run, () -> selection.get().ifPresent(this::explainAgain)));
        session.onWhy(this::answer);
    }

    public ReadOnlyObjectProperty<Optional<Selection>> selectionProperty() {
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
    private void explainAgain(Selection old) {
        Explanation.Request request = old.explanation().request();
        boolean pinned = timeline.pinProperty().get().isPresent();
        int lane = laneNamed(old.explanation().policy()).orElse(old.lane());
        explain(lane, run -> Finder.request(request.id(), request.attempt()), found -> {
            selection.set(found);
            timeline.pinProperty()
                    .set(found.map(Inspector::pin)
                            .filter(pin ->
                                    pinned && pin.nanos() == session.playback().nanos()));
        });
    }

    private List<Recording> recordings() {
        return session.lab().run().map(Run::recordings).orElse(List.of());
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
        return selection.get().map(Selection::lane).orElse(0);
    }

    /** The client that the user has chosen to follow. */
    private OptionalInt client() {
        return session.lab()
                .run()
                .flatMap(run -> session.clientProperty().get().map(run.traffic()::findClient))
                .orElse(OptionalInt.empty());
    }

    /** The ordinal at the playhead in the selected lane, if the playhead rests on an attempt. */
    private OptionalInt resting() {
        return worker.busyProperty().get() && asked.isPresent()
                ? asked
                : timeline.pinProperty().get().stream()
                        .mapToInt(TimelineModel.Pin::ordinal)
                        .findFirst();
    }

    /** Just past the playhead in a lane. */
    private Finder.Start ahead(int lane) {
        OptionalInt resting = resting();
        return resting.isPresent() && lane == lane()
                ? Finder.Start.at(resting.getAsInt() + 1)
                : Finder.Start.after(session.playback().nanos());
    }

    public void select(int lane, int ordinal) {
        go(lane, run -> Finder.ordinal(ordinal), "There is no " + (ordinal < 0 ? "earlier" : "later") + " request");
        asked = OptionalInt.of(ordinal);
    }

    void selectNear(int lane, long nanos) {
        go(lane, run -> Finder.nearest(nanos), "There are no requests");
    }

    /** Moves one attempt back (-1) or forward (1) from the playhead. */
    public void step(int direction) {
        Finder finder = Finder.beside(ahead(lane()), Math.min(0, direction));
        resting()
                .ifPresentOrElse(
                        from -> select(lane(), Math.max(-1, from + direction)),
                        () -> go(
                                lane(),
                                run -> finder,
                                "There is no " + (direction < 0 ? "earlier" : "later") + " request"));
    }

    /** The next of the chosen client, or of anyone; in the selected lane, or else in the first lane that has any. */
    public void nextRejection() {
        OptionalInt client = client();
        Predicate<Recording> refuses = recording -> client.isPresent()
                ? recording.rejects(client.getAsInt())
                : !recording.refused().isEmpty();
        int lane = lane() < recordings().size() && refuses.test(recordings().get(lane()))
                ? lane()
                : firstLane(refuses).orElse(0);
        go(lane, rejection(lane, ahead(lane)), noRejection());
    }

    private Function<Run, Finder> rejection(int lane, Finder.Start start) {
        return run -> Finder.rejection(run.recordings().get(lane).refused(), client(), start);
    }

    private String noRejection() {
        return session.clientProperty()
                .get()
                .map(name -> "No request of " + Words.quote(name) + " is rejected")
                .orElse("No request is rejected");
    }

    public void nextDisagreement() {
        Finder.Start start = ahead(lane());
        go(
                lane(),
                run -> Finder.disagreement(run.policies(), start),
                firstLane(lane -> lane.setup().firstClosedLoopId() == 0).isPresent()
                        ? "Users who wait for replies send different requests under each policy"
                        : "The policies refuse the same requests");
    }

    /** Selects the request with this number, and zooms in on it. */
    void goToRequest(int id) {
        go(lane(), run -> Finder.request(id, 0), "There is no request " + Numbers.grouped(id), this::zoomIn);
    }

    /** Selects the first request from a time on, of the chosen client if there is one, and zooms in on it. */
    void goToTime(long nanos) {
        go(
                lane(),
                run -> {
                    OptionalInt client = client();
                    return Finder.next(
                            Finder.Start.after(nanos - 1), flight -> client.orElse(flight.client) == flight.client);
                },
                "There is no request"
                        + session.clientProperty()
                                .get()
                                .map(name -> " of " + Words.quote(name))
                                .orElse("") + " from then on",
                this::zoomIn);
    }

    private void answer(Session.Why why) {
        int lane = laneNamed(why.policy()).orElse(0);
        go(
                lane,
                why.request().isPresent()
                        ? run -> Finder.request(why.request().getAsInt(), 0)
                        : rejection(lane, Finder.Start.at(0)),
                noRejection(),
                this::zoomIn);
    }

    private void zoomIn(long nanos) {
        long lengthNanos = Math.min(
                timeline.view().lengthNanos(),
                SPANS_AROUND * session.document().scenario().peakSpanNanos());
        timeline.show(nanos - lengthNanos / 2, lengthNanos);
    }

    private static TimelineModel.Pin pin(Selection at) {
        return new TimelineModel.Pin(
                at.lane(),
                at.explanation().request().ordinal(),
                at.explanation().request().timeNanos());
    }

    private void go(int lane, Function<Run, Finder> finder, String otherwise) {
        go(lane, finder, otherwise, nanos -> {});
    }

    private void go(int lane, Function<Run, Finder> finder, String otherwise, LongConsumer arrived) {
        if (session.concealedProperty().get()) {
            return;
        }
        session.playback().pause();
        pending = Optional.of(() -> go(lane, finder, otherwise, arrived));
        explain(lane, finder, found -> {
            found.ifPresentOrElse(
                    at -> {
                        long nanos = at.explanation().request().timeNanos();
                        session.playback().seek(nanos);
                        timeline.pinProperty().set(Optional.of(pin(at)));
                        selection.set(found);
                        open.set(true);
                        arrived.accept(nanos);
                    },
                    () -> {
                        session.tell(otherwise);
                        // The search may have taken the place of explaining the selection again after an edit.
                        selection.get().ifPresent(this::explainAgain);
                    });
        });
    }

    /** Only the newest question is answered, so that no answer about an earlier run comes late. */
    private void explain(int lane, Function<Run, Finder> how, Consumer<Optional<Selection>> done) {
        asked = OptionalInt.empty();
        List<Checkpoints> lanes =
                recordings().stream().map(Recording::checkpoints).toList();
        Optional<Finder> finder =
                session.lab().run().filter(unused -> lane < lanes.size()).map(how);
        worker.stop();
        worker.submit(
                0,
                progress -> finder.flatMap(each -> Selection.find(lanes, lane, each, progress)),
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
