package dev.ratelab.chart.mechanism;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Arc2D;
import java.awt.geom.Path2D;

/** The limiters that fill and drain: buckets and GCRA. Each method draws one and returns its caption. */
final class BucketPictures {
    private final Pen pen;
    private final Palette palette;
    private final Box box;

    BucketPictures(Pen pen, Box box) {
        this.pen = pen;
        this.box = box;
        palette = pen.palette();
    }

    /** Draws a bucket, open at the top, and returns its inside. */
    private Box bucket(double above, double below) {
        Box at = box.atMost(72, 96).inset(above, 0, below, 0);
        Path2D walls = new Path2D.Double();
        walls.moveTo(at.x(), at.y());
        walls.lineTo(at.x(), at.bottom());
        walls.lineTo(at.right(), at.bottom());
        walls.lineTo(at.right(), at.y());
        pen.stroke(walls, palette.text(), 1.6);
        return at.inset(0, 2.5, 2.5, 2.5);
    }

    Message tokens(Mechanism.Tokens state) {
        Box inside = bucket(7, 1);
        if (state.capacity() <= SquareGrid.MOST) {
            SquareGrid grid = SquareGrid.of(inside, (int) state.capacity(), 22);
            for (int i = 0; i < Math.min(state.tokens(), (double) state.capacity()); i++) {
                int row = i / grid.columns();
                double x = grid.cell(0, i % grid.columns()).centerX();
                token(x, inside.bottom() - (row + 0.5) * grid.side(), grid.side() * 0.43, state.tokens() - i);
            }
        } else {
            pen.fill(inside.filledTo(state.tokens() / state.capacity()), palette.tint(palette.allowed(), 0.75));
        }
        if (state.tokens() < state.capacity()) {
            double surface = inside.up(Math.max(0, state.tokens()) / state.capacity()) - 3;
            double from = inside.y() - 4;
            double fallen = Math.max(0, surface - from) * state.nextRefill() * state.nextRefill();
            pen.stroke(Pen.circle(inside.centerX(), from + fallen, 2.5), palette.allowed(), 1.2);
        }
        return MechanismPictures.outOf("chart.mechanism.tokens", state.tokens(), state.capacity());
    }

    /** A fraction of a token is drawn as a slice of a pie. */
    private void token(double x, double y, double radius, double fraction) {
        pen.fill(Pen.circle(x, y, radius), palette.tint(palette.allowed(), fraction < 1 ? 0.2 : 1));
        if (fraction < 1) {
            Arc2D slice = new Arc2D.Double();
            slice.setArcByCenter(x, y, radius, 90, -360 * fraction, Arc2D.PIE);
            pen.fill(slice, palette.tint(palette.allowed(), 0.7));
        }
    }

    Message level(Mechanism.Level state) {
        Box inside = bucket(1, 9);
        Color color = state.queues() ? palette.delayed() : palette.allowed();
        pen.fill(inside.filledTo(state.level() / state.capacity()), palette.tint(color, 0.5));
        double shownLevel = Math.min(state.level(), (double) state.capacity());
        for (int i = 1; state.capacity() * 3 <= inside.height() && i < shownLevel; i++) {
            pen.fill(
                    new Box(inside.x(), inside.up((shownLevel - i) / state.capacity()), inside.width(), 0.8),
                    palette.card());
        }
        pen.fill(
                new Box(inside.centerX() - 3, inside.bottom(), 6, 4),
                state.level() > 0 ? palette.tint(color, 0.5) : palette.card());
        if (state.level() > 0) {
            pen.fill(Pen.circle(inside.centerX(), inside.bottom() + 4 + 6 * (1 - state.level() % 1), 2.2), color);
        }
        return MechanismPictures.outOf("chart.mechanism.level", state.level(), state.capacity());
    }

    Message schedule(Mechanism.Schedule state) {
        Box track = box.inset(0, 6, 0, 4).atMost(box.width(), 12);
        double share = Math.min(1, (double) state.aheadNanos() / state.toleranceNanos());
        boolean full = share * state.burst() + 1 - 1e-9 >= state.burst();
        pen.fill(track, palette.tint(palette.border(), 0.55));
        pen.fill(
                track.withWidth(track.width() * share),
                palette.tint(full ? palette.rejected() : palette.allowed(), 0.7));
        for (int i = 1; state.burst() <= SquareGrid.MOST && i < state.burst(); i++) {
            pen.fill(new Box(track.across((double) i / state.burst()), track.y(), 1, track.height()), palette.card());
        }
        double x = track.across(share);
        pen.line(x, track.y() - 4, x, track.bottom(), palette.text(), 1.6);
        Pen.Type type = new Pen.Type(9, false, palette.muted());
        double labelX = Math.max(track.x() + 8, Math.min(x, track.right() - 6));
        String arrivalTime = Message.of("chart.mechanism.arrivalTime").text();
        pen.text(arrivalTime, labelX, track.y() - 6, new Pen.Type(9, true, palette.text()), Pen.Align.CENTER);
        pen.text(Message.of("chart.mechanism.now").text(), track.x(), track.bottom() + 10, type);
        String tolerance = "+" + Durations.brief(state.toleranceNanos());
        pen.text(tolerance, track.right(), track.bottom() + 10, type, Pen.Align.RIGHT);
        return state.aheadNanos() == 0
                ? Message.of("chart.mechanism.onSchedule")
                : Message.of("chart.mechanism.ahead", Durations.brief(state.aheadNanos()));
    }
}
