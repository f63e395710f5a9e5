package dev.ratelab.chart.lane;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.summary.ReferenceLimit;
import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.Series;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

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

    /** In a narrower band, captions have fewer words. */
    private static final double NARROW_SLOT = 420;

    private final LaneData lane;
    private final Trace trace;
    private final Viewport view;
    private final NavigableMap<Long, RuleHistory.Period> periods;
    private final ChangeMarks changeMarks;

    public LanePlot(LaneData lane) {
        this.lane = lane;
        trace = lane.trace();
        view = trace.view();
        periods = lane.history().periodsIn(view);
        changeMarks = ChangeMarks.of(lane);
    }

    /** The part of a plot's box that time runs across. */
    public static Box timeBox(Box box) {
        return box.inset(0, MARGIN, 0, GUTTER);
    }

    /** How many bands are stacked in the lane. */
    public int bands() {
        return 2
                + (lane.history().hasGauge() ? 1 : 0)
                + (lane.summary().latency().isPresent() ? 2 : 0);
    }

    /** The height that the labels of changes take from the bands. */
    public double labelsHeight() {
        return changeMarks.height();
    }

    private Box belowLabels(Box box) {
        return box.inset(labelsHeight(), 0, 0, 0);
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
        return MarkLayout.of(trace, decisionsBox(belowLabels(box))).orElse(List.of());
    }

    @Override
    public void draw(Pen pen, Box outer) {
        if (lane.summary().offered() == 0 && !lane.history().hasGauge()) {
            new LaneNotice(Message.of("chart.lanes.noRequests"), lane.summary().policy()).draw(pen, outer);
            return;
        }
        Box box = belowLabels(outer);
        Band whole = new Band(pen, timeBox(box).inset(4, 0, 4, 0), view, 1);
        drawAlerts(whole);
        List<Function<Box, Captions>> bands = new ArrayList<>();
        if (lane.history().hasGauge()) {
            bands.add(slot -> drawState(pen, slot));
        }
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
        changeMarks.draw(new Band(pen, timeBox(outer).inset(4, 0, 4, 0), view, 1));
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
                Box box = whole.box().inset(-3, 0, -3, left - whole.box().x()).withWidth(Math.max(1.5, right - left));
                pen.fill(box, pen.palette().tint(pen.palette().rejected(), 0.08));
                pen.fill(box.withHeight(2), pen.palette().rejected());
            }
        }
    }

    /** A level for each period in view, or NaN where the period has none. */
    private NavigableMap<Long, Double> levels(Function<RuleHistory.Period, Optional<Long>> level) {
        NavigableMap<Long, Double> levels = new TreeMap<>();
        periods.forEach((fromNanos, period) ->
                levels.put(fromNanos, level.apply(period).map(Long::doubleValue).orElse(Double.NaN)));
        return levels;
    }

    private static double highest(NavigableMap<Long, Double> levels) {
        return levels.values().stream()
                .filter(level -> !level.isNaN())
                .max(Double::compare)
                .orElse(0.0);
    }

    /** Says what a line shows, and says it again wherever a change gives the line another meaning. */
    private Captions captions(
            Band band, Box slot, Color color, boolean namesKey, Function<RuleHistory.Period, Message> meaning) {
        Captions captions = new Captions(band, roomy(slot));
        Pen.Type type = new Pen.Type(10, false, color);
        Optional<String> ruleAndKey =
                lane.ruleAndKey().filter(unused -> namesKey).map(Message::text);
        String suffix = ruleAndKey
                .map(name -> " · " + type.fitName(name, WIDEST_SUBJECT))
                .orElse("");
        Message previous = Message.NONE;
        for (Map.Entry<Long, RuleHistory.Period> period : periods.entrySet()) {
            Message caption = meaning.apply(period.getValue());
            if (!caption.equals(previous) && !caption.equals(Message.NONE)) {
                captions.add(caption.text() + suffix, type, band.x(period.getKey()) + 3);
                previous = caption;
                suffix = "";
            }
        }
        return captions;
    }

    private Captions drawState(Pen pen, Box slot) {
        Palette palette = pen.palette();
        NavigableMap<Long, Double> fullLevels = levels(period -> period.gauge().map(Algorithm.Gauge::full));
        Band band = band(pen, slot, Math.max(highest(fullLevels), trace.state().max()));
        band.fillAbove(trace.state(), 0, palette.tint(palette.allowed(), 0.16));
        if (new HashSet<>(fullLevels.values()).size() > 1) {
            band.dashedSteps(fullLevels, palette.muted());
        }
        Path2D line = band.line(trace.state(), 0);
        pen.stroke(line, palette.allowed(), 1.4);
        List<Double> ticks = new ArrayList<>(fullLevels.values());
        ticks.add(roomy(slot) ? 0 : Double.NaN);
        band.ticks(ticks);
        Function<RuleHistory.Period, Message> title =
                period -> period.gauge().map(Algorithm.Gauge::title).orElse(Message.NONE);
        return captions(band, slot, palette.allowed(), true, title).avoid(line);
    }

    private Captions drawServed(Pen pen, Box slot) {
        Palette palette = pen.palette();
        Series served = trace.served();
        NavigableMap<Long, Double> limits = levels(period -> period.reference().limit());
        Band band = band(pen, slot, Math.max(served.max(), 1.25 * highest(limits)));
        Function<RuleHistory.Period, Message> meaning = period -> servedCaption(period.reference(), slot);
        Captions captions =
                captions(band, slot, palette.muted(), !lane.history().hasGauge(), meaning);
        LaneData.Peak peak = lane.fullest();
        if (peak.overshoot().orElse(0.0) > 1) {
            fillOverLimit(band);
            long excess = peak.served() - peak.reference().limit().orElseThrow();
            Message text = Message.of(
                    "chart.lanes.over", Numbers.compact((double) peak.served()), Numbers.compact((double) excess));
            captions.add(text.text(), new Pen.Type(10, true, palette.rejected()), band.x(peak.nanos()));
        }
        band.dashedSteps(limits, palette.rejected());
        Path2D line = band.line(served, 0);
        pen.stroke(line, palette.text(), 1.3);
        band.ticks(highest(limits) > 0 ? limits.values() : List.of(served.max()));
        return captions.avoid(line);
    }

    /** For one span after a limit drops, the line may rightly be above it. {@link RuleHistory} explains why. */
    private void fillOverLimit(Band band) {
        Palette palette = band.pen().palette();
        NavigableMap<Long, ReferenceLimit> allowances = lane.history().allowancesIn(view.fromNanos(), view.toNanos());
        allowances.forEach((fromNanos, allowance) -> allowance.limit().ifPresent(limit -> {
            long toNanos = Objects.requireNonNullElse(allowances.higherKey(fromNanos), view.toNanos());
            band.fillAbove(
                    trace.served().between(fromNanos, toNanos), (double) limit, palette.tint(palette.rejected(), 0.3));
        }));
    }

    private static Message servedCaption(ReferenceLimit reference, Box slot) {
        String key = switch (reference.refund()) {
            case SUCCESSFUL -> "chart.lanes.failuresServed";
            case FAILED -> "chart.lanes.successesServed";
            case NONE -> reference.countsCost() ? "chart.lanes.served" : "chart.lanes.requestsServed";
        };
        return Message.of(key, Durations.label(reference.spanNanos()), slot.width() < NARROW_SLOT ? 1 : 0);
    }

    private Captions drawGoodput(Pen pen, Box slot) {
        double perSecond = (double) Durations.SECOND / trace.binNanos();
        double most = trace.bins().stream().mapToLong(Trace.Bin::goodput).max().orElse(0) * perSecond;
        Band band = band(pen, slot, most);
        Color color = pen.palette().tint(pen.palette().allowed(), 0.55);
        for (Trace.Bin bin : trace.bins()) {
            pen.fill(band.bar(trace, bin, 0, band.y(0) - band.y(bin.goodput() * perSecond)), color);
        }
        band.tick(most, Numbers.compact(most));
        return new Captions(band, roomy(slot))
                .avoid(band.steps(trace, bin -> bin.goodput() * perSecond))
                .add(Message.of("chart.lanes.goodputPerSecond"), pen.palette().muted());
    }

    private Captions drawLatency(Pen pen, Box slot) {
        long most = trace.bins().stream()
                .flatMap(bin -> bin.latency().stream())
                .mapToLong(Summary.Percentiles::p99Nanos)
                .max()
                .orElse(0);
        Band band = band(pen, slot, (double) most);
        Path2D median = band.steps(trace, bin -> latency(bin, Summary.Percentiles::p50Nanos));
        Path2D tail = band.steps(trace, bin -> latency(bin, Summary.Percentiles::p99Nanos));
        pen.stroke(median, pen.palette().muted(), 1);
        pen.stroke(tail, pen.palette().playhead(), 1.5);
        band.tick((double) most, Durations.brief(most).replace(" ", ""));
        return new Captions(band, roomy(slot))
                .avoid(median)
                .avoid(tail)
                .add(Message.of("chart.lanes.latencyP99"), pen.palette().playhead())
                .add(Message.of("chart.lanes.latencyP50"), pen.palette().muted());
    }

    private static double latency(Trace.Bin bin, ToDoubleFunction<Summary.Percentiles> percentile) {
        return bin.latency().map(percentile::applyAsDouble).orElse(Double.NaN);
    }
}
