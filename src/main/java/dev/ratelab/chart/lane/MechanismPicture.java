package dev.ratelab.chart.lane;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Arc2D;
import java.awt.geom.Path2D;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Draws one key's state as a picture of its algorithm: piece by piece if the limit is small, or else as a level. */
record MechanismPicture(Pen pen, Palette palette, Box box) {
    /** Draws the picture and returns its caption. */
    Message draw(Mechanism mechanism) {
        if (mechanism instanceof Mechanism.Counter counter) {
            return counter(counter);
        } else if (mechanism instanceof Mechanism.Log log) {
            return log(log);
        } else if (mechanism instanceof Mechanism.Weighted weighted) {
            return weighted(weighted);
        } else if (mechanism instanceof Mechanism.Segments segments) {
            return segments(segments);
        } else if (mechanism instanceof Mechanism.Tokens tokens) {
            return tokens(tokens);
        } else if (mechanism instanceof Mechanism.Level level) {
            return level(level);
        } else if (mechanism instanceof Mechanism.Schedule schedule) {
            return schedule(schedule);
        }
        return slots((Mechanism.Slots) mechanism);
    }

    /** A caption whose arguments are an amount, the most that it can be, and a detail that only some captions use. */
    private static Message outOf(String key, double amount, long whole, String detail) {
        // The amount is rounded down, so that 0.96 tokens do not look like a whole one.
        return Message.of(key, Numbers.compact(Math.floor(amount * 10 + 1e-9) / 10), compact(whole), detail);
    }

    private static String compact(long count) {
        return Numbers.compact((double) count);
    }

    private Message counter(Mechanism.Counter counter) {
        Box at = box.atMost(box.width(), 64);
        Color color = counter.blocked() ? palette.rejected() : palette.allowed();
        cells(at.inset(0, 0, 10, 0), counter.used(), counter.limit(), color);
        Box bar = new Box(at.x(), at.bottom() - 4, at.width(), 4);
        pen.fill(Pen.rounded(bar, 2), palette.border());
        long leftNanos = counter.leftNanos();
        Box remaining = bar.withWidth(bar.width() * Math.min(1, (double) leftNanos / counter.lengthNanos()));
        pen.fill(Pen.rounded(remaining, 2), counter.blocked() ? palette.rejected() : palette.muted());
        String left = Durations.brief(leftNanos > Durations.SECOND ? leftNanos / 100_000_000 * 100_000_000 : leftNanos);
        if (counter.blocked()) {
            return Message.of("chart.mechanism.blocked", left);
        }
        String key = leftNanos == 0 ? "chart.mechanism.noWindow" : "chart.mechanism.resets";
        return outOf(key, (double) counter.used(), counter.limit(), left);
    }

    /** A square per unit where there are few, and otherwise one bar. */
    private void cells(Box at, long used, long limit, Color color) {
        Color empty = palette.tint(palette.border(), 0.55);
        if (limit > SquareGrid.MOST) {
            Box bar = at.atMost(at.width(), 22);
            pen.fill(Pen.rounded(bar, 4), empty);
            double width = used == 0 ? 0 : Math.max(2, bar.width() * Math.min(used, limit) / limit);
            pen.fill(Pen.rounded(bar.withWidth(width), 4), color);
            return;
        }
        SquareGrid grid = SquareGrid.of(at, (int) limit, 26);
        for (int i = 0; i < limit; i++) {
            Box cell = grid.cell(i / grid.columns(), i % grid.columns()).inset(grid.side() * 0.08);
            pen.fill(Pen.rounded(cell, grid.side() * 0.16), i < used ? color : empty);
        }
    }

    private void frame(Box at, boolean full) {
        pen.stroke(Pen.rounded(at, 4), full ? palette.rejected() : palette.text(), 1.4);
    }

    private Message log(Mechanism.Log log) {
        Box frame = box.atMost(box.width(), 60).inset(1, 2, 11, 2);
        Box inside = frame.inset(4, 5, 3, 5);
        double most = Collections.max(log.slices());
        double pitch = inside.width() / log.slices().size();
        for (int i = 0; i < log.slices().size(); i++) {
            long count = log.slices().get(i);
            if (count > 0) {
                double height = log.used() <= SquareGrid.MOST ? 0.6 + 0.04 * count : Math.max(0.15, count / most);
                Box slice = new Box(inside.x() + i * pitch, inside.y(), 1.4, inside.height());
                pen.fill(slice.filledTo(height), palette.allowed());
            }
        }
        frame(frame, log.used() >= log.limit());
        labelEnds(frame, Pen.words("chart.mechanism.oldest"), Pen.words("chart.mechanism.now"));
        return outOf("chart.mechanism.inFrame", (double) log.used(), log.limit(), "");
    }

    private void labelEnds(Box above, String left, String right) {
        pen.text(left, above.x(), above.bottom() + 10, pen.muted(9));
        pen.text(right, above.right(), above.bottom() + 10, pen.muted(9), Pen.Align.RIGHT);
    }

    private Message weighted(Mechanism.Weighted state) {
        Box at = box.atMost(box.width(), 64).inset(1, 2, 1, 2);
        double half = at.width() / 2;
        Box previous = at.inset(5, half + 0.5, 3, 0).filledTo((double) state.previous() / state.limit());
        pen.fill(previous, palette.tint(palette.allowed(), 0.15));
        pen.fill(previous.inset(0, 0, 0, previous.width() * (1 - state.share())), palette.tint(palette.allowed(), 0.5));
        Box current = at.inset(5, 0, 3, half + 0.5).withWidth(Math.max(2, half * (1 - state.share())));
        pen.fill(current.filledTo((double) state.current() / state.limit()), palette.allowed());
        pen.line(at.x(), at.bottom() - 2.5, at.right(), at.bottom() - 2.5, palette.border(), 1);
        pen.dashes(at.centerX(), at.y(), at.centerX(), at.bottom(), palette.muted());
        double estimate = state.previous() * state.share() + state.current();
        frame(new Box(at.x() + half * (1 - state.share()), at.y(), half, at.height()), estimate >= state.limit());
        String product = String.format(Locale.ROOT, "%s × %.2f", compact(state.previous()), state.share());
        return Message.verbatim(product + " + " + compact(state.current()) + " = " + Numbers.compact(estimate));
    }

    private Message segments(Mechanism.Segments state) {
        Box frame = box.atMost(box.width(), 60).inset(1, 2, 1, 2);
        Box inside = frame.inset(4);
        List<Long> counts = state.counts();
        int count = counts.size();
        double top = Math.max(Collections.max(counts), Math.min((double) state.limit(), 2.0 * state.limit() / count));
        for (int i = 0; i < count; i++) {
            boolean newest = i == count - 1;
            Box column = new Box(inside.across((double) i / count), inside.y(), inside.width() / count, inside.height())
                    .inset(0, 0.7, 0, 0.7);
            Box elapsed = column.withWidth(column.width() * (newest ? state.elapsed() : 1));
            pen.fill(elapsed, palette.tint(palette.border(), 0.45));
            pen.fill(column.filledTo(counts.get(i) / top), palette.tint(palette.allowed(), newest ? 1 : 0.6));
        }
        frame(frame, state.used() >= state.limit());
        String sum = counts.stream().map(MechanismPicture::compact).collect(Collectors.joining("+"));
        String key = count > 1 && sum.length() <= 12 ? "chart.mechanism.sum" : "chart.mechanism.count";
        return outOf(key, (double) state.used(), state.limit(), sum);
    }

    private Message slots(Mechanism.Slots state) {
        Box at = box.atMost(box.width(), 64);
        cells(at.inset(0, 0, state.queue() > 0 ? 12 : 0, 0), state.used(), state.limit(), palette.allowed());

        long places = Math.min(state.queue(), 12);
        for (int i = 0; i < places; i++) {
            double x = at.centerX() + 10 * (i - (places - 1) / 2.0);
            if (i * state.queue() < state.waiting() * places) {
                pen.mark(Outcome.DELAYED, x, at.bottom() - 4, 3.4);
            } else {
                pen.fill(Pen.circle(x, at.bottom() - 3, 1.5), palette.border());
            }
        }
        String key = state.queue() == 0 ? "chart.mechanism.busy" : "chart.mechanism.busyAndWaiting";
        return outOf(key, (double) state.used(), state.limit(), compact(state.waiting()));
    }

    /** Draws a bucket, open at the top, and returns its inside. */
    private Box bucket(double above, double below) {
        Box at = box.atMost(72, 96).inset(above, 0, below, 0);
        Path2D walls = Pen.path(at.x(), at.y(), at.x(), at.bottom(), at.right(), at.bottom(), at.right(), at.y());
        pen.stroke(walls, palette.text(), 1.6);
        return at.inset(0, 2.5, 2.5, 2.5);
    }

    private Message tokens(Mechanism.Tokens state) {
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
        return outOf("chart.mechanism.tokens", state.tokens(), state.capacity(), "");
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

    private Message level(Mechanism.Level state) {
        Box inside = bucket(1, 9);
        Color color = state.queues() ? palette.delayed() : palette.allowed();
        pen.fill(inside.filledTo(state.level() / state.capacity()), palette.tint(color, 0.5));
        double shownLevel = Math.min(state.level(), (double) state.capacity());
        for (int i = 1; state.capacity() * 3 <= inside.height() && i < shownLevel; i++) {
            double y = inside.up((shownLevel - i) / state.capacity());
            pen.fill(new Box(inside.x(), y, inside.width(), 0.8), palette.card());
        }
        Box drain = new Box(inside.centerX() - 3, inside.bottom(), 6, 4);
        pen.fill(drain, state.level() > 0 ? palette.tint(color, 0.5) : palette.card());
        if (state.level() > 0) {
            pen.fill(Pen.circle(inside.centerX(), inside.bottom() + 4 + 6 * (1 - state.level() % 1), 2.2), color);
        }
        return outOf("chart.mechanism.level", state.level(), state.capacity(), "");
    }

    private Message schedule(Mechanism.Schedule state) {
        Box track = box.inset(0, 6, 0, 4).atMost(box.width(), 12);
        double share = Math.min(1, (double) state.aheadNanos() / state.toleranceNanos());
        boolean full = share * state.burst() + 1 - 1e-9 >= state.burst();
        pen.fill(track, palette.tint(palette.border(), 0.55));
        Color color = full ? palette.rejected() : palette.allowed();
        pen.fill(track.withWidth(track.width() * share), palette.tint(color, 0.7));
        for (int i = 1; state.burst() <= SquareGrid.MOST && i < state.burst(); i++) {
            pen.fill(new Box(track.across((double) i / state.burst()), track.y(), 1, track.height()), palette.card());
        }
        double x = track.across(share);
        pen.line(x, track.y() - 4, x, track.bottom(), palette.text(), 1.6);
        double labelX = Math.max(track.x() + 8, Math.min(x, track.right() - 6));
        pen.text(Pen.words("chart.mechanism.arrivalTime"), labelX, track.y() - 6, pen.bold(9), Pen.Align.CENTER);
        labelEnds(track, Pen.words("chart.mechanism.now"), "+" + Durations.brief(state.toleranceNanos()));
        return state.aheadNanos() == 0
                ? Message.of("chart.mechanism.onSchedule")
                : Message.of("chart.mechanism.ahead", Durations.brief(state.aheadNanos()));
    }

    /** A grid of equal squares in the middle of a box. They are as large as their number allows. */
    private record SquareGrid(Box box, int rows, int columns, double side) {
        /** More than this many are too small to count by eye. */
        static final int MOST = 30;

        static SquareGrid of(Box box, int count, double mostSide) {
            SquareGrid best = new SquareGrid(box, 1, count, 0);
            for (int rows = 1; rows <= count; rows++) {
                int columns = (count + rows - 1) / rows;
                double side = Math.min(mostSide, Math.min(box.width() / columns, box.height() / rows));
                // A full rectangle reads better than slightly larger squares with a ragged row.
                if (side * (count % rows == 0 ? 1.25 : 1) > best.side * (count % best.rows == 0 ? 1.25 : 1)) {
                    best = new SquareGrid(box.atMost(side * columns, side * rows), rows, columns, side);
                }
            }
            return best;
        }

        Box cell(int row, int column) {
            return new Box(box.x() + column * side, box.y() + row * side, side, side);
        }
    }
}
