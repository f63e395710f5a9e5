package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/** ASP.NET Core's sliding window. Each segment is rounded up to heartbeats, so 1 s in 3 segments lasts 1.2 s. */
public final class AspNetSlidingWindow extends AspNet {
    public static final Param<Long> SEGMENTS = Param.required(
            "segmentsPerWindow", SlidingSegments.SEGMENTS.kind(), "5", "product.aspnet.limiter.segments");

    public AspNetSlidingWindow() {
        super(
                "aspnet-sliding-window",
                "product.aspnet.limiter.slidingTitle",
                "product.aspnet.limiter.slidingSummary",
                PERMIT_LIMIT,
                WINDOW,
                SEGMENTS,
                QUEUE_LIMIT,
                ORDER);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        long limit = settings.get(PERMIT_LIMIT);
        return new Shape.Window(
                limit, settings.get(WINDOW), Shape.Fit.ROUGH, Shape.Counting.CYCLE_SEGMENTS, settings.get(SEGMENTS));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new HeartbeatWindow(shape(settings), settings, context);
    }
}
