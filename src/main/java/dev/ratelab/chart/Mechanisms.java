package dev.ratelab.chart;

import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import java.awt.Color;
import java.awt.geom.Arc2D;
import java.awt.geom.Path2D;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;

/** Each algorithm's moving picture. Small capacities are drawn piece by piece, and large ones as levels. */
public final class Mechanisms {
    private static final int MOST_PIECES = 30;

    private final Pen pen;
    private final Palette palette;
    private final Box box;

    private Mechanisms(Pen pen, Box box) {
        this.pen = pen;
        this.box = box;
        palette = pen.palette();
    }

    /** Draws the picture and returns its caption. */
    public static String draw(Pen pen, Box box, Mechanism mechanism) {
        Mechanisms pictures = new Mechanisms(pen, box);
        if (mechanism instanceof Mechanism.Counter counter) {
            return pictures.counter(counter);
        } else if (mechanism instanceof Mechanism.Log log) {
            return pictures.log(log);
        } else if (mechanism instanceof Mechanism.Weighted weighted) {
            return pictures.weighted(weighted);
        } else if (mechanism instanceof Mechanism.Segments segments) {
            return pictures.segments(segments);
        } else if (mechanism instanceof Mechanism.Tokens tokens) {
            return pictures.tokens(tokens);
        } else if (mechanism instanceof Mechanism.Level level) {
            return pictures.level(level);
        } else if (mechanism instanceof Mechanism.Schedule schedule) {
            return pictures.schedule(schedule);
        }
        return pictures.slots((Mechanism.Slots) mechanism);
    }

    private static String outOf(double amount, long whole) {
        return Numbers.compact(Math.floor(amount * 10 + 1e-9) / 10) + " of " + Numbers.compact((double) whole);
    }

    private Color full(double used, long limit) {
        return used >= limit ? palette.rejected() : palette.allowed();
    }

    private String counter(Mechanism.Counter counter) {
        Box at = box.atMost(box.width(), 64);
        cells(
                at.inset(0, 0, 10, 0),
                counter.used(),
                counter.limit(),
                counter.blocked() ? palette.rejected() : palette.allowed());
        Box bar = new Box(at.x(), at.bottom() - 4, at.width(), 4);
        pen.fill(Pen.rounded(bar, 2), palette.border());
        pen.fill(
                Pen.rounded(bar.withWidth(bar.width() * counter.leftNanos() / counter.lengthNanos()), 2),
                counter.blocked() ? palette.rejected() : palette.muted());
        String left = Durations.brief(
                counter.leftNanos() > Durations.SECOND
                        ? counter.leftNanos() / 100_000_000 * 100_000_000
                        : counter.leftNanos());
        if (counter.blocked()) {
            return "blocked for " + left;
        }
        return outOf((double) counter.used(), counter.limit())
                + (counter.leftNanos() == 0 ? " · no window open" : " · resets in " + left);
    }

    /** A square per unit where there are few, and otherwise one bar. */
    private void cells(Box at, long used, long limit, Color color) {
        Color empty = palette.tint(palette.border(), 0.55);
        if (limit > MOST_PIECES) {
            Box bar = at.atMost(at.width(), 22);
            pen.fill(Pen.rounded(bar, 4), empty);
            pen.fill(
                    Pen.rounded(
                            bar.withWidth(used == 0 ? 0 : Math.max(2, bar.width() * Math.min(used, limit) / limit)), 4),
                    color);
            return;
        }
        Grid grid = Grid.of(at, (int) limit, 26);
        for (int i = 0; i < limit; i++) {
            Box cell = grid.cell(i / grid.columns(), i % grid.columns()).inset(grid.side() * 0.08);
            pen.fill(Pen.rounded(cell, grid.side() * 0.16), i < used ? color : empty);
        }
    }

    /** The largest equal squares of which this many fit in a box, in the middle of it. */
    private record Grid(Box box, int rows, int columns, double side) {
        static Grid of(Box box, int count, double mostSide) {
            Grid best = new Grid(box, 1, count, 0);
            for (int rows = 1; rows <= count; rows++) {
                int columns = (count + rows - 1) / rows;
                double side = Math.min(mostSide, Math.min(box.width() / columns, box.height() / rows));
                // A full rectangle reads better than slightly larger squares with a ragged row.
                if (side * (count % rows == 0 ? 1.25 : 1) > best.side * (count % best.rows == 0 ? 1.25 : 1)) {
                    best = new Grid(box.atMost(side * columns, side * rows), rows, columns, side);
                }
            }
            return best;
        }

        Box cell(int row, int column) {
            return new Box(box.x() + column * side, box.y() + row * side, side, side);
        }
    }

    private void frame(Box at, Color color) {
        pen.stroke(Pen.rounded(at, 4), color, 1.4);
    }

    private String log(Mechanism.Log log) {
        Box frame = box.atMost(box.width(), 60).inset(1, 2, 11, 2);
        Box inside = frame.inset(4, 5, 3, 5);
        long most = Collections.max(log.slices());
        double pitch = inside.width() / log.slices().size();
        for (int i = 0; i < log.slices().size(); i++) {
            long count = log.slices().get(i);
            if (count > 0) {
                Box stamp = new Box(inside.x() + i * pitch, inside.y(), 1.4, inside.height())
                        .filledTo(
                                log.used() <= MOST_PIECES
                                        ? Math.min(1, 0.6 + 0.04 * count)
                                        : Math.max(0.15, (double) count / most));
                pen.fill(stamp, palette.allowed());
            }
        }
        frame(frame, log.used() >= log.limit() ? palette.rejected() : palette.text());
        pen.text("oldest", frame.x(), frame.bottom() + 10, new Pen.Type(9, false, palette.muted()), Pen.Align.LEFT);
        pen.text("now", frame.right(), frame.bottom() + 10, new Pen.Type(9, false, palette.muted()), Pen.Align.RIGHT);
        return outOf((double) log.used(), log.limit()) + " in the frame";
    }

    private String weighted(Mechanism.Weighted state) {
        Box at = box.atMost(box.width(), 64).inset(1, 2, 1, 2);
        double half = at.width() / 2;
        Box previous = at.inset(5, half + 0.5, 3, 0).filledTo((double) state.previous() / state.limit());
        pen.fill(previous, palette.tint(palette.allowed(), 0.15));
        pen.fill(previous.inset(0, 0, 0, previous.width() * (1 - state.share())), palette.tint(palette.allowed(), 0.5));
        pen.fill(
                at.inset(5, 0, 3, half + 0.5)
                        .withWidth(Math.max(2, half * (1 - state.share())))
                        .filledTo((double) state.current() / state.limit()),
                palette.allowed());
        pen.line(at.x(), at.bottom() - 2.5, at.right(), at.bottom() - 2.5, palette.border(), 1);
        pen.dashes(at.centerX(), at.y(), at.centerX(), at.bottom(), palette.muted());
        double estimate = state.previous() * state.share() + state.current();
        frame(
                new Box(at.x() + half * (1 - state.share()), at.y(), half, at.height()),
                estimate >= state.limit() ? palette.rejected() : palette.text());
        return Numbers.compact((double) state.previous()) + " × " + String.format(Locale.ROOT, "%.2f", state.share())
                + " + " + Numbers.compact((double) state.current()) + " = " + Numbers.compact(estimate);
    }

    private String segments(Mechanism.Segments state) {
        Box frame = box.atMost(box.width(), 60).inset(1, 2, 1, 2);
        Box inside = frame.inset(4);
        int count = state.counts().size();
        double top = Math.max(
                Collections.max(state.counts()), Math.min((double) state.limit(), 2.0 * state.limit() / count));
        for (int i = 0; i < count; i++) {
            Box column = new Box(inside.across((double) i / count), inside.y(), inside.width() / count, inside.height())
                    .inset(0, 0.7, 0, 0.7);
            pen.fill(
                    column.withWidth(column.width() * (i == count - 1 ? state.elapsed() : 1)),
                    palette.tint(palette.border(), 0.45));
            pen.fill(
                    column.filledTo(state.counts().get(i) / top),
                    palette.tint(palette.allowed(), i == count - 1 ? 1 : 0.6));
        }
        frame(frame, state.used() >= state.limit() ? palette.rejected() : palette.text());
        String sum =
                state.counts().stream()
                                .map(each -> Numbers.compact((double) each))
                                .collect(Collectors.joining("+")) + " = ";
        return (count > 1 && sum.length() <= 15 ? sum : "") + outOf((double) state.used(), state.limit());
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

    private String tokens(Mechanism.Tokens state) {
        Box inside = bucket(7, 1);
        if (state.capacity() <= MOST_PIECES) {
            Grid grid = Grid.of(inside, (int) state.capacity(), 22);
            for (int i = 0; i < Math.min(state.tokens(), (double) state.capacity()); i++) {
                Box cell = grid.cell(0, i % grid.columns());
                int row = i / grid.columns();
                double y = inside.bottom() - (row + 0.5) * grid.side();
                double radius = grid.side() * 0.43;
                double part = Math.min(1, state.tokens() - i);
                pen.fill(
                        Pen.circle(cell.centerX(), y, radius),
                        part == 1 ? palette.allowed() : palette.tint(palette.allowed(), 0.2));
                if (part < 1) {
                    pen.fill(
                            new Arc2D.Double(
                                    cell.centerX() - radius,
                                    y - radius,
                                    2 * radius,
                                    2 * radius,
                                    90,
                                    -360 * part,
                                    Arc2D.PIE),
                            palette.tint(palette.allowed(), 0.7));
                }
            }
        } else {
            pen.fill(
                    inside.filledTo(Math.min(1, state.tokens() / state.capacity())),
                    palette.tint(palette.allowed(), 0.75));
        }
        if (state.tokens() < state.capacity()) {
            double surface = inside.up(state.tokens() / state.capacity()) - 3;
            double from = inside.y() - 4;
            pen.stroke(
                    Pen.circle(
                            inside.centerX(),
                            from + Math.max(0, surface - from) * state.nextRefill() * state.nextRefill(),
                            2.5),
                    palette.allowed(),
                    1.2);
        }
        return outOf(state.tokens(), state.capacity()) + " tokens";
    }

    private String level(Mechanism.Level state) {
        Box inside = bucket(1, 9);
        Color color = state.queues() ? palette.delayed() : palette.allowed();
        pen.fill(inside.filledTo(Math.min(1, state.level() / state.capacity())), palette.tint(color, 0.5));
        for (int i = 1; state.capacity() * 3 <= inside.height() && i < state.level(); i++) {
            pen.fill(
                    new Box(inside.x(), inside.up((state.level() - i) / state.capacity()), inside.width(), 0.8),
                    palette.card());
        }
        pen.fill(
                new Box(inside.centerX() - 3, inside.bottom(), 6, 4),
                state.level() > 0 ? palette.tint(color, 0.5) : palette.card());
        if (state.level() > 0) {
            pen.fill(Pen.circle(inside.centerX(), inside.bottom() + 4 + 6 * (1 - state.level() % 1), 2.2), color);
        }
        return "level " + outOf(state.level(), state.capacity());
    }

    private String schedule(Mechanism.Schedule state) {
        Box track = box.inset(0, 6, 0, 4).atMost(box.width(), 12);
        double share = Math.min(1, (double) state.aheadNanos() / state.toleranceNanos());
        pen.fill(track, palette.tint(palette.border(), 0.55));
        pen.fill(
                track.withWidth(track.width() * share),
                palette.tint(full(share * state.burst() + 1 - 1e-9, state.burst()), 0.7));
        for (int i = 1; state.burst() <= MOST_PIECES && i < state.burst(); i++) {
            pen.fill(new Box(track.across((double) i / state.burst()), track.y(), 1, track.height()), palette.card());
        }
        double x = track.across(share);
        pen.line(x, track.y() - 4, x, track.bottom(), palette.text(), 1.6);
        Pen.Type type = new Pen.Type(9, false, palette.muted());
        pen.text(
                "TAT",
                Math.max(track.x() + 8, Math.min(x, track.right() - 6)),
                track.y() - 6,
                new Pen.Type(9, true, palette.text()),
                Pen.Align.CENTER);
        pen.text("now", track.x(), track.bottom() + 10, type, Pen.Align.LEFT);
        pen.text(
                "+" + Durations.brief(state.toleranceNanos()),
                track.right(),
                track.bottom() + 10,
                type,
                Pen.Align.RIGHT);
        return state.aheadNanos() == 0 ? "on schedule" : Durations.brief(state.aheadNanos()) + " ahead of now";
    }

    private String slots(Mechanism.Slots state) {
        Box at = box.atMost(box.width(), 64);
        cells(at.inset(0, 0, state.queue() > 0 ? 12 : 0, 0), state.used(), state.limit(), palette.allowed());
        if (state.queue() == 0) {
            return outOf((double) state.used(), state.limit()) + " busy";
        }
        long places = Math.min(state.queue(), 12);
        for (int i = 0; i < places; i++) {
            double x = at.centerX() + 10 * (i - (places - 1) / 2.0);
            if (i * state.queue() < state.waiting() * places) {
                pen.mark(Outcome.DELAYED, x, at.bottom() - 4, 3.4);
            } else {
                pen.fill(Pen.circle(x, at.bottom() - 3, 1.5), palette.border());
            }
        }
        return outOf((double) state.used(), state.limit()) + " busy · " + Numbers.compact((double) state.waiting())
                + " waiting";
    }
}
