package dev.ratelab.product.express;

import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaScript;
import dev.ratelab.export.Language;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.Target;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.List;

/** A middleware per rule. */
public final class ExpressTarget implements Target {
    @Override
    public About about() {
        return new About("express-rate-limit", "express-rate-limit", "rate-limits.mjs", "//", true);
    }

    @Override
    public String write(Draft draft) {
        JavaScript language = new JavaScript("ipKeyGenerator");
        StringBuilder code = new StringBuilder("// app.use(rateLimits);\nexport const rateLimits = [\n");
        for (Rule rule : JavaScript.rules(draft, Draft.Feature.REFUND)) {
            NearestWindow window = NearestWindow.standIn(rule, false, draft);
            JavaScript.checkTimer(window.nanos(), rule, draft);
            draft.modelWithoutCost(rule, window.fromFirstRequest());
            List<String> options = new ArrayList<>(List.of(
                    "windowMs: " + window.nanos() / Durations.MILLISECOND,
                    "limit: " + window.limit(),
                    "statusCode: 429",
                    "keyGenerator: (req) => " + language.key(rule)));
            language.counts(rule, draft, "allowed(req)")
                    .ifPresent(test -> options.add("skip: (req) => !(" + test + ")"));
            switch (rule.refund()) {
                case SUCCESSFUL -> options.add("skipSuccessfulRequests: true");
                case FAILED -> options.add("skipFailedRequests: true");
                case NONE -> {}
            }
            options.addAll(headers(draft.headers(), rule));
            code.append("  // " + Literals.comment(Draft.label(rule)) + "\n  rateLimit({\n");
            options.forEach(option -> code.append("    " + option + ",\n"));
            code.append("  }),\n");
        }
        code.append("];\n");
        String names = code.indexOf("ipKeyGenerator(") >= 0 ? "ipKeyGenerator, rateLimit" : "rateLimit";
        return language.file(
                "import { " + names + " } from 'express-rate-limit';",
                "import net from 'node:net';",
                code.toString(),
                draft);
    }

    private static List<String> headers(Headers.Style style, Rule rule) {
        return switch (style) {
            case LEGACY -> List.of("legacyHeaders: true");
            case NONE -> List.of("legacyHeaders: false");
            case DRAFT_6 -> List.of("legacyHeaders: false", "standardHeaders: 'draft-6'");
            case DRAFT_7 -> List.of("legacyHeaders: false", "standardHeaders: 'draft-7'");
            case DRAFT_8 ->
                List.of(
                        "legacyHeaders: false",
                        "standardHeaders: 'draft-8'",
                        // The package puts this between quotes as it is.
                        "identifier: "
                                + Literals.string(Language.plainName(rule).replaceAll("[^ !#-\\[\\]-~]", "_")));
        };
    }
}
