package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.trace.Lane;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A copy of the playhead's state, which a background thread can read. */
record PlayheadPosition(long nanos, Optional<ReplayLanesViewModel.Pin> pin, boolean atEnd, boolean playing) {
    /** Each lane's state at this moment. Each cursor continues from where it was. The cursors of other lanes are dropped. */
    ReplayLanesViewModel.Stills stills(TracedRun shown, Map<Checkpoints, PlayheadState> cursors, Progress progress) {
        cursors.keySet()
                .retainAll(shown.lanes().stream()
                        .map(lane -> lane.recording().checkpoints())
                        .toList());
        List<PlayheadState.Still> all = new ArrayList<>();
        boolean sameAttempts = !shown.run().traffic().reacts();
        for (Lane lane : shown.lanes()) {
            int index = all.size();
            long arrivals = pin.filter(each -> sameAttempts || each.lane() == index)
                    .map(each -> each.ordinal() + 1L)
                    .orElse(Simulation.ALL);
            all.add(cursors.computeIfAbsent(lane.recording().checkpoints(), PlayheadState::new)
                    .at(nanos, arrivals, lane.focus(), progress));
        }
        return new ReplayLanesViewModel.Stills(shown, all, atEnd, playing);
    }
}
