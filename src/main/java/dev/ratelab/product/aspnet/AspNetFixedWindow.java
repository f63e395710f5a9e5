package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** ASP.NET Core's fixed window. It starts at a key's first request and ends at the first heartbeat a window later. */
public record AspNetFixedWindow() implements AspNet {
    @Override
    public String type() {
        return "aspnet-fixed-window";
    }

    @Override
    public Message title() {
        return Message.of("product.aspnet.limiter.aspNetFixedWindowTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.aspnet.limiter.aspNetFixedWindowSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(PERMIT_LIMIT, WINDOW, QUEUE_LIMIT, ORDER);
    }

    @Override
    public void check(Settings settings) {
        AspNet.checkTicks(settings, WINDOW);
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
