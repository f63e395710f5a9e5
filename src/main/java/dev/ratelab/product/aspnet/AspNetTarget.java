package dev.ratelab.product.aspnet;

import static dev.ratelab.export.ExportContext.atMost;

import dev.ratelab.export.Adjustments;
import dev.ratelab.export.ExportContext;
import dev.ratelab.export.Expressions;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.Target;
import dev.ratelab.export.TemplateValues;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.commons.text.WordUtils;

/**
 * Writes one of ASP.NET Core's rate-limiting middlewares for each rule. Chaining the limiters in one middleware would be
 * wrong: it tries a refused request twice, so the first limiter would be charged twice whenever the second refuses.
 */
public final class AspNetTarget implements Target {
    private static final int MOST_SEGMENTS = 60;

    @Override
    public About about() {
        return new About("aspnet", "ASP.NET Core", "RateLimits.cs", "//", true);
    }

    @Override
    public String write(ExportContext context) {
        List<Rule> rules = context.rules(Policy.Charge.IN_ORDER, ExportContext.Feature.CONCURRENCY).stream()
                .map(rule -> Adjustments.withLoosePaths(rule, context))
                // A queue goes last, or the middleware after it would meet a request only once that had waited.
                .sorted(Comparator.comparing(Rule::queues))
                .toList();
        context.noteHeaders(Message.of("product.aspnet.export.headers"));
        context.note(Message.of("product.aspnet.export.version"));
        if (rules.size() > 1) {
            context.note(Message.of("product.aspnet.export.severalMiddlewares"));
        }
        Expressions expressions = new Expressions(context, "csharp-expressions");
        List<TemplateValues> written = new ArrayList<>();
        for (Rule rule : rules) {
            Spec<Algorithm> limiter = limiter(rule, written.size() == rules.size() - 1, context);
            context.modelWithoutCost(rule, limiter);
            if (limiter.type() instanceof AspNet) {
                context.note(Message.of(
                        "product.aspnet.export.caveat", limiter.type().caveat()));
            }
            written.add(expressions.of(rule).putAll(options(rule.with(limiter))));
        }
        return context.render(
                "aspnet",
                new TemplateValues().put("allowed", expressions.allowed()).put("rules", written));
    }

    /** The names of .NET's limiter and of its options follow from the model's type and parameters. */
    private static TemplateValues options(Rule rule) {
        if (rule.shape() instanceof Shape.Concurrency shape) {
            Settings settings = Settings.NONE
                    .with(AspNet.PERMIT_LIMIT, shape.capacity())
                    .with(AspNet.QUEUE_LIMIT, shape.queueLimit())
                    .with(AspNet.ORDER, shape.newestFirst() ? AspNet.Order.NEWEST_FIRST : AspNet.Order.OLDEST_FIRST);
            return options(
                    "Concurrency", List.of(AspNet.PERMIT_LIMIT, AspNet.QUEUE_LIMIT, AspNet.ORDER), settings, rule);
        }
        Algorithm type = rule.limiter().type();
        String kind =
                WordUtils.capitalize(type.type().replace("aspnet-", ""), '-').replace("-", "");
        return options(kind, type.params(), rule.limiter().settings(), rule).put("limitsRate", true);
    }

    private static TemplateValues options(String kind, List<Param<?>> params, Settings settings, Rule rule) {
        List<TemplateValues> options = params.stream()
                .map(param -> new TemplateValues()
                        .put("option", WordUtils.capitalize(param.name()))
                        .put("value", literal(param, settings.get(param), rule)))
                .toList();
        return new TemplateValues().put("kind", kind).put("options", options);
    }

    private static String literal(Param<?> param, Object value, Rule rule) {
        if (!(value instanceof Long number)) {
            return "QueueProcessingOrder." + value;
        }
        return param.kind() instanceof Kind.Span
                ? timeSpan(number)
                : Long.toString(atMost(Integer.MAX_VALUE, number, rule));
    }

    private static String timeSpan(long nanos) {
        if (nanos % Durations.SECOND == 0) {
            return "TimeSpan.FromSeconds(" + nanos / Durations.SECOND + ")";
        }
        return nanos % Durations.MILLISECOND == 0
                ? "TimeSpan.FromMilliseconds(" + nanos / Durations.MILLISECOND + ")"
                : "TimeSpan.FromTicks(" + nanos / AspNet.TICK_NANOS + ")";
    }

    private static Spec<Algorithm> limiter(Rule rule, boolean mayQueue, ExportContext context) {
        if (rule.limiter().type() instanceof AspNet || rule.lendsPermits()) {
            return rule.limiter();
        }
        return rule.shape() instanceof Shape.Window shape
                ? window(rule, shape, context)
                : bucket(rule, mayQueue, context);
    }

    private static Spec<Algorithm> window(Rule rule, Shape.Window shape, ExportContext context) {
        NearestWindow window = NearestWindow.of(rule, AspNet.TICK_NANOS, context);
        Settings settings =
                Settings.NONE.with(AspNet.PERMIT_LIMIT, window.limit()).with(Algorithm.WINDOW, window.lengthNanos());
        if (!shape.slides()) {
            context.replacesAlgorithm(rule, Message.of("product.aspnet.export.fixedWindow"));
            return new Spec<>(new AspNetFixedWindow(), settings);
        }
        context.replacesAlgorithm(rule, Message.of("product.aspnet.export.slidingWindow"));
        boolean hasSegments =
                shape.counting() == Shape.Counting.CLOCK_SEGMENTS || shape.counting() == Shape.Counting.CYCLE_SEGMENTS;
        // A window keeps its exact length only if each segment is a whole number of heartbeats.
        long mostSegments = LongStream.rangeClosed(1, MOST_SEGMENTS)
                .filter(count -> window.lengthNanos() % (count * AspNet.HEARTBEAT_NANOS) == 0)
                .max()
                .orElse(1);
        return new Spec<>(
                new AspNetSlidingWindow(),
                settings.with(AspNetSlidingWindow.SEGMENTS, hasSegments ? shape.segments() : mostSegments));
    }

    private static Spec<Algorithm> bucket(Rule rule, boolean mayQueue, ExportContext context) {
        context.replacesAlgorithm(rule, Message.of("product.aspnet.export.bucket"));
        NearestBucket bucket = NearestBucket.of(rule);
        Rate rate = bucket.wholeRate(AspNet.TICK_NANOS);
        // A bucket that holds less than one heartbeat's refill loses the rest, which lowers the rate.
        long perHeartbeat = (long) Math.ceil(rate.perNano() * AspNet.HEARTBEAT_NANOS - 1e-9);
        if (perHeartbeat > bucket.capacity()) {
            context.differs(Message.of("product.aspnet.export.oneBucketPerHeartbeat", ExportContext.label(rule)));
        }
        long tokens =
                bucket.paces() && mayQueue ? Math.max(1, Math.min(perHeartbeat, bucket.capacity())) : bucket.capacity();
        return new Spec<>(
                new AspNetTokenBucket(),
                Settings.NONE
                        .with(AspNetTokenBucket.TOKEN_LIMIT, tokens)
                        .with(AspNetTokenBucket.TOKENS_PER_PERIOD, rate.count().longValueExact())
                        .with(AspNetTokenBucket.PERIOD, rate.periodNanos())
                        .with(AspNet.QUEUE_LIMIT, atMost(InputLimits.COST, bucket.capacity() - tokens, rule)));
    }
}
