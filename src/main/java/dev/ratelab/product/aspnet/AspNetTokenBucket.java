package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Rate;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/**
 * ASP.NET Core's token bucket. Under the middleware tokens trickle in at each heartbeat, and the time that the bucket
 * spent full is credited once it is used, so a rested bucket of 5 can serve 5 and then 5 more a heartbeat later.
 */
public final class AspNetTokenBucket extends AspNet {
    public static final Param<Long> TOKEN_LIMIT =
            Param.required("tokenLimit", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.bucketTokenLimitHelp");
    public static final Param<Long> TOKENS_PER_PERIOD = Param.required(
            "tokensPerPeriod", Kinds.POSITIVE_COUNT, "10", "product.aspnet.limiter.bucketTokensPerPeriodHelp");
    public static final Param<Long> PERIOD = Param.required(
            "replenishmentPeriod", Kinds.POSITIVE_DURATION, "10s", "product.aspnet.limiter.bucketPeriodHelp");

    public AspNetTokenBucket() {
        super(
                "aspnet-token-bucket",
                "product.aspnet.limiter.bucketTitle",
                "product.aspnet.limiter.bucketSummary",
                TOKEN_LIMIT,
                TOKENS_PER_PERIOD,
                PERIOD,
                QUEUE_LIMIT,
                ORDER);
    }

    @Override
    public Shape shape(Settings settings) {
        Rate rate = Rate.of(settings.get(TOKENS_PER_PERIOD), settings.get(PERIOD));
        return new Shape.Bucket(settings.get(TOKEN_LIMIT), rate, Shape.Fit.ROUGH, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new HeartbeatBucket(shape(settings), settings, context);
    }
}
