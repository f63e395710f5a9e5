package dev.ratelab.chart.lane;

import dev.ratelab.analysis.Viewport;
import dev.ratelab.analysis.summary.ReferenceLimit;
import dev.ratelab.analysis.summary.RuleHistory;
import dev.ratelab.analysis.summary.RuleHistory.Period;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.ChangeMarker;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.Series;
import dev.ratelab.analysis.trace.Trace;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.chart.lane.Band.Captions;
import dev.ratelab.limiter.Algorithm.Gauge;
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
    private static final double USUAL_DECISIONS_HEIGHT = 40;
    private static final double FLAG_WIDTH = 6;

    private final LaneData lane;
    private final Trace trace;
    private final Viewport view;
    private final NavigableMap<Long, Period> periods;
    private final List<ChangeMarker> changes;
    private final boolean hasGauge;
    private final boolean hasBackend;

    public LanePlot(LaneData lane) {
        this.lane = lane;
        trace = lane.trace();
        view = trace.view();
        periods = lane.history().periodsIn(view);
        changes = lane.changes().stream()
                .filter(each -> view.contains(each.nanos()))
                .toList();
        hasGauge = lane.history().hasGauge();
        hasBackend = lane.summary().latency().isPresent();
    }

    /** The part of a plot's box that time runs across. It leaves room for labels and, on the right, a last mark. */
    public static Box timeBox(Box box) {
        return box.inset(0, 10, 0, 38);
    }

    /** How many bands are stacked in the lane. */
    public int bands() {
        return 2 + (hasGauge ? 1 : 0) + (hasBackend ? 2 : 0);
    }

    /** The height that the labels of changes take from the bands. */
    public double labelsHeight() {
        return changes.isEmpty() ? 0 : 13;
    }

    private Box belowLabels(Box box) {
        return box.inset(labelsHeight(), 0, 0, 0);
    }

    private double decisionsHeight(Box box) {
        double share = 0.8 * (box.height() - 10) / (bands() - 0.2);
        return Math.min(share, Math.max(USUAL_DECISIONS_HEIGHT, 0.65 * share));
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
        if (lane.summary().offered() == 0 && !hasGauge) {
            new LaneNotice(Message.of("chart.lanes.noRequests"), lane.summary().policy()).draw(pen, outer);
            return;
        }
        Box box = belowLabels(outer);
        Box plot = timeBox(box).inset(4, 0, 4, 0);
        Band whole = new Band(pen, plot, view, 1);
        drawAlerts(pen, whole);
        double height = (box.height() - 10 - decisionsHeight(box)) / (bands() - 1);
        Box slot = plot.withHeight(decisionsHeight(box)).below(0, height);
        // The captions are drawn last, so that no line crosses them.
        List<Captions> captions = new ArrayList<>();
        if (hasGauge) {
            captions.add(drawState(pen, slot));
            slot = slot.below(0, height);
        }
        captions.add(drawServed(pen, slot));
        if (hasBackend) {
            slot = slot.below(0, height);
            captions.add(drawGoodput(pen, slot));
            captions.add(drawLatency(pen, slot.below(0, height)));
        }
        Color edgeColor = pen.palette().tint(pen.palette().muted(), 0.6);
        trace.edges().forEach(edge -> pen.dashes(whole.x(edge), plot.y(), whole.x(edge), plot.bottom(), edgeColor));
        drawChanges(pen, whole, timeBox(outer).inset(4, 0, 4, 0));
        new DecisionStrip(pen, lane, decisionsBox(box)).draw();
        captions.forEach(Captions::draw);
    }

    /** Marks each change with a flag, a label in the top row of the box, and a line down through the box. */
    private void drawChanges(Pen pen, Band time, Box box) {
        Pen.Type type = pen.bold(10);
        double freeFromX = box.x();
        for (int i = 0; i < changes.size(); i++) {
            double x = Math.floor(time.x(changes.get(i).nanos()));
            pen.upright(x, box.y(), box.height());
            pen.fill(Pen.path(x, box.y(), x + FLAG_WIDTH, box.y() + 4, x, box.y() + 8), type.color());
            // A label stands to the right of its flag, unless it does not fit there and the left has more room.
            String label = changes.get(i).label().text();
            double nextX = i + 1 < changes.size() ? time.x(changes.get(i + 1).nanos()) : box.right();
            double right = nextX - x - 2 * FLAG_WIDTH;
            double left = x - freeFromX - FLAG_WIDTH;
            boolean onRight = type.width(label) <= right || right >= left;
            // A label that is cut very short would say nothing.
            String text = Math.max(left, right) < 24 ? "" : type.fit(label, onRight ? right : left);
            pen.text(text, onRight ? x + FLAG_WIDTH + 3 : x - 3 - type.width(text), box.y() + 8, type);
            freeFromX = x + 2 * FLAG_WIDTH + (onRight ? type.width(text) : 0);
        }
    }

    /** Whether captions have a row above the band. If not, they sit inside it. */
    private static boolean roomy(Box slot) {
        return slot.height() >= 38;
    }

    private Band band(Pen pen, Box slot, double top) {
        double above = roomy(slot) ? 14 + Math.min(7, slot.height() / 10 - 2) : 5;
        Band band = new Band(pen, slot.inset(above, 0, 0, 0), view, top);
        band.baseline();
        return band;
    }

    private void drawAlerts(Pen pen, Band whole) {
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
    private NavigableMap<Long, Double> levels(Function<Period, Optional<Long>> level) {
        NavigableMap<Long, Double> levels = new TreeMap<>();
        periods.forEach((from, period) ->
                levels.put(from, level.apply(period).map(Long::doubleValue).orElse(Double.NaN)));
        return levels;
    }

    private static double highest(NavigableMap<Long, Double> levels) {
        return levels.values().stream().filter(level -> !level.isNaN()).reduce(0.0, Math::max);
    }

    /** Says what a line shows, and says it again wherever a change gives the line another meaning. */
    private Captions explain(
            Captions captions, Band band, Color color, boolean namesKey, Function<Period, Message> meaning) {
        Pen.Type type = new Pen.Type(10, false, color);
        Optional<String> subject = namesKey ? lane.ruleAndKey().map(Message::text) : Optional.empty();
        // A longer name of a rule and a key would cover the line that it names.
        String suffix = subject.isEmpty() ? "" : " · " + type.fitName(subject.get(), 230);
        Message previous = Message.NONE;
        for (Map.Entry<Long, Period> period : periods.entrySet()) {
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
        NavigableMap<Long, Double> fullLevels = levels(period -> period.gauge().map(Gauge::full));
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
        Function<Period, Message> title =
                period -> period.gauge().map(Gauge::title).orElse(Message.NONE);
        return explain(band.new Captions(roomy(slot), line), band, palette.allowed(), true, title);
    }

    private Captions drawServed(Pen pen, Box slot) {
        Palette palette = pen.palette();
        Series served = trace.served();
        NavigableMap<Long, Double> limits = levels(period -> period.reference().limit());
        Band band = band(pen, slot, Math.max(served.max(), 1.25 * highest(limits)));
        Path2D line = band.line(served, 0);
        Captions captions = band.new Captions(roomy(slot), line);
        explain(captions, band, palette.muted(), !hasGauge, period -> servedCaption(period.reference(), slot));
        LaneData.Peak peak = lane.fullest();
        if (peak.overshoot().orElse(0.0) > 1) {
            fillOverLimit(band, palette.tint(palette.rejected(), 0.3));
            double most = (double) peak.served();
            double excess = most - peak.reference().limit().orElseThrow();
            String text = Pen.words("chart.lanes.over", Numbers.compact(most), Numbers.compact(excess));
            captions.add(text, new Pen.Type(10, true, palette.rejected()), band.x(peak.nanos()));
        }
        band.dashedSteps(limits, palette.rejected());
        pen.stroke(line, palette.text(), 1.3);
        band.ticks(highest(limits) > 0 ? limits.values() : List.of(served.max()));
        return captions;
    }

    /** For one span after a limit drops, the line may rightly be above it. {@link RuleHistory} explains why. */
    private void fillOverLimit(Band band, Color color) {
        NavigableMap<Long, ReferenceLimit> allowances = lane.history().allowancesIn(view.fromNanos(), view.toNanos());
        allowances.forEach((fromNanos, allowance) -> allowance.limit().ifPresent(limit -> {
            long toNanos = Objects.requireNonNullElse(allowances.higherKey(fromNanos), view.toNanos());
            band.fillAbove(trace.served().between(fromNanos, toNanos), (double) limit, color);
        }));
    }

    private static Message servedCaption(ReferenceLimit reference, Box slot) {
        String key = switch (reference.refund()) {
            case SUCCESSFUL -> "chart.lanes.failuresServed";
            case FAILED -> "chart.lanes.successesServed";
            case NONE -> reference.countsCost() ? "chart.lanes.served" : "chart.lanes.requestsServed";
        };
        // In a narrow band, the caption has fewer words.
        return Message.of(key, Durations.label(reference.spanNanos()), slot.width() < 420 ? 1 : 0);
    }

    private Captions drawGoodput(Pen pen, Box slot) {
        double perSecond = (double) Durations.SECOND / trace.binNanos();
        Palette palette = pen.palette();
        Band band = band(pen, slot, trace.most(Trace.Bin::goodput) * perSecond);
        for (Trace.Bin bin : trace.bins()) {
            double height = band.y(0) - band.y(bin.goodput() * perSecond);
            pen.fill(band.bar(trace, bin, 0, height), palette.tint(palette.allowed(), 0.55));
        }
        band.tickTop();
        return band.new Captions(roomy(slot), band.steps(trace, bin -> bin.goodput() * perSecond))
                .add(Pen.words("chart.lanes.goodputPerSecond"), palette.muted());
    }

    private Captions drawLatency(Pen pen, Box slot) {
        double most = trace.most(bin -> latency(bin, Summary.Percentiles::p99Nanos, 0));
        Band band = band(pen, slot, most);
        Path2D median = band.steps(trace, bin -> latency(bin, Summary.Percentiles::p50Nanos, Double.NaN));
        Path2D tail = band.steps(trace, bin -> latency(bin, Summary.Percentiles::p99Nanos, Double.NaN));
        pen.stroke(median, pen.palette().muted(), 1);
        pen.stroke(tail, pen.palette().playhead(), 1.5);
        band.tick(most, Durations.brief((long) most).replace(" ", ""));
        return band.new Captions(roomy(slot), median, tail)
                .add(Pen.words("chart.lanes.latencyP99"), pen.palette().playhead())
                .add(Pen.words("chart.lanes.latencyP50"), pen.palette().muted());
    }

    private static double latency(Trace.Bin bin, ToDoubleFunction<Summary.Percentiles> percentile, double ifNone) {
        return bin.latency().map(percentile::applyAsDouble).orElse(ifNone);
    }
}
