package dev.ratelab.chart;

import dev.ratelab.analysis.Lane;
import dev.ratelab.analysis.Series;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.awt.Color;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One policy over time: its decisions, its state, what it served against its limit, and what the backend made of it. */
public final class LanePlot implements Drawing {
    /** Room for value labels on the left, and for a last mark on the right. Everything on the time axis shares these. */
    public static final double GUTTER = 38;

    public static final double MARGIN = 10;

    private static final double CAPTION = 14;
    private static final double TALLEST_DECISIONS = 40;

    /** Below this height per band, captions sit inside the bands and not above them. */
    private static final double ROOMY_BAND = 38;

    private final Lane lane;
    private final Trace trace;
    private final Viewport view;

    public LanePlot(Lane lane) {
        this.lane = lane;
        trace = lane.trace();
        view = trace.view();
    }

    /** The part of a plot's box that time runs across. */
    public static Box timeBox(Box box) {
        return box.inset(0, MARGIN, 0, GUTTER);
    }

    /** How many bands are stacked in the lane. */
    public int bands() {
        return 2
                + (lane.gauge().isPresent() ? 1 : 0)
                + (lane.summary().latency().isPresent() ? 2 : 0);
    }

    private double bandHeight(Box box) {
        return (box.height() - 10 - decisionsHeight(box)) / (bands() - 1);
    }

    private double decisionsHeight(Box box) {
        return Math.min(TALLEST_DECISIONS, 0.8 * (box.height() - 10) / (bands() - 0.2));
    }

    private Box decisionsBox(Box box) {
        return timeBox(box).inset(6, 0, 0, 0).withHeight(decisionsHeight(box) - 3);
    }

    /** The marks as they are drawn in a box of this size; empty where there are bars. */
    public List<MarkLayout.Placed> marks(Box box) {
        return MarkLayout.of(trace, decisionsBox(box)).orElse(List.of());
    }

    @Override
    public void draw(Pen pen, Box box) {
        Band whole = new Band(pen, timeBox(box).inset(4, 0, 4, 0), view, 1);
        drawAlerts(whole);
        double height = bandHeight(box);
        List<Consumer<Box>> bands = new ArrayList<>();
        List<Runnable> captions = new ArrayList<>();
        lane.gauge().ifPresent(gauge -> bands.add(at -> captions.add(drawState(pen, at, gauge))));
        bands.add(at -> captions.add(drawServed(pen, at)));
        if (lane.summary().latency().isPresent()) {
            bands.add(at -> captions.add(drawGoodput(pen, at)));
            bands.add(at -> captions.add(drawLatency(pen, at)));
        }
        for (int i = 0; i < bands.size(); i++) {
            bands.get(i)
                    .accept(new Box(
                            whole.box().x(),
                            box.y() + 4 + decisionsHeight(box) + i * height,
                            whole.box().width(),
                            height));
        }
        trace.edges()
                .forEach(edge -> pen.dashes(
                        whole.x(edge),
                        whole.box().y(),
                        whole.x(edge),
                        whole.box().bottom(),
                        pen.palette().tint(pen.palette().muted(), 0.6)));
        new DecisionStrip(pen, lane, decisionsBox(box)).draw();
        captions.forEach(Runnable::run);
    }

    private Band band(Pen pen, Box slot, double top) {
        Band band = new Band(pen, slot.inset(slot.height() >= ROOMY_BAND ? CAPTION + 2 : 5, 0, 0, 0), view, top);
        band.baseline();
        return band;
    }

    /** Captions are drawn last, over the edges. */
    private static Runnable caption(Pen pen, Box slot, String text, Color color) {
        Pen.Type type = new Pen.Type(10, false, color);
        double baseline = slot.height() >= ROOMY_BAND ? slot.y() + CAPTION - 1 : slot.y() + 17;
        return () -> pen.label(type.fit(text, slot.width() * 0.6), slot.x() + 3, baseline, type);
    }

    private void drawAlerts(Band whole) {
        Pen pen = whole.pen();
        double drawnTo = 0;
        for (Summary.Firing firing : lane.summary().alerts()) {
            double left = Math.max(drawnTo, whole.x(firing.fromNanos()));
            if (firing.untilNanos() > view.fromNanos()
                    && firing.fromNanos() < view.toNanos()
                    && whole.x(firing.untilNanos()) > drawnTo) {
                Box box = new Box(
                        left,
                        whole.box().y() - 3,
                        Math.max(1.5, whole.x(firing.untilNanos()) - left),
                        whole.box().height() + 6);
                pen.fill(box, pen.palette().tint(pen.palette().rejected(), 0.08));
                pen.fill(box.withHeight(2), pen.palette().rejected());
                drawnTo = box.right();
            }
            drawnTo = firing.untilNanos() >= view.toNanos() ? 0 : drawnTo;
        }
    }

    private Runnable drawState(Pen pen, Box slot, Algorithm.Gauge gauge) {
        Palette palette = pen.palette();
        Band band =
                band(pen, slot, Math.max((double) gauge.full(), trace.state().max()));
        band.fillAbove(trace.state(), 0, palette.tint(palette.allowed(), 0.16));
        pen.stroke(band.line(trace.state(), 0), palette.allowed(), 1.4);
        band.tick((double) gauge.full(), Numbers.compact((double) gauge.full()));
        if (band.y(0) - band.y((double) gauge.full()) > 14 && slot.height() >= ROOMY_BAND) {
            band.tick(0, "0");
        }
        return caption(
                pen,
                slot,
                gauge.name() + lane.whose().map(whose -> " · " + whose).orElse(""),
                palette.allowed());
    }

    private Runnable drawServed(Pen pen, Box slot) {
        Palette palette = pen.palette();
        Series served = trace.served();
        double limit = lane.limit().orElse(0L);
        Band band = band(pen, slot, Math.max(served.max(), 1.25 * limit));
        boolean over = limit > 0 && served.max() > limit;
        if (over) {
            band.fillAbove(served, limit, palette.tint(palette.rejected(), 0.3));
        }
        if (limit > 0) {
            pen.dashes(band.box().x(), band.y(limit), band.box().right(), band.y(limit), palette.rejected());
        }
        pen.stroke(band.line(served, 0), palette.text(), 1.3);
        band.tick(limit > 0 ? limit : served.max(), Numbers.compact(limit > 0 ? limit : served.max()));
        String text = "served in the last " + Durations.label(lane.summary().spanNanos())
                + (lane.gauge().isEmpty()
                        ? lane.whose().map(whose -> " · " + whose).orElse("")
                        : "");
        Runnable caption = caption(pen, slot, text, palette.muted());
        return () -> {
            caption.run();
            if (over) {
                labelOvershoot(band, slot, limit, pen.small().width(text) + 12);
            }
        };
    }

    private void labelOvershoot(Band band, Box slot, double limit, double captionWidth) {
        Pen pen = band.pen();
        Series served = trace.served();
        Pen.Type type = new Pen.Type(10, true, pen.palette().rejected());
        String text = Numbers.compact(served.max()) + " served, " + Numbers.compact(served.max() - limit) + " over";
        double x =
                Math.min(Math.max(band.x(served.maxNanos()), slot.x() + captionWidth), slot.right() - type.width(text));
        pen.label(text, x, slot.height() >= ROOMY_BAND ? slot.y() + CAPTION - 1 : slot.bottom() - 2.5, type);
    }

    private Runnable drawGoodput(Pen pen, Box slot) {
        double perSecond = (double) Durations.SECOND / trace.binNanos();
        double most = trace.bins().stream().mapToLong(Trace.Bin::goodput).max().orElse(0) * perSecond;
        Band band = band(pen, slot, most);
        for (Trace.Bin bin : trace.bins()) {
            pen.fill(
                    band.bar(trace, bin, 0, band.y(0) - band.y(bin.goodput() * perSecond)),
                    pen.palette().tint(pen.palette().allowed(), 0.55));
        }
        band.tick(most, Numbers.compact(most));
        return caption(pen, slot, "goodput per second", pen.palette().muted());
    }

    private Runnable drawLatency(Pen pen, Box slot) {
        long most = trace.bins().stream()
                .flatMap(bin -> bin.latency().stream())
                .mapToLong(Summary.Percentiles::p99Nanos)
                .max()
                .orElse(0);
        Band band = band(pen, slot, (double) most);
        pen.stroke(
                band.steps(
                        trace,
                        bin -> bin.latency()
                                .map(times -> (double) times.p50Nanos())
                                .orElse(Double.NaN)),
                pen.palette().muted(),
                1);
        pen.stroke(
                band.steps(
                        trace,
                        bin -> bin.latency()
                                .map(times -> (double) times.p99Nanos())
                                .orElse(Double.NaN)),
                pen.palette().playhead(),
                1.5);
        band.tick((double) most, Durations.brief(most).replace(" ", ""));
        return caption(pen, slot, "latency p99, with p50 below", pen.palette().playhead());
    }
}
