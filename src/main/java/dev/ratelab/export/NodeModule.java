package dev.ratelab.export;

import dev.ratelab.limiter.LimiterAlias;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.List;

/**
 * What the exports for Express share. A target's template includes node-helpers.mustache. If the package has its own
 * function for address keys, a node-network.mustache in the target's folder names it.
 */
public final class NodeModule extends ExportedProgram {
    public NodeModule(ExportContext context) {
        super(context, "node-expressions");
    }

    /** The rules to write, with paths that match in the way that Express routes them. */
    public List<Rule> rules() {
        List<Rule> rules = context.rules(Policy.Charge.IN_ORDER);
        context.note("export.note.mountOnApp");
        return Adjustments.withLoosePaths(rules, context);
    }

    /** The menu entry for a package, whose limiter is a window that opens at a key's first request. */
    public static LimiterAlias alias(String name, String summaryKey) {
        return new LimiterAlias(
                name, Message.of(summaryKey), LimiterAlias.firstRequestWindow(10, 10 * Durations.SECOND));
    }

    /** Node's timers overflow above 2³¹ ms, and a key is then forgotten at once. */
    public static void checkTimer(Rule rule, long nanos) {
        boolean overflows = nanos > Integer.MAX_VALUE * Durations.MILLISECOND;
        ExportContext.refuseIf(overflows, "export.refusal.nodeTimer", rule, Durations.brief(nanos));
    }
}
