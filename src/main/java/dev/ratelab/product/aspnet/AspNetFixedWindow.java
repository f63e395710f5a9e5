package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Param;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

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
