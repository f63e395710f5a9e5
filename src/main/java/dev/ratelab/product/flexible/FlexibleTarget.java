package dev.ratelab.product.flexible;

import dev.ratelab.export.Escape;
import dev.ratelab.export.ExportContext;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.NodeModule;
import dev.ratelab.export.Target;
import dev.ratelab.export.TemplateValues;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;

/** Writes one Express middleware, with a {@code RateLimiterMemory} for each rule. */
public final class FlexibleTarget implements Target {
    @Override
    public About about() {
        return new About("rate-limiter-flexible", "rate-limiter-flexible", "rate-limits.cjs", "//", true);
    }

    @Override
    public String write(ExportContext context) {
        NodeModule module = new NodeModule(context);
        for (Rule rule : module.rules()) {
            NearestWindow window = NearestWindow.inPlaceOf(rule, true, context);
            long blockNanos = NearestWindow.roundUp(NearestWindow.blockNanos(rule), Durations.MILLISECOND, context);
            Spec<Algorithm> limiter = window.spec();
            context.model(
                    rule,
                    blockNanos == 0 ? limiter : limiter.with(limiter.settings().with(FixedWindow.BLOCK, blockNanos)));
            module.add(rule, Math.max(window.lengthNanos(), blockNanos))
                    .put("limit", window.limit())
                    .put("seconds", Escape.seconds(window.lengthNanos()))
                    .put("wholeSeconds", Headers.seconds(window.lengthNanos()))
                    .put("blockSeconds", blockNanos > 0 ? Escape.seconds(blockNanos) : false);
        }
        return module.render("flexible", new TemplateValues());
    }
}
