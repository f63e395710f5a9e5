package dev.ratelab.product.express;

import dev.ratelab.export.ExportContext;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.NodeModule;
import dev.ratelab.export.Target;
import dev.ratelab.export.TemplateValues;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;
import java.util.Optional;

/** Writes an express-rate-limit middleware for each rule. */
public final class ExpressTarget implements Target {
    @Override
    public About about() {
        return new About("express-rate-limit", "express-rate-limit", "rate-limits.mjs", "//", true);
    }

    @Override
    public String write(ExportContext context) {
        NodeModule module = new NodeModule(context);
        Headers.Style style = context.headers();
        for (Rule rule : module.rules(ExportContext.Feature.REFUND)) {
            NearestWindow window = NearestWindow.inPlaceOf(rule, false, context);
            context.modelWithoutCost(rule, window.spec());
            // The package puts the identifier between quotes without escaping it.
            String identifier = ExportContext.nameInHeaders(rule).replaceAll("[^ !#-\\[\\]-~]", "_");
            module.add(rule, window.lengthNanos())
                    .put("windowMillis", window.lengthNanos() / Durations.MILLISECOND)
                    .put("limit", window.limit())
                    .put("refundsSuccessful", rule.refund() == Rule.Refund.SUCCESSFUL)
                    .put("refundsFailed", rule.refund() == Rule.Refund.FAILED)
                    .put("identifier", style == Headers.Style.DRAFT_8 ? identifier : false);
        }
        Optional<String> draft = switch (style) {
            case DRAFT_6 -> Optional.of("draft-6");
            case DRAFT_7 -> Optional.of("draft-7");
            case DRAFT_8 -> Optional.of("draft-8");
            case LEGACY, NONE -> Optional.empty();
        };
        return module.render(
                "express",
                new TemplateValues()
                        .put("legacyHeaders", style == Headers.Style.LEGACY)
                        .put("standardHeaders", draft));
    }
}
