package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import java.util.List;
import java.util.Optional;

/** ASP.NET Core's fixed window. It starts at a key's first request and ends at the first heartbeat a window later. */
public record AspNetFixedWindow() implements AspNet {
    @Override
    public String type() {
        return "aspnet-fixed-window";
    }

    @Override
    public String title() {
        return "ASP.NET fixed window";
    }

    @Override
    public String summary() {
        return "Restores all permits when a window ends, on an idealised 100 ms timer, with an optional queue.";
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
    public Optional<Rate> stated(Settings settings) {
        return Optional.of(Rate.of(settings.get(PERMIT_LIMIT), settings.get(WINDOW)));
    }

    @Override
    public Gauge gauge(Settings settings) {
        return new Gauge("count", settings.get(PERMIT_LIMIT));
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new HeartbeatWindow(settings, 1, context);
    }
}
