package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/** ASP.NET Core's fixed window. It starts at a key's first request and ends at the first heartbeat a window later. */
public final class AspNetFixedWindow extends AspNet {
    private static final Param<?>[] PARAMS = {PERMIT_LIMIT, WINDOW, QUEUE_LIMIT, ORDER};

    public AspNetFixedWindow() {
        super("aspnet-fixed-window", "product.aspnet.limiter.fixed", "product.aspnet.limiter.fixedSummary", PARAMS);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(
                settings.get(PERMIT_LIMIT), settings.get(WINDOW), Shape.Fit.ROUGH, Shape.Counting.CYCLES, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new AspNetSlidingWindow.Segments(shape(settings), settings, context);
    }
}
