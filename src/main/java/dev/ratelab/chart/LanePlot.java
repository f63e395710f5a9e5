package dev.ratelab.chart;

import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.ReferenceLimit;
import dev.ratelab.analysis.Series;
import dev.ratelab.analysis.Summary;
import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** One policy over time: its decisions, its state, what it served against its limit, and what the backend made of it. */
public final class LanePlot implements Drawing {
    /** Room for value labels on the left, and for a last mark on the right. Everything on the time axis shares these. */
    public static final double GUTTER = 38;

    public static final double MARGIN = 10;

    private static final double CAPTION = 14;
    private static final double USUAL_DECISIONS = 40;

    /** A longer name of a rule and a key would cover the line that it names. */
    private static final double WIDEST_SUBJECT = 230;

    /** Below this height per band, captions sit inside the bands and not above them. */
    private static final double ROOMY_BAND = 38;

    private final LaneData lane;
    private final Trace trace;
    private final Viewport view;

    public LanePlot(LaneData lane) {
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
        double share = 0.8 * (box.height() - 10) / (bands() - 0.2);
        return Math.min(share, Math.max(USUAL_DECISIONS, 0.65 * share));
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
        if (lane.summary().offered() == 0 && lane.gauge().isEmpty()) {
            new LaneNotice("No requests", lane.summary().policy()).draw(pen, box);
            return;
        }
        Band whole = new Band(pen, timeBox(box).inset(4, 0, 4, 0), view, 1);
        drawAlerts(whole);
        List<Function<Box, Captions>> bands = new ArrayList<>();
        lane.gauge().ifPresent(gauge -> bands.add(slot -> drawState(pen, slot, gauge)));
        bands.add(slot -> drawServed(pen, slot));
        if (lane.summary().latency().isPresent()) {
            bands.add(slot -> drawGoodput(pen, slot));
            bands.add(slot -> drawLatency(pen, slot));
        }
        List<Captions> captions = new ArrayList<>();
        Box slot = new Box(
                whole.box().x(), box.y() + 4 + decisionsHeight(box), whole.box().width(), bandHeight(box));
        for (Function<Box, Captions> band : bands) {
            captions.add(band.apply(slot));
            slot = new Box(slot.x(), slot.bottom(), slot.width(), slot.height());
        }
        Color edgeColor = pen.palette().tint(pen.palette().muted(), 0.6);
        trace.edges()
                .forEach(edge -> pen.dashes(
                        whole.x(edge),
                        whole.box().y(),
                        whole.x(edge),
                        whole.box().bottom(),
                        edgeColor));
        new DecisionStrip(pen, lane, decisionsBox(box)).draw();
        captions.forEach(Captions::draw);
    }

    private static boolean roomy(Box slot) {
        return slot.height() >= ROOMY_BAND;
    }

    private Band band(Pen pen, Box slot, double top) {
        Band band = new Band(
                pen, slot.inset(roomy(slot) ? CAPTION + Math.min(7, slot.height() / 10 - 2) : 5, 0, 0, 0), view, top);
        band.baseline();
        return band;
    }

    private void drawAlerts(Band whole) {
        Pen pen = whole.pen();
        Set<List<Long>> drawn = new HashSet<>();
        for (Summary.Firing firing : lane.summary().alerts()) {
            double left = whole.x(firing.fromNanos());
            double right = whole.x(firing.untilNanos());
            if (right > left && drawn.add(List.of((long) left, (long) right))) {
                Box box = new Box(
                        left,
                        whole.box().y() - 3,
                        Math.max(1.5, right - left),
                        whole.box().height() + 6);
                pen.fill(box, pen.palette().tint(pen.palette().rejected(), 0.08));
                pen.fill(box.withHeight(2), pen.palette().rejected());
            }
        }
    }

    private String withSubject(Pen pen, String caption) {
        return caption
                + lane.subject()
                        .map(subject -> " · " + pen.small().fitName(subject, WIDEST_SUBJECT))
                        .orElse("");
    }

    private Captions drawState(Pen pen, Box slot, Algorithm.Gauge gauge) {
        Palette palette = pen.palette();
        double full = (double) gauge.full();

        Band band = band(pen, slot, Math.max(full, trace.state().max()));
        band.fillAbove(trace.state(), 0, palette.tint(palette.allowed(), 0.16));
        Path2D line = band.line(trace.state(), 0);
        pen.stroke(line, palette.allowed(), 1.4);
        band.tick(full, Numbers.compact(full));
        if (band.y(0) - band.y(full) > 14 && roomy(slot)) {
            band.tick(0, "0");
        }
        return new Captions(band, roomy(slot)).avoid(line).add(withSubject(pen, gauge.name()), palette.allowed());
    }

    private Captions drawServed(Pen pen, Box slot) {
        Palette palette = pen.palette();
        Series served = trace.served();
        double limit = lane.yardstick().limit().orElse(0L);
        Band band = band(pen, slot, Math.max(served.max(), 1.25 * limit));
        Captions captions = new Captions(band, roomy(slot));
        String text = counted(lane.yardstick())
                + (slot.width() < 420 ? " in " : " in the last ")
                + Durations.label(lane.yardstick().spanNanos());
        captions.add(lane.gauge().isEmpty() ? withSubject(pen, text) : text, palette.muted());
        if (limit > 0 && served.max() > limit) {
            band.fillAbove(served, limit, palette.tint(palette.rejected(), 0.3));
            captions.add(
                    Numbers.compact(served.max()) + " served, " + Numbers.compact(served.max() - limit) + " over",
                    new Pen.Type(10, true, palette.rejected()),
                    band.x(served.maxNanos()));
        }
        if (limit > 0) {
            pen.dashes(band.box().x(), band.y(limit), band.box().right(), band.y(limit), palette.rejected());
        }
        Path2D line = band.line(served, 0);
        pen.stroke(line, palette.text(), 1.3);
        band.tick(limit > 0 ? limit : served.max(), Numbers.compact(limit > 0 ? limit : served.max()));
        return captions.avoid(line);
    }

    private static String counted(ReferenceLimit yardstick) {
        return switch (yardstick.refund()) {
            case SUCCESSFUL -> "failures served";
            case FAILED -> "successes served";
            case NONE -> yardstick.countsCost() ? "served" : "requests served";
        };
    }

    private Captions drawGoodput(Pen pen, Box slot) {
        double perSecond = (double) Durations.SECOND / trace.binNanos();
        double most = trace.bins().stream().mapToLong(Trace.Bin::goodput).max().orElse(0) * perSecond;
        Band band = band(pen, slot, most);
        for (Trace.Bin bin : trace.bins()) {
            pen.fill(
                    band.bar(trace, bin, 0, band.y(0) - band.y(bin.goodput() * perSecond)),
                    pen.palette().tint(pen.palette().allowed(), 0.55));
        }
        band.tick(most, Numbers.compact(most));
        return new Captions(band, roomy(slot))
                .avoid(band.steps(trace, bin -> bin.goodput() * perSecond))
                .add("goodput per second", pen.palette().muted());
    }

    private Captions drawLatency(Pen pen, Box slot) {
        long most = trace.bins().stream()
                .flatMap(bin -> bin.latency().stream())
                .mapToLong(Summary.Percentiles::p99Nanos)
                .max()
                .orElse(0);
        Band band = band(pen, slot, (double) most);
        Path2D median = band.steps(
                trace,
                bin -> bin.latency().map(times -> (double) times.p50Nanos()).orElse(Double.NaN));
        Path2D tail = band.steps(
                trace,
                bin -> bin.latency().map(times -> (double) times.p99Nanos()).orElse(Double.NaN));
        pen.stroke(median, pen.palette().muted(), 1);
        pen.stroke(tail, pen.palette().playhead(), 1.5);
        band.tick((double) most, Durations.brief(most).replace(" ", ""));
        return new Captions(band, roomy(slot))
                .avoid(median)
                .avoid(tail)
                .add("latency p99", pen.palette().playhead())
                .add("p50", pen.palette().muted());
    }
}
