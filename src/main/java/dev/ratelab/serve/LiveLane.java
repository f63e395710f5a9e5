package dev.ratelab.serve;

import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.ChangeMarker;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.Trace;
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
