package dev.ratelab.product.flexible;

import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaScript;
import dev.ratelab.export.Language;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;
import java.util.Map;
import java.util.Optional;

/** A {@code RateLimiterMemory} per rule, behind one Express middleware. */
public final class FlexibleTarget implements Target {
    private static final String TEMPLATE = """
            const rules = [
            @rules@];

            // app.use(rateLimits); An earlier middleware may set req.cost.
            async function rateLimits(req, res, next) {
              let tightest, last, refused = false;
              for (const rule of rules) {
                if (refused || !rule.counts(req)) continue;
                const result = await rule.limiter.consume(rule.key(req), rule.cost(req)).catch((refusal) => {
                  if (refusal instanceof Error) throw refusal;
                  refused = true;
                  return refusal;
                });
                if (refused || !last || result.remainingPoints < last.remainingPoints) [tightest, last] = [rule, result];
              }
              if (!last) return next();
              const remaining = last.remainingPoints;
              const reset = Math.ceil(last.msBeforeNext / 1000);
            @headers@  if (!refused) return next();
              res.set('Retry-After', String(reset)).status(429).send('Too Many Requests');
            }

            module.exports = { rateLimits };
            """;
    private static final String RULE = """
            {
              limiter: new RateLimiterMemory({ points: %d, duration: %s%s }),
              counts: (req) => %s,
              key: (req) => %s,
              cost: (req) => %s,
              name: %s, limit: %d, window: %d,
            },
            """;

    @Override
    public About about() {
        return new About("rate-limiter-flexible", "rate-limiter-flexible", "rate-limits.cjs", "//", true);
    }

    @Override
    public String write(Draft draft) {
        JavaScript language = new JavaScript("network");
        StringBuilder rules = new StringBuilder();
        for (Rule rule : JavaScript.rules(draft)) {
            NearestWindow window = NearestWindow.standIn(rule, true, draft);
            Optional<Long> block = rule.limiter()
                    .settings()
                    .find(FixedWindow.BLOCK)
                    .map(nanos -> NearestWindow.roundUp(nanos, Durations.MILLISECOND, draft));
            JavaScript.checkTimer(Math.max(window.nanos(), block.orElse(0L)), rule, draft);
            Spec<Algorithm> limiter = window.fromFirstRequest();
            draft.model(
                    rule,
                    block.map(nanos -> limiter.with(limiter.settings().with(FixedWindow.BLOCK, nanos)))
                            .orElse(limiter));
            rules.append("// " + Literals.comment(Draft.label(rule)) + "\n")
                    .append(RULE.formatted(
                            window.limit(),
                            Literals.seconds(window.nanos()),
                            block.map(nanos -> ", blockDuration: " + Literals.seconds(nanos))
                                    .orElse(""),
                            language.counts(rule, draft, "allowed(req)").orElse("true"),
                            language.key(rule),
                            Draft.weighs(rule) ? "req.cost ?? 1" : "1",
                            Language.headerName(rule),
                            window.limit(),
                            Headers.seconds(window.nanos())));
        }
        String headers = Language.setHeaders(draft.headers(), "  res.set(%s, %s);");
        String resetAt = "  const resetAt = Math.ceil((Date.now() + last.msBeforeNext) / 1000);\n";
        return language.file(
                "const { RateLimiterMemory } = require('rate-limiter-flexible');",
                "const net = require('node:net');",
                Literals.fill(
                        TEMPLATE,
                        Map.of(
                                "rules",
                                rules.toString().indent(2),
                                "headers",
                                (headers.contains("resetAt") ? resetAt : "") + headers)),
                draft);
    }
}
