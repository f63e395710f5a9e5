package dev.ratelab.export;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;

/**
 * What the exports for Express share: a module whose limiters count in first-request windows. A target's template
 * includes node-helpers.mustache. If the package has its own function for address keys, a node-network.mustache in the
 * target's folder names it.
 */
public final class NodeModule {
    /** Node's timers overflow above this, and a key is then forgotten at once. */
    private static final long LONGEST_TIMER_NANOS = Integer.MAX_VALUE * Durations.MILLISECOND;

    private final ExportContext context;
    private final Expressions expressions;
    private final List<TemplateValues> rules = new ArrayList<>();

    public NodeModule(ExportContext context) {
        this.context = context;
        expressions = new Expressions(context, "node-expressions");
    }

    /** The rules to write, with paths that match in the way that Express routes them. */
    public List<Rule> rules(ExportContext.Feature... features) {
        List<Rule> loose = context.rules(Policy.Charge.IN_ORDER, features).stream()
                .map(rule -> Adjustments.withLoosePaths(rule, context))
                .toList();
        context.note(Message.of("export.note.mountOnApp"));
        return loose;
    }

    /** Adds a rule whose longest timer is this long. Returns the rule's values, for the target to add its own to. */
    public TemplateValues add(Rule rule, long timerNanos) {
        if (timerNanos > LONGEST_TIMER_NANOS) {
            throw InputException.of("export.refusal.nodeTimer", ExportContext.label(rule), Durations.brief(timerNanos));
        }
        TemplateValues values = expressions.of(rule);
        rules.add(values);
        return values;
    }

    /** The whole file. */
    public String render(String template, TemplateValues values) {
        values.putAll(expressions.headers()).put("allowed", expressions.allowed());
        return context.render(template, values.put("rules", rules));
    }
}
