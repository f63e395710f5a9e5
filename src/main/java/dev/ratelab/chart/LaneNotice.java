package dev.ratelab.chart;

import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.stream.Collectors;

/** What stands in a lane that has nothing to plot: why that is, over the policy's settings. */
public record LaneNotice(String reason, Policy policy) implements Drawing {
    @Override
    public void draw(Pen pen, Box box) {
        Box at = LanePlot.timeBox(box);
        Pen.Type type = new Pen.Type(14, true, pen.palette().muted());
        Pen.Type small = new Pen.Type(12, false, pen.palette().muted());
        pen.text(type.fit(reason, at.width()), at.centerX(), at.centerY() - 3, type, Pen.Align.CENTER);
        pen.text(small.fit(settings(policy), at.width()), at.centerX(), at.centerY() + 16, small, Pen.Align.CENTER);
    }

    /** Each rule's parameters, after its algorithm unless the policy is named for that. */
    static String settings(Policy policy) {
        return policy.activeRules().stream()
                .map(Rule::limiter)
                .map(limiter -> (policy.name().contains(limiter.type().title().text())
                                ? ""
                                : limiter.type().title() + ": ")
                        + limiter.describe())
                .collect(Collectors.joining(" + "));
    }
}
