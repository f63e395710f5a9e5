package dev.ratelab.export;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;

/**
 * What the exports for Express share. A target's template includes node-helpers.mustache. If the package has its own
 * function for address keys, a node-network.mustache in the target's folder names it.
 */
public final class NodeModule {
    private NodeModule() {}

    /** The rules to write, with paths that match in the way that Express routes them. */
    public static List<Rule> rules(ExportContext context) {
        List<Rule> rules = context.rules(Policy.Charge.IN_ORDER);
        context.note("export.note.mountOnApp");
        return rules.stream()
                .map(rule -> Adjustments.withLoosePaths(rule, context))
                .toList();
    }

    /** Node's timers overflow above 2³¹ ms, and a key is then forgotten at once. */
    public static void checkTimer(Rule rule, long nanos) {
        if (nanos > Integer.MAX_VALUE * Durations.MILLISECOND) {
            throw InputException.of("export.refusal.nodeTimer", ExportContext.label(rule), Durations.brief(nanos));
        }
    }
}
