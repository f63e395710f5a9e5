package dev.ratelab.product.aspnet;

import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.limiter.window.SlidingSegments;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.text.Message;
import java.util.List;

/** ASP.NET Core's sliding window. Each segment is rounded up to heartbeats, so 1 s in 3 segments lasts 1.2 s. */
public record AspNetSlidingWindow() implements AspNet {
    public static final Param<Long> SEGMENTS = Param.required(
            "segmentsPerWindow",
            SlidingSegments.SEGMENTS.kind(),
            "5",
            Message.of("product.aspnet.limiter.aspNetSlidingWindowSegmentsHelp"));

    @Override
    public String type() {
        return "aspnet-sliding-window";
    }

    @Override
    public Message title() {
        return Message.of("product.aspnet.limiter.aspNetSlidingWindowTitle");
    }

    @Override
    public Message summary() {
        return Message.of("product.aspnet.limiter.aspNetSlidingWindowSummary");
    }

    @Override
    public List<Param<?>> params() {
        return List.of(PERMIT_LIMIT, WINDOW, SEGMENTS, QUEUE_LIMIT, ORDER);
    }

    @Override
    public void check(Settings settings) {
        AspNet.checkTicks(settings, WINDOW);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        return new Shape.Window(
                settings.get(PERMIT_LIMIT),
                settings.get(WINDOW),
                Shape.Fit.ROUGH,
                Shape.Counting.CYCLE_SEGMENTS,
                settings.get(SEGMENTS),
                false,
                0,
                0);
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new HeartbeatWindow(shape(settings), settings, context);
    }
}
