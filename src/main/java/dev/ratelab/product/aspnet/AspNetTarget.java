package dev.ratelab.product.aspnet;

import dev.ratelab.export.Adapted;
import dev.ratelab.export.Draft;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.Target;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.concurrency.Concurrency;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.limiter.window.SlidingLog;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.redis.RedisCounter;
import dev.ratelab.product.redis.RedisLog;
import dev.ratelab.product.resilience4j.Resilience4j;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.commons.text.WordUtils;

/**
 * ASP.NET Core's own middleware, once per rule. Chaining the limiters in one middleware would charge the first twice
 * for each request that the second refuses, because the middleware tries twice.
 */
public final class AspNetTarget implements Target {
    private static final int MOST_SEGMENTS = 60;
    private static final String TEMPLATE = """
            using System;
            using System.Threading.RateLimiting;
            using System.Threading.Tasks;
            using Microsoft.AspNetCore.Builder;
            using Microsoft.AspNetCore.Http;
            using Microsoft.AspNetCore.RateLimiting;
            using Microsoft.Extensions.DependencyInjection;

            // builder.Services.AddRateLimits(); and then app.UseRateLimits();
            public static class RateLimits
            {
                public static IServiceCollection AddRateLimits(this IServiceCollection services) =>
                    services.AddRateLimiter(options => Configure(options, Rule1));

                public static IApplicationBuilder UseRateLimits(this IApplicationBuilder app) =>
                    app.UseRateLimiter()@more@;

                static RateLimiterOptions Configure(RateLimiterOptions options, Func<HttpContext, RateLimitPartition<string>> rule)
                {
                    options.RejectionStatusCode = 429;
                    options.GlobalLimiter = PartitionedRateLimiter.Create(rule);
                    options.OnRejected = (context, _) =>
                    {
                        if (context.Lease.TryGetMetadata(MetadataName.RetryAfter, out var wait))
                            context.HttpContext.Response.Headers.RetryAfter = ((long)Math.Ceiling(wait.TotalSeconds)).ToString();
                        return ValueTask.CompletedTask;
                    };
                    return options;
                }
            @members@}
            """;
    private static final String RULE = """

            // %s
            static RateLimitPartition<string> Rule%d(HttpContext http) =>
            %s    RateLimitPartition.Get%sLimiter("key " + %s, _ => new %sOptions
                {
            %s    });
            """;

    @Override
    public About about() {
        return new About("aspnet", "ASP.NET Core", "RateLimits.cs", "//", true);
    }

    @Override
    public String write(Draft draft) {
        List<Rule> rules = draft.rules(Policy.Charge.IN_ORDER, Draft.Feature.CONCURRENCY).stream()
                .map(rule -> Adapted.withLoosePaths(rule, draft))
                // Middleware after a queue would meet a request only once it had waited.
                .sorted(Comparator.comparing(Rule::queues))
                .toList();

        draft.noteHeaders(
                "only Retry-After, where the limiter offers one, and that is a whole period, not the time left");
        draft.note("For .NET 8 or later.");
        if (rules.size() > 1) {
            draft.note(
                    "Each rule is a middleware of its own, and the later ones do not know [EnableRateLimiting] policies.");
        }
        CSharp language = new CSharp();
        StringBuilder members = new StringBuilder();
        StringBuilder more = new StringBuilder();
        language.allowed(draft)
                .ifPresent(test -> members.append("\nstatic bool Allowed(HttpContext http) => " + test + ";\n"));
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = rules.get(i);
            Spec<Algorithm> limiter = limiter(rule, i == rules.size() - 1, draft);
            draft.modelWithoutCost(rule, limiter);
            if (limiter.type() instanceof AspNet product) {
                draft.note("About the model: " + product.caveat());
            }
            String kind = WordUtils.capitalize(limiter.type().type().replace("aspnet-", ""), '-')
                    .replace("-", "");
            members.append(RULE.formatted(
                    Literals.comment(Draft.label(rule)),
                    i + 1,
                    language.counts(rule, draft, "Allowed(http)")
                            .map(test -> "    !(" + test + ") ? RateLimitPartition.GetNoLimiter(\"\") :\n")
                            .orElse(""),
                    kind,
                    language.key(rule),
                    kind + (rule.lendsPermits() ? "Limiter" : "RateLimiter"),
                    options(limiter, rule, draft).indent(8)));
            if (i > 0) {
                more.append("\n            .UseRateLimiter(Configure(new RateLimiterOptions(), Rule" + (i + 1) + "))");
            }
        }
        return Literals.fill(
                TEMPLATE,
                Map.of("more", more.toString(), "members", CSharp.withHelpers(members.toString(), draft.identity)));
    }

    /** The model's parameters have the names of the options. */
    private static String options(Spec<Algorithm> limiter, Rule rule, Draft draft) {
        Settings given = limiter.settings();
        boolean lends = limiter.type() instanceof Concurrency;
        List<Param<?>> params = lends
                ? List.of(AspNet.PERMIT_LIMIT, AspNet.QUEUE_LIMIT, AspNet.ORDER)
                : limiter.type().params();
        Settings settings = !lends
                ? given
                : Settings.NONE
                        .with(AspNet.PERMIT_LIMIT, given.get(Concurrency.PERMITS))
                        .with(AspNet.QUEUE_LIMIT, given.get(Concurrency.QUEUE))
                        .with(
                                AspNet.ORDER,
                                given.get(Concurrency.ORDER) == Concurrency.Order.NEWEST
                                        ? AspNet.Order.NEWEST_FIRST
                                        : AspNet.Order.OLDEST_FIRST);
        return params.stream()
                .map(param -> {
                    Object value = settings.get(param);
                    String text = !(value instanceof Long number)
                            ? "QueueProcessingOrder." + value
                            : param.kind() instanceof Kind.Span
                                    ? CSharp.timeSpan(number)
                                    : Long.toString(draft.atMost(Integer.MAX_VALUE, number, rule));
                    return WordUtils.capitalize(param.name()) + " = " + text + ",\n";
                })
                .collect(Collectors.joining());
    }

    private static Spec<Algorithm> limiter(Rule rule, boolean mayQueue, Draft draft) {
        Algorithm type = rule.limiter().type();
        if (type instanceof AspNet || type instanceof Concurrency) {
            return rule.limiter();
        }
        boolean slides = type instanceof SlidingLog || type instanceof RedisLog || type.approximatesLog();
        if (!slides && !(type instanceof FixedWindow || type instanceof RedisCounter || type instanceof Resilience4j)) {
            return bucket(rule, mayQueue, draft);
        }
        NearestWindow window = NearestWindow.of(rule, AspNet.TICK_NANOS, draft);
        Settings settings =
                Settings.NONE.with(AspNet.PERMIT_LIMIT, window.limit()).with(Algorithm.WINDOW, window.nanos());
        if (!slides) {
            draft.substitutes(rule, "starts windows at a key's first request and ends them on a 100 ms timer");
            return new Spec<>(new AspNetFixedWindow(), settings);
        }
        draft.substitutes(rule, "slides by segments that start at a key's first request and end on a 100 ms timer");
        // Segments that are whole heartbeats keep the window at its length.
        long segments = rule.limiter()
                .settings()
                .find(SlidingSegments.SEGMENTS)
                .orElseGet(() -> LongStream.rangeClosed(1, MOST_SEGMENTS)
                        .filter(count -> window.nanos() % (count * AspNet.HEARTBEAT_NANOS) == 0)
                        .max()
                        .orElse(1));
        return new Spec<>(new AspNetSlidingWindow(), settings.with(AspNetSlidingWindow.SEGMENTS, segments));
    }

    private static Spec<Algorithm> bucket(Rule rule, boolean mayQueue, Draft draft) {
        draft.substitutes(rule, "refills on a 100 ms timer and credits the time that a bucket spent full");
        NearestBucket bucket = NearestBucket.of(rule);
        Rate rate = bucket.wholeRate(AspNet.TICK_NANOS);
        // A bucket smaller than one heartbeat's refill would spill, and so lower the rate.
        long perBeat = (long) Math.ceil(rate.perNano() * AspNet.HEARTBEAT_NANOS - 1e-9);
        if (perBeat > bucket.capacity()) {
            draft.departs("ASP.NET Core passes at most one bucketful each 100 ms, which is below the rate of "
                    + Draft.label(rule));
        }
        long tokens =
                bucket.queues() && mayQueue ? Math.max(1, Math.min(perBeat, bucket.capacity())) : bucket.capacity();
        return new Spec<>(
                new AspNetTokenBucket(),
                Settings.NONE
                        .with(AspNetTokenBucket.TOKEN_LIMIT, tokens)
                        .with(AspNetTokenBucket.TOKENS_PER_PERIOD, rate.count().longValueExact())
                        .with(AspNetTokenBucket.PERIOD, rate.periodNanos())
                        .with(AspNet.QUEUE_LIMIT, draft.atMost(InputLimits.COST, bucket.capacity() - tokens, rule)));
    }
}
