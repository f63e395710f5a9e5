package dev.ratelab.chart.mechanism;

import dev.ratelab.chart.Box;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Mechanism;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.util.Collections;
import java.util.Locale;
import java.util.stream.Collectors;

/** The limiters that count: windows and slots. Each method draws one and returns its caption. */
final class CountPictures {
    private final Pen pen;
    private final Palette palette;
    private final Box box;

    CountPictures(Pen pen, Box box) {
        this.pen = pen;
        this.box = box;
        palette = pen.palette();
    }

    Message counter(Mechanism.Counter counter) {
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
        return MechanismPictures.outOf(key, (double) counter.used(), counter.limit(), left);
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

    private void frame(Box at, Color color) {
        pen.stroke(Pen.rounded(at, 4), color, 1.4);
    }

    Message log(Mechanism.Log log) {
        Box frame = box.atMost(box.width(), 60).inset(1, 2, 11, 2);
        Box inside = frame.inset(4, 5, 3, 5);
        long most = Collections.max(log.slices());
        double pitch = inside.width() / log.slices().size();
        for (int i = 0; i < log.slices().size(); i++) {
            long count = log.slices().get(i);
            if (count > 0) {
                double height =
                        log.used() <= SquareGrid.MOST ? 0.6 + 0.04 * count : Math.max(0.15, (double) count / most);
                Box slice = new Box(inside.x() + i * pitch, inside.y(), 1.4, inside.height());
                pen.fill(slice.filledTo(height), palette.allowed());
            }
        }
        frame(frame, log.used() >= log.limit() ? palette.rejected() : palette.text());
        Pen.Type type = new Pen.Type(9, false, palette.muted());
        pen.text(Message.of("chart.mechanism.oldest").text(), frame.x(), frame.bottom() + 10, type);
        pen.text(Message.of("chart.mechanism.now").text(), frame.right(), frame.bottom() + 10, type, Pen.Align.RIGHT);
        return MechanismPictures.outOf("chart.mechanism.inFrame", (double) log.used(), log.limit());
    }

    Message weighted(Mechanism.Weighted state) {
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
        return Message.verbatim(String.format(
                Locale.ROOT,
                "%s × %.2f + %s = %s",
                Numbers.compact((double) state.previous()),
                state.share(),
                Numbers.compact((double) state.current()),
                Numbers.compact(estimate)));
    }

    Message segments(Mechanism.Segments state) {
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
        String sum = state.counts().stream()
                .map(each -> Numbers.compact((double) each))
                .collect(Collectors.joining("+"));
        boolean sumFits = count > 1 && sum.length() <= 12;
        String key = sumFits ? "chart.mechanism.sum" : "chart.mechanism.count";
        return MechanismPictures.outOf(key, (double) state.used(), state.limit(), sum);
    }

    Message slots(Mechanism.Slots state) {
        Box at = box.atMost(box.width(), 64);
        cells(at.inset(0, 0, state.queue() > 0 ? 12 : 0, 0), state.used(), state.limit(), palette.allowed());
        if (state.queue() == 0) {
            return MechanismPictures.outOf("chart.mechanism.busy", (double) state.used(), state.limit());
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
        return MechanismPictures.outOf(
                "chart.mechanism.busyAndWaiting", (double) state.used(), state.limit(), Numbers.compact((double)
                        state.waiting()));
    }
}
