package dev.ratelab.serve;

import dev.ratelab.analysis.ChangeMarker;
import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.RuleHistory;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Trace;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

/** One policy's lane in a live run, at one instant. The peak in its summary is that of the key that is drawn. */
public record LiveLane(
        Summary summary,
        Trace trace,
        int drawnRule,
        RuleHistory history,
        List<ChangeMarker> changes,
        Optional<Message> keyName,
        Optional<Mechanism> mechanism)
        implements LaneData {}
