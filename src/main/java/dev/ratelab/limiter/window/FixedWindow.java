package dev.ratelab.limiter.window;

import dev.ratelab.limiter.ExactAlgorithm;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;

/**
 * Counts cost in a window and forgets it when the window ends. It is the cheapest limiter, and it lets twice the limit
 * through across an edge: 100 at 59 s and 100 at 61 s all pass a limit of 100 a minute.
 */
public final class FixedWindow extends ExactAlgorithm {
    /** Where windows begin. */
    public enum Anchor {
        CLOCK,
        FIRST_REQUEST
    }

    public static final Param<Anchor> ANCHOR =
            Param.choice("anchor", Anchor.CLOCK, "limiter.window.fields.fixedAnchorHelp");
    public static final Param<Long> BLOCK =
            Param.optional("block", Kinds.POSITIVE_DURATION, "limiter.window.fields.fixedBlockHelp");

    public FixedWindow() {
        super(
                "fixed-window",
                "limiter.window.fields.fixedTitle",
                "limiter.window.fields.fixedSummary",
                LIMIT,
                WINDOW,
                ANCHOR,
                COUNT_REJECTED,
                BLOCK);
    }

    @Override
    public Shape.Window shape(Settings settings) {
        Shape.Counting counting =
                settings.get(ANCHOR) == Anchor.CLOCK ? Shape.Counting.CLOCK : Shape.Counting.FIRST_REQUEST;
        return new Shape.Window(
                settings.get(LIMIT),
                settings.get(WINDOW),
                Shape.Fit.EXACT,
                counting,
                1,
                settings.get(COUNT_REJECTED),
                settings.find(BLOCK).orElse(0L),
                0);
    }

    @Override
    public boolean canRefund() {
        return true;
    }

    @Override
    public Limiter create(Settings settings, Limiter.Context context) {
        return new FixedWindowLimiter(shape(settings), context);
    }
}
