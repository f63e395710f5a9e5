package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.gui.lanes.ReplayLanesViewModel.Pin;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Selects an attempt, steps from it, and has it explained again after every edit. */
public final class InspectorViewModel {
    /** Zooming in on a request shows this many peak spans around it. */
    private static final int SPANS_AROUND = 4;

    /** Looks for an attempt in one lane of a run, on a background thread. */
    private interface Search {
        Optional<Explanation> find(FinishedRun run, AttemptFinder finder);
    }

    public final ObjectProperty<Optional<SelectedAttempt>> selection = new SimpleObjectProperty<>(Optional.empty());
    public final BooleanProperty open = new SimpleBooleanProperty();

    private final Session session;
    private final ReplayLanesViewModel timeline;
    private final Worker worker;
    /** The ordinal that is being explained. A step that comes before the answer continues from here. */
    private Optional<Integer> asked = Optional.empty();
    /** Repeats the present search, in case an edit replaces the run before the search ends. */
    private Optional<Runnable> pending = Optional.empty();

    InspectorViewModel(Session session, ReplayLanesViewModel timeline) {
        this.session = session;
        this.timeline = timeline;
        worker = session.worker(Message.of("gui.lanes.inspector.explaining"));
        session.document.generationProperty().subscribe(this::clear);
        session.runner.runProperty().subscribe(() -> pending.ifPresentOrElse(Runnable::run, this::explainAgain));
        session.onWhy(this::answer);
    }

    public void select(int lane, int ordinal) {
        go(lane, (run, finder) -> finder.ordinal(ordinal), noNeighbour(ordinal < 0), false);
        asked = Optional.of(ordinal);
    }

    /** Selects the mark that was clicked, or else the attempt that is nearest to the click. */
    void clicked(int lane, Optional<Trace.Mark> mark, long nanos) {
        if (mark.isPresent()) {
            select(lane, mark.get().ordinal());
        } else {
            go(lane, (run, finder) -> finder.nearest(nanos), Message.of("gui.lanes.inspector.noRequests"), false);
        }
    }

    /** Moves one attempt back (-1) or forward (1) from the playhead. */
    public void step(int direction) {
        long nanos = session.playback.nanos();
        Search beside = (run, finder) -> finder.ordinal(finder.ordinalAfter(nanos) + Math.min(0, direction));
        Runnable fromTime = () -> go(lane(), beside, noNeighbour(direction < 0), false);
        resting().ifPresentOrElse(ordinal -> select(lane(), Math.max(-1, ordinal + direction)), fromTime);
    }

    /** Selects the next rejection of the followed client, or of anyone. It moves to another lane if this has none. */
    public void nextRejection() {
        OptionalInt client = session.run().map(followedClient()).orElse(OptionalInt.empty());
        List<Integer> refusing = lanesWhere(lane -> client.isPresent()
                ? lane.rejects(client.getAsInt())
                : !lane.refused().isEmpty());
        int lane = refusing.contains(lane())
                ? lane()
                : refusing.stream().findFirst().orElse(0);
        go(lane, rejection(lane, ahead(lane)), noRejection(), false);
    }

    public void nextDisagreement() {
        ToIntFunction<AttemptFinder> start = ahead(lane());
        List<Integer> closedLoop = lanesWhere(lane -> lane.setup().firstClosedLoopId() == 0);
        String key = closedLoop.isEmpty() ? "gui.lanes.inspector.noDisagreement" : "gui.lanes.inspector.closedLoop";
        Search search = (run, finder) -> finder.disagreement(start.applyAsInt(finder), run.policies());
        go(lane(), search, Message.of(key), false);
    }

    void goToRequest(int id) {
        go(lane(), (run, finder) -> finder.request(id, 0), Message.of("gui.lanes.inspector.noSuchRequest", id), true);
    }

    /** Selects the first request from a time on, of the followed client if there is one. */
    void goToTime(long nanos) {
        Function<FinishedRun, OptionalInt> client = followedClient();
        Message otherwise = aboutClient("gui.lanes.inspector.noneOfClientFromThen", "gui.lanes.inspector.noneFromThen");
        go(lane(), (run, finder) -> finder.firstFrom(nanos, client.apply(run)), otherwise, true);
    }

    private void answer(Session.Why why) {
        int lane = laneNamed(why.policy(), 0);
        Search request = (run, finder) -> finder.request(why.request().orElseThrow(), 0);
        go(lane, why.request().isPresent() ? request : rejection(lane, finder -> 0), noRejection(), true);
    }

    private Search rejection(int lane, ToIntFunction<AttemptFinder> start) {
        Function<FinishedRun, OptionalInt> client = followedClient();
        return (run, finder) -> finder.rejection(
                start.applyAsInt(finder), run.recordings().get(lane).refused(), client.apply(run));
    }

    /** Finds the followed client by its name, because each run numbers its clients anew. */
    private Function<FinishedRun, OptionalInt> followedClient() {
        Optional<String> name = session.client.get();
        return run -> name.map(run.traffic()::findClient).orElse(OptionalInt.empty());
    }

    private List<Recording> recordings() {
        return session.run().map(FinishedRun::recordings).orElse(List.of());
    }

    private List<Integer> lanesWhere(Predicate<Recording> test) {
        IntStream lanes = IntStream.range(0, recordings().size());
        return lanes.filter(lane -> test.test(recordings().get(lane))).boxed().toList();
    }

    private int laneNamed(String policy, int otherwise) {
        List<Integer> named = lanesWhere(lane -> lane.summary().name().equals(policy));
        return named.isEmpty() ? otherwise : named.get(0);
    }

    private int lane() {
        return selection.get().map(SelectedAttempt::lane).orElse(0);
    }

    /** The ordinal at the playhead in the selected lane, if the playhead rests on an attempt. */
    private Optional<Integer> resting() {
        return worker.busy() && asked.isPresent() ? asked : timeline.pin.get().map(Pin::ordinal);
    }

    /** Finds the ordinal just past the playhead in a lane. */
    private ToIntFunction<AttemptFinder> ahead(int lane) {
        Optional<Integer> resting = resting().filter(unused -> lane == lane());
        long nanos = session.playback.nanos();
        return finder -> resting.isPresent() ? resting.get() + 1 : finder.ordinalAfter(nanos);
    }

    private static Message noNeighbour(boolean earlier) {
        return Message.of(earlier ? "gui.lanes.inspector.noEarlier" : "gui.lanes.inspector.noLater");
    }

    private Message noRejection() {
        return aboutClient("gui.lanes.inspector.noRejectionOfClient", "gui.lanes.inspector.noRejection");
    }

    private Message aboutClient(String keyWithClient, String keyWithout) {
        Optional<String> name = session.client.get();
        return name.isPresent() ? Message.of(keyWithClient, Words.quote(name.get())) : Message.of(keyWithout);
    }

    /** Selects what the search finds and moves the playhead there, or else tells the user the message. */
    private void go(int lane, Search search, Message otherwise, boolean zoomsIn) {
        if (session.concealed.get()) {
            return;
        }
        session.playback.pause();
        pending = Optional.of(() -> go(lane, search, otherwise, zoomsIn));
        explain(lane, search, found -> {
            if (found.isEmpty()) {
                session.tell(otherwise);
                // This search may have cancelled the new explanation that an edit had asked for.
                explainAgain();
                return;
            }
            Pin pin = Pin.on(found.get());
            session.playback.seek(pin.nanos());
            timeline.pin.set(Optional.of(pin));
            selection.set(found);
            open.set(true);
            if (zoomsIn) {
                long aroundNanos = SPANS_AROUND * session.scenario().peakSpanNanos();
                timeline.showAround(pin.nanos(), Math.min(timeline.view().lengthNanos(), aroundNanos));
            }
        });
    }

    /** The playhead stays where it was, whether or not the request has moved. */
    private void explainAgain() {
        selection.get().ifPresent(old -> {
            Explanation.Request request = old.request();
            boolean pinned = timeline.pin.get().isPresent();
            int lane = laneNamed(old.explanation().policy(), old.lane());
            explain(lane, (run, finder) -> finder.request(request.id(), request.attempt()), found -> {
                selection.set(found);
                long playheadNanos = session.playback.nanos();
                timeline.pin.set(found.map(Pin::on).filter(pin -> pinned && pin.nanos() == playheadNanos));
            });
        });
    }

    /** Cancels any earlier search, so that no answer about an old run arrives late. */
    private void explain(int lane, Search search, Consumer<Optional<SelectedAttempt>> done) {
        asked = Optional.empty();
        Optional<FinishedRun> run = session.run();
        List<Checkpoints> lanes =
                recordings().stream().map(Recording::checkpoints).toList();
        worker.stop();
        Function<AttemptFinder, Optional<Explanation>> inRun = finder -> search.find(run.orElseThrow(), finder);
        Consumer<Optional<SelectedAttempt>> finish = found -> {
            pending = Optional.empty();
            done.accept(found);
        };
        worker.submit(progress -> SelectedAttempt.find(lanes, lane, inRun, progress), finish, problem -> {
            pending = Optional.empty();
            selection.set(Optional.empty());
            session.complain(problem);
        });
    }

    private void clear() {
        worker.stop();
        pending = Optional.empty();
        selection.set(Optional.empty());
        timeline.pin.set(Optional.empty());
        open.set(false);
    }
}
