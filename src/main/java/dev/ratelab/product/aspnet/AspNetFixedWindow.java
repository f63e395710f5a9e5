package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.field.Settings;

/** ASP.NET Core's fixed window. It starts at a key's first request and ends at the first heartbeat a window later. */
public final class AspNetFixedWindow extends AspNet {
    public AspNetFixedWindow() {
        super(
                "aspnet-fixed-window",
                "product.aspnet.limiter.fixedTitle",
                "product.aspnet.limiter.fixedSummary",
                PERMIT_LIMIT,
                WINDOW,
                QUEUE_LIMIT,
                ORDER);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(
                settings.get(PERMIT_LIMIT), settings.get(WINDOW), Shape.Fit.ROUGH, Shape.Counting.CYCLES, false);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new HeartbeatWindow(shape(settings), settings, context);
    }
}
