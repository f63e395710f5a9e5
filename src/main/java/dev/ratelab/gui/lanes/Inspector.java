package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Checkpoints;
import dev.ratelab.analysis.Explainer;
import dev.ratelab.analysis.Explanation;
import dev.ratelab.analysis.Recording;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Progress;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.SimpleBooleanProperty;

/** The selected request: choosing it, stepping from it, and having it explained again after every edit. */
public final class Inspector {
    /**
     * One attempt, in the lane where it was chosen.
     *
     * @param answers each lane's account of the same attempt, where it met one
     */
    public record Selection(int lane, Explanation explanation, List<Optional<Explanation>> answers) {
        OptionalInt ordinalIn(int other) {
            return other < answers.size()
                    ? answers.get(other).stream()
                            .mapToInt(answer -> answer.request().ordinal())
                            .findFirst()
                    : OptionalInt.empty();
        }
    }

    /** Finds an attempt in one lane. */
    private interface Finder {
        Optional<Explanation> find(Recording recording, Progress progress);
    }

    private final Session session;
    private final TimelineModel timeline;
    private final Worker worker;
    private final ReadOnlyObjectWrapper<Optional<Selection>> selection = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final BooleanProperty open = new SimpleBooleanProperty();

    /** The ordinal being explained, so that quick steps add up. */
    private OptionalInt asked = OptionalInt.empty();

    public Inspector(Session session, TimelineModel timeline) {
        this.session = session;
        this.timeline = timeline;
        worker = session.worker("Explaining");
        session.document().generationProperty().addListener((unused, before, now) -> clear());
        session.lab()
                .runProperty()
                .addListener((unused, before, now) -> selection.get().ifPresent(old -> {
                    Explanation.Request request = old.explanation().request();
                    boolean pinned = timeline.pinProperty().get().isPresent();
                    explain(
                            old.lane(),
                            (recording, progress) -> Explainer.ofRequest(
                                    recording.checkpoints(), request.id(), request.attempt(), progress),
                            found -> {
                                selection.set(found);
                                // The playhead stays where it was, whether or not the request has moved.
                                timeline.pinProperty()
                                        .set(found.map(Inspector::pin)
                                                .filter(pin -> pinned
                                                        && pin.nanos()
                                                                == session.playback()
                                                                        .nanos()));
                            });
                }));
    }

    public ReadOnlyObjectProperty<Optional<Selection>> selectionProperty() {
        return selection.getReadOnlyProperty();
    }

    public BooleanProperty openProperty() {
        return open;
    }

    private void clear() {
        worker.stop();
        selection.set(Optional.empty());
        timeline.pinProperty().set(Optional.empty());
        open.set(false);
    }

    private int lane() {
        return selection.get().map(Selection::lane).orElse(0);
    }

    /** The ordinal at the playhead in the selected lane, if the playhead rests on an attempt. */
    private OptionalInt resting() {
        return worker.busyProperty().get() && asked.isPresent()
                ? asked
                : timeline.pinProperty().get().stream()
                        .mapToInt(TimelineModel.Pin::ordinal)
                        .findFirst();
    }

    public void select(int lane, int ordinal) {
        go(
                lane,
                (recording, progress) -> Explainer.ofOrdinal(recording.checkpoints(), ordinal, progress),
                "There is no later request");
        asked = OptionalInt.of(ordinal);
    }

    /** Selects the attempt nearest in time. */
    void selectNear(int lane, long nanos) {
        go(
                lane,
                (recording, progress) -> {
                    int next = recording.checkpoints().until(nanos, progress).arrivals();
                    return IntStream.of(next - 1, next)
                            .filter(ordinal -> ordinal >= 0)
                            .mapToObj(ordinal -> Explainer.ofOrdinal(recording.checkpoints(), ordinal, progress))
                            .flatMap(Optional::stream)
                            .min(Comparator.comparingLong(
                                    found -> Math.abs(found.request().timeNanos() - nanos)));
                },
                "There are no requests");
    }

    /** Moves one attempt back (-1) or forward (1) from the playhead. */
    public void step(int direction) {
        OptionalInt from = resting();
        if (from.isPresent() && from.getAsInt() + direction >= 0) {
            select(lane(), from.getAsInt() + direction);
            return;
        }
        long nanos = session.playback().nanos();
        go(
                lane(),
                (recording, progress) -> {
                    int ordinal =
                            from.isPresent() ? -1 : firstAfter(recording, nanos, progress) + Math.min(0, direction);
                    return ordinal < 0
                            ? Optional.empty()
                            : Explainer.ofOrdinal(recording.checkpoints(), ordinal, progress);
                },
                direction < 0 ? "There is no earlier request" : "There is no later request");
    }

    /** At time zero nothing has been stepped through yet, not even what arrives then. */
    private static int firstAfter(Recording recording, long nanos, Progress progress) {
        return nanos == 0 ? 0 : recording.checkpoints().until(nanos, progress).arrivals();
    }

    /** The next in the selected lane, or with none selected the first lane that has any. */
    public void nextRejection() {
        OptionalInt from = resting();
        long nanos = session.playback().nanos();
        List<Recording> recordings = session.lab().run().map(Run::recordings).orElse(List.of());
        int lane = selection
                .get()
                .map(Selection::lane)
                .filter(index -> index < recordings.size()
                        && !recordings.get(index).refused().isEmpty())
                .orElseGet(() -> IntStream.range(0, recordings.size())
                        .filter(index -> !recordings.get(index).refused().isEmpty())
                        .findFirst()
                        .orElse(0));
        boolean sameLane = lane == lane();
        go(
                lane,
                (recording, progress) -> {
                    int next = recording
                            .refused()
                            .nextSetBit(
                                    from.isPresent() && sameLane
                                            ? from.getAsInt() + 1
                                            : firstAfter(recording, nanos, progress));
                    // Past the last one it starts over, as a search does.
                    int ordinal = next >= 0 ? next : recording.refused().nextSetBit(0);
                    return ordinal < 0
                            ? Optional.empty()
                            : Explainer.ofOrdinal(recording.checkpoints(), ordinal, progress);
                },
                "No request is rejected");
    }

    /** The next request whose first attempt some policies refuse and others do not. */
    public void nextDisagreement() {
        OptionalInt from = resting();
        long nanos = session.playback().nanos();
        List<Recording> policies = session.lab().run().map(Run::policies).orElse(List.of());
        go(
                lane(),
                (recording, progress) -> {
                    Checkpoints checkpoints = recording.checkpoints();
                    int id = checkpoints
                            .after(
                                    from.isPresent() ? from.getAsInt() + 1 : firstAfter(recording, nanos, progress),
                                    progress)
                            .nextId();
                    return IntStream.of(id, 0)
                            .mapToObj(start -> Recording.nextDisagreement(policies, start))
                            .flatMapToInt(OptionalInt::stream)
                            .boxed()
                            .findFirst()
                            .flatMap(found -> Explainer.ofRequest(checkpoints, found, 0, progress));
                },
                policies.stream().anyMatch(policy -> policy.setup().firstClosedLoopId() == 0)
                        ? "Users who wait for replies send different requests under each policy"
                        : "The policies refuse the same requests");
    }

    private static TimelineModel.Pin pin(Selection at) {
        return new TimelineModel.Pin(
                at.lane(),
                at.explanation().request().ordinal(),
                at.explanation().request().timeNanos());
    }

    private void go(int lane, Finder finder, String otherwise) {
        if (session.concealedProperty().get()) {
            return;
        }
        session.playback().pause();
        explain(
                lane,
                finder,
                found -> found.ifPresentOrElse(
                        at -> {
                            session.playback().seek(at.explanation().request().timeNanos());
                            timeline.pinProperty().set(Optional.of(pin(at)));
                            selection.set(found);
                            open.set(true);
                        },
                        () -> session.tell(otherwise)));
    }

    private void explain(int lane, Finder finder, Consumer<Optional<Selection>> done) {
        asked = OptionalInt.empty();
        List<Recording> recordings = session.lab().run().map(Run::recordings).orElse(List.of());
        worker.submit(
                0,
                progress -> (lane < recordings.size()
                                ? finder.find(recordings.get(lane), progress)
                                : Optional.<Explanation>empty())
                        .map(found -> {
                            Explanation.Request request = found.request();
                            return new Selection(
                                    lane,
                                    found,
                                    IntStream.range(0, recordings.size())
                                            .parallel()
                                            .mapToObj(other -> {
                                                if (other == lane || !request.openLoop()) {
                                                    return Optional.of(found).filter(unused -> other == lane);
                                                }
                                                return Explainer.ofRequest(
                                                        recordings.get(other).checkpoints(),
                                                        request.id(),
                                                        request.attempt(),
                                                        progress);
                                            })
                                            .toList());
                        }),
                done,
                session::complain);
    }
}
