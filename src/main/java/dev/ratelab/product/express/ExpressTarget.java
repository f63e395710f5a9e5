package dev.ratelab.product.express;

import dev.ratelab.export.ExportContext;
import dev.ratelab.export.ExportedProgram;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.NodeModule;
import dev.ratelab.export.Target;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Rule;

/** Writes an express-rate-limit middleware for each rule. */
public final class ExpressTarget implements Target {
    @Override
    public About about() {
        return new About(
                "express-rate-limit", "express-rate-limit", "rate-limits.mjs", "//", Feature.RECORDED, Feature.REFUND);
    }

    @Override
    public String write(ExportContext context) {
        ExportedProgram program = new ExportedProgram(context, "node-expressions");
        for (Rule rule : NodeModule.rules(context)) {
            NearestWindow window = NearestWindow.inPlaceOf(rule, false, context);
            NodeModule.checkTimer(rule, window.lengthNanos());
            context.modelWithoutCost(rule, window.spec());
            program.add(rule)
                    .put("windowMillis", window.lengthNanos() / Durations.MILLISECOND)
                    .put("limit", window.limit())
                    .put("refund", rule.refund())
                    // The package puts the identifier between quotes without escaping it.
                    .put("identifier", ExportContext.nameInHeaders(rule).replaceAll("[^ !#-\\[\\]-~]", "_"));
        }
        return program.render("express");
    }
}
