package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.chart.OfferedPlot;
import dev.ratelab.chart.TimeAxis;
import dev.ratelab.gui.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The simulated lanes, under the playhead. */
final class LanesView extends TimeStack<LaneTrack> {
    private final Session session;
    private final TimelineModel model;
    private final Inspector inspector;
    private List<Object> drawnDemand = List.of();

    LanesView(Session session, TimelineModel model, Inspector inspector) {
        super(session.look());
        this.session = session;
        this.model = model;
        this.inspector = inspector;
        offered.plot.widthProperty().subscribe(() -> model.setColumns(columns()));
        model.shownProperty().subscribe(this::showLanes);
        model.stillsProperty().subscribe(stills -> stills.ifPresent(this::showStills));
        session.playback().nanosProperty().subscribe(this::placePlayhead);
        inspector.selectionProperty().subscribe(this::markSelection);
        session.concealedProperty().subscribe(this::conceal);
    }

    @Override
    protected Viewport drawn() {
        return model.shownProperty().get().map(Shown::view).orElseGet(model::view);
    }

    @Override
    protected Viewport wanted() {
        return model.view();
    }

    @Override
    protected void show(long fromNanos, long lengthNanos) {
        model.show(fromNanos, lengthNanos);
    }

    @Override
    protected void showAll() {
        model.showAll();
    }

    @Override
    protected void laneClicked(int lane, Optional<Trace.Mark> mark, long nanos) {
        mark.ifPresentOrElse(hit -> inspector.select(lane, hit.ordinal()), () -> inspector.selectNear(lane, nanos));
    }

    @Override
    protected void timeClicked(long nanos) {
        if (!session.concealedProperty().get()) {
            session.playback().seek(nanos);
        }
    }

    @Override
    protected String describe(long nanos) {
        return super.describe(nanos)
                + session.lab()
                        .run()
                        .flatMap(run -> WallClock.of(run.traffic()))
                        .map(clock -> " · " + clock.label(nanos))
                        .orElse("");
    }

    private void conceal(boolean concealed) {
        lanes.forEach(lane -> lane.conceal(concealed));
        axis.head.setVisible(!concealed);
        placePlayhead();
    }

    private void showLanes(Optional<Shown> shown) {
        List<Lane> next = shown.map(Shown::lanes).orElse(List.of());
        keepLanes(next.size(), () -> new LaneTrack(session.look(), model));
        for (int i = 0; i < next.size(); i++) {
            lanes.get(i).setLane(next.get(i));
        }
        setVisible(!next.isEmpty());
        if (!next.isEmpty()) {
            showDemand(next.get(0));
        }
        conceal(session.concealedProperty().get());
    }

    /** Most edits are to a policy, and leave these as they are. */
    private void showDemand(Lane first) {
        Viewport view = first.trace().view();
        List<Object> demand = List.of(
                view,
                first.recording().setup().traffic(),
                first.trace().bins().stream().map(Trace.Bin::firstAttempts).toList(),
                first.summary().fate().requests());
        if (!demand.equals(drawnDemand)) {
            drawnDemand = demand;
            offered.head.show(new OfferedPlot(first).heading());
            offered.plot.show(new OfferedPlot(first));
            axis.plot.show(new TimeAxis(view));
        }
    }

    private void showStills(TimelineModel.Stills stills) {
        if (model.shownProperty().get().filter(stills.of()::equals).isPresent()) {
            for (int i = 0; i < lanes.size(); i++) {
                lanes.get(i).setStill(stills.stills().get(i), stills.atEnd(), stills.playing());
            }
        }
    }

    private void placePlayhead() {
        // Past the end there is neither playhead nor veil.
        double fraction = session.concealedProperty().get()
                ? 2
                : drawn().fraction(session.playback().nanos());
        tracks().forEach(track -> track.setPlayhead(fraction));
    }

    private void markSelection(Optional<Selection> before, Optional<Selection> selection) {
        for (int i = 0; i < lanes.size(); i++) {
            int lane = i;
            lanes.get(i)
                    .select(selection
                            .flatMap(at -> at.answerOf(lane))
                            .map(answer ->
                                    mark -> mark.ordinal() == answer.request().ordinal()));
        }
        // An edit explains the same request again, and must not move the lanes from under the user.
        Function<Selection, List<Integer>> place =
                at -> List.of(at.lane(), at.explanation().request().id());
        if (!selection.map(place).equals(before.map(place))) {
            selection.ifPresent(at -> scrollTo(at.lane()));
        }
    }
}
