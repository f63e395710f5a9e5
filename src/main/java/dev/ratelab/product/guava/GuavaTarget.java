package dev.ratelab.product.guava;

import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaClass;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;

/** A {@code RateLimiter} per rule and key. */
public final class GuavaTarget implements Target {
    @Override
    public About about() {
        return new About("guava", "Guava", "RateLimits.java", "//", true);
    }

    @Override
    public String write(Draft draft) {
        JavaClass code = new JavaClass(draft, "com.google.common.util.concurrent.RateLimiter");
        draft.noteHeaders("none, because Guava tells neither what remains nor when to retry");
        for (Rule rule : draft.rules(Policy.Charge.IN_ORDER)) {
            Spec<Algorithm> limiter = limiter(rule, draft);
            draft.model(rule, limiter);
            code.add(
                    rule,
                    limiter,
                    "RateLimiter",
                    "RateLimiter.create(" + limiter.settings().get(Guava.PERMITS_PER_SECOND)
                            + limiter.settings()
                                    .find(Guava.WARMUP_PERIOD)
                                    .map(nanos -> ", " + JavaClass.duration(nanos))
                                    .orElse("")
                            + ")",
                    """
                    if (!limiter.tryAcquire(%s)) {
                        return new Decision(429, Duration.ZERO, Map.of());
                    }
                    """.formatted(JavaClass.cost(rule)));
        }
        code.add("return new Decision(200, Duration.ZERO, Map.of());\n");
        return code.text("");
    }

    @Override
    public boolean isGivenTheClient() {
        return true;
    }

    private static Spec<Algorithm> limiter(Rule rule, Draft draft) {
        if (rule.limiter().type() instanceof Guava) {
            return rule.limiter();
        }
        Rate rate = NearestBucket.of(rule).rate();
        double perSecond = rate.count().doubleValue() * Durations.SECOND / rate.periodNanos();
        draft.substitutes(rule, "has no burst setting: it starts with nothing saved and saves one second's worth");
        return InputException.within(
                Draft.label(rule) + " as permitsPerSecond",
                () -> new Spec<>(
                        new Guava(), Settings.NONE.withText(Guava.PERMITS_PER_SECOND, Double.toString(perSecond))));
    }
}
