package dev.ratelab.chart;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.PolicyWorstCase;
import dev.ratelab.analysis.worst.WorstCaseSearch;
import dev.ratelab.chart.lane.LaneNotice;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.text.Message;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/** A policy's worst case at every span, beside its nominal rate and the present traffic, on a scale up to top. */
public record WorstCasePlot(PolicyWorstCase policy, PolicyWorstCase.Curves curves, double top) implements Drawing {
    private static final int HEAD = 44;
    private static final int PANEL_WIDTH = 620;
    private static final int PANEL_HEIGHT = 310;
    private static final int TITLE_HEIGHT = 44;

    /** The curves cover two and a half spans, so that a window's second step is visible. */
    public static List<WorstCasePlot> of(List<PolicyWorstCase> policies, Progress progress) {
        List<WorstCasePlot> alone = ParallelTasks.map(policies, progress, WorstCasePlot::alone);
        return alone.stream().map(plot -> plot.sharingScale(alone)).toList();
    }

    private static WorstCasePlot alone(PolicyWorstCase policy, Progress progress) {
        long spanNanos = policy.finding().spanNanos();
        long longestNanos = Math.min(WorstCaseSearch.LONGEST_SPAN_NANOS, spanNanos * 5 / 2);
        PolicyWorstCase.Curves curves = policy.curves(longestNanos, progress);
        LongStream values = LongStream.concat(LongStream.of(curves.worst()), LongStream.of(curves.achieved()));
        return new WorstCasePlot(policy, curves, 1.12 * values.max().orElse(1));
    }

    /** Panels share a scale so that they can be compared, unless that would flatten one more than five times. */
    private WorstCasePlot sharingScale(List<WorstCasePlot> all) {
        DoubleStream near = all.stream().mapToDouble(WorstCasePlot::top).filter(each -> each <= 5 * top);
        return new WorstCasePlot(policy, curves, near.max().orElseThrow());
    }

    public static Message title(long spanNanos) {
        return Message.of("chart.worst.title", Durations.label(spanNanos));
    }

    /** All the panels as one figure, two to a row. */
    public static Figure figure(List<WorstCasePlot> plots) {
        int columns = Math.min(2, plots.size());
        int rows = (plots.size() + 1) / 2;
        String title = title(plots.get(0).policy.finding().spanNanos()).text();
        Drawing all = (pen, box) -> {
            pen.pageTitle(title, box.width());
            for (int i = 0; i < plots.size(); i++) {
                int top = TITLE_HEIGHT + i / columns * (PANEL_HEIGHT + 8);
                Box card = pen.card(new Box(16 + i % columns * (PANEL_WIDTH + 8), top, PANEL_WIDTH, PANEL_HEIGHT));
                plots.get(i).draw(pen, card.inset(12));
            }
            legend().draw(pen, box.inset(0, 16, 8, 18));
        };
        return new Figure(all, 24 + columns * (PANEL_WIDTH + 8), TITLE_HEIGHT + rows * (PANEL_HEIGHT + 8) + 28);
    }

    public static Drawing legend() {
        return (pen, box) -> new Legend()
                .line(Message.of("chart.worst.worstCase"), pen.palette().rejected())
                .line(Message.of("chart.worst.present"), pen.palette().allowed())
                .dashes(Message.of("chart.worst.nominal"), pen.palette().muted())
                .add(Message.of("chart.worst.twice"), WorstCasePlot::ring)
                .drawBelow(pen, box);
    }

    private static void ring(Pen pen, double x, double y) {
        pen.fill(Pen.circle(x, y, 4.5), pen.palette().card());
        pen.stroke(Pen.circle(x, y, 4.5), pen.palette().playhead(), 2.2);
    }

    private PlotFrame frame(Box box) {
        long[] spans = curves.spansNanos();
        return PlotFrame.in(box.inset(HEAD, 8, 0, -8), (double) spans[spans.length - 1], top);
    }

    /** The index of the curves' point that is nearest to this x in a drawing of this size. */
    public int pointAt(Box box, double x) {
        PlotFrame frame = frame(box);
        List<Double> distances = LongStream.of(curves.spansNanos())
                .mapToObj(span -> Math.abs(frame.x((double) span) - x))
                .toList();
        return distances.indexOf(Collections.min(distances));
    }

    /** The drawing with the figures of one point written out. */
    public Drawing reading(int point) {
        return (pen, box) -> {
            draw(pen, box);
            PlotFrame frame = frame(box);
            double x = frame.x((double) curves.spansNanos()[point]);
            pen.upright(x, frame.area().y(), frame.area().height());
            List<Message> parts = new ArrayList<>();
            parts.add(Message.of("chart.worst.readSpan", Durations.brief(curves.spansNanos()[point])));
            if (curves.worst().length > 0) {
                boolean exact = policy.finding().exact();
                parts.add(Message.of("chart.worst.readWorst", Finding.qualified(curves.worst()[point], exact)));
            }
            if (curves.achieved().length > 0) {
                parts.add(Message.of("chart.worst.readPresent", curves.achieved()[point]));
            }
            frame.note(pen, Message.joined(" · ", parts).text(), x, frame.area().y(), pen.body());
        };
    }

    @Override
    public void draw(Pen pen, Box box) {
        Palette palette = pen.palette();
        PlotFrame frame = frame(box);
        Box area = frame.area();
        Finding finding = policy.finding();
        drawHead(pen, box);
        if (curves.worst().length > 0) {
            Path2D under = steps(frame, curves.worst());
            under.append(Pen.path(area.right(), area.bottom(), area.x(), area.bottom()), true);
            pen.fill(under, palette.tint(palette.rejected(), 0.12));
        }
        frame.drawY(pen, PlotFrame.roundStep(Math.max(1, top * 30 / Math.max(30, area.height()))), Numbers::compact);
        double stepX = PlotFrame.timeStep(frame.mostX(), area.width() / 60);
        frame.drawX(pen, stepX, nanos -> Durations.brief((long) nanos), Message.of("chart.worst.span"));
        double span = (double) finding.spanNanos();
        frame.dashesAt(pen, span, palette.offered());
        // The vertical axis is cost, so a limit that counts requests is not drawn.
        Optional<LimitComparison> drawnLimit = policy.limit().filter(limit -> !limit.inRequests());
        drawnLimit.map(LimitComparison::stated).ifPresent(rate -> {
            double endNanos = Math.min(frame.mostX(), frame.mostY() / rate.perNano());
            pen.dashed(frame.line(2, i -> i * endNanos, i -> i * endNanos * rate.perNano()), palette.muted());
        });
        pen.stroke(steps(frame, curves.worst()), palette.rejected(), 2.6);
        pen.stroke(steps(frame, curves.achieved()), palette.allowed(), 1.6);
        if (finding.bounded()) {
            pen.fill(Pen.circle(frame.x(span), frame.y((double) finding.admitted()), 4), palette.rejected());
        }
        drawnLimit.ifPresent(limit -> limit.describeTwice().ifPresent(text -> drawTwice(pen, frame, limit, text)));
    }

    private Path2D steps(PlotFrame frame, long[] values) {
        long[] spans = curves.spansNanos();
        int corners = Math.max(0, 2 * values.length - 1);
        return frame.line(corners, i -> (double) spans[(i + 1) / 2], i -> (double) values[i / 2]);
    }

    private void drawHead(Pen pen, Box box) {
        Palette palette = pen.palette();
        Finding finding = policy.finding();
        boolean bounded = finding.bounded();
        boolean over = policy.limit().flatMap(LimitComparison::multiple).orElse(bounded ? 0.0 : 2) > 1;
        Pen.Type big = new Pen.Type(24, true, over ? palette.rejected() : palette.text());
        String figure = bounded ? Numbers.grouped(finding.admitted()) : Pen.words("chart.worst.noBound");
        pen.text(figure, box.right(), box.y() + 20, big, Pen.Align.RIGHT);
        String qualifier = finding.exact() || !bounded ? "" : Pen.words("chart.worst.atLeast") + " ";
        pen.text(qualifier, box.right() - big.width(figure) - 2, box.y() + 20, pen.body(), Pen.Align.RIGHT);
        Message multiple = policy.limit().flatMap(WorstCasePlot::multiple).orElse(Message.NONE);
        Message certainty = finding.exact() ? finding.certainty().label() : Message.NONE;
        String summary = Message.joined(" · ", List.of(multiple, certainty)).text();
        Pen.Type caption = pen.muted(11);
        pen.text(summary, box.right(), box.y() + 35, caption, Pen.Align.RIGHT);
        double nameWidth = box.width() - big.width(figure) - pen.body().width(qualifier) - 12;
        pen.text(pen.bold(14).fitName(policy.name(), nameWidth), box.x(), box.y() + 16, pen.bold(14));
        String settings = LaneNotice.settings(policy.policy());
        settings = policy.changes() ? Pen.words("chart.worst.lastSettings", settings) : settings;
        pen.textWithin(box.width() - caption.width(summary) - 12, settings, box.x(), box.y() + 35, caption);
    }

    private static Optional<Message> multiple(LimitComparison limit) {
        if (limit.direct()) {
            return limit.describeMultiple().map(times -> Message.of("chart.worst.timesLimit", times));
        }
        return limit.describeMultiple()
                .map(times -> Message.of(
                        "chart.worst.timesOtherLimit", times, limit.worst().orElseThrow(), limit.describeLimit()));
    }

    private static void drawTwice(Pen pen, PlotFrame frame, LimitComparison limit, Message label) {
        String text = label.text();
        double nanos = (double) limit.twiceNanos().orElseThrow();
        Pen.Type type = new Pen.Type(11, true, pen.palette().playhead());
        if (nanos > frame.mostX() || limit.twice() > frame.mostY()) {
            frame.note(pen, text + " →", frame.area().right(), frame.area().bottom() - 8, type);
            return;
        }
        double x = frame.x(nanos);
        double y = frame.y((double) limit.twice());
        // The curve only rises, so the room above and to the left of the ring is always free.
        double left = x - 8 - type.width(text);
        pen.label(text, left > frame.area().x() ? left : x + 8, y - 8, type);
        ring(pen, x, y);
    }
}
