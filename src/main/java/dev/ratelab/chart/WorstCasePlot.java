package dev.ratelab.chart;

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
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * One policy's worst case at every span, beside its nominal rate and what the present traffic achieved.
 *
 * @param top the top of the scale, which panels share so that they can be compared
 */
public record WorstCasePlot(PolicyWorstCase policy, PolicyWorstCase.Curves curves, double top) implements Drawing {
    private static final int HEAD = 44;
    private static final int PANEL_WIDTH = 620;
    private static final int PANEL_HEIGHT = 310;
    private static final int TITLE_HEIGHT = 44;

    /** A panel keeps a scale of its own if the shared one would flatten it by more than this. */
    private static final double MOST_FLATTENING = 5;

    /** The curves cover two and a half spans, so that a window's second step is visible. */
    public static List<WorstCasePlot> of(List<PolicyWorstCase> policies, Progress progress) {
        List<WorstCasePlot> alone =
                policies.parallelStream().map(policy -> alone(policy, progress)).toList();
        List<WorstCasePlot> plots = new ArrayList<>();
        for (WorstCasePlot plot : alone) {
            DoubleStream near =
                    alone.stream().mapToDouble(WorstCasePlot::top).filter(top -> top <= MOST_FLATTENING * plot.top);
            plots.add(new WorstCasePlot(plot.policy, plot.curves, near.max().orElseThrow()));
        }
        return plots;
    }

    private static WorstCasePlot alone(PolicyWorstCase policy, Progress progress) {
        long longestNanos =
                Math.min(WorstCaseSearch.LONGEST_SPAN_NANOS, policy.finding().spanNanos() * 5 / 2);
        PolicyWorstCase.Curves curves = policy.curves(longestNanos, progress);
        LongStream values = LongStream.concat(Arrays.stream(curves.worst()), Arrays.stream(curves.achieved()));
        return new WorstCasePlot(policy, curves, 1.12 * values.max().orElse(1));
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
            pen.text(title, 18, 30, new Pen.Type(18, true, pen.palette().text()), Pen.Align.LEFT);
            for (int i = 0; i < plots.size(); i++) {
                int top = TITLE_HEIGHT + i / columns * (PANEL_HEIGHT + 8);
                Box card = new Box(16 + i % columns * (PANEL_WIDTH + 8), top, PANEL_WIDTH, PANEL_HEIGHT);
                pen.card(card);
                plots.get(i).draw(pen, card.inset(12));
            }
            legend().draw(pen, box.inset(0, 16, 8, 18));
        };
        return new Figure(all, 24 + columns * (PANEL_WIDTH + 8), TITLE_HEIGHT + rows * (PANEL_HEIGHT + 8) + 28);
    }

    public static Drawing legend() {
        return (pen, box) -> new Legend()
                .line(Message.of("chart.worst.worstCase").text(), pen.palette().rejected())
                .line(Message.of("chart.worst.present").text(), pen.palette().allowed())
                .dashes(Message.of("chart.worst.nominal").text(), pen.palette().muted())
                .add(Message.of("chart.worst.twice").text(), WorstCasePlot::ring)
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
        return IntStream.range(0, curves.spansNanos().length)
                .boxed()
                .min(Comparator.comparingDouble(i -> Math.abs(frame.x((double) curves.spansNanos()[i]) - x)))
                .orElseThrow();
    }

    /** The drawing with the figures of one point written out. */
    public Drawing reading(int point) {
        return (pen, box) -> {
            draw(pen, box);
            PlotFrame frame = frame(box);
            double x = frame.x((double) curves.spansNanos()[point]);
            pen.fill(
                    new Box(Math.floor(x), frame.area().y(), 1, frame.area().height()),
                    pen.palette().muted());
            List<Message> parts = new ArrayList<>();
            parts.add(Message.of("chart.worst.readSpan", Durations.brief(curves.spansNanos()[point])));
            if (curves.worst().length > 0) {
                parts.add(Message.of(
                        "chart.worst.readWorst",
                        Finding.qualified(
                                curves.worst()[point], policy.finding().exact())));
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
        drawHead(pen, box);
        if (curves.worst().length > 0) {
            Path2D under = steps(frame, curves.worst());
            under.lineTo(frame.area().right(), frame.area().bottom());
            under.lineTo(frame.area().x(), frame.area().bottom());
            pen.fill(under, palette.tint(palette.rejected(), 0.12));
        }
        Box area = frame.area();
        frame.drawY(pen, PlotFrame.roundStep(Math.max(1, top * 30 / Math.max(30, area.height()))), Numbers::compact);
        double stepX = PlotFrame.timeStep(frame.mostX(), area.width() / 60);
        frame.drawX(
                pen,
                stepX,
                nanos -> Durations.brief((long) nanos),
                Message.of("chart.worst.span").text());
        double spanX = frame.x((double) policy.finding().spanNanos());
        pen.dashes(spanX, frame.area().y(), spanX, frame.area().bottom(), palette.offered());
        drawnLimit().map(LimitComparison::stated).ifPresent(rate -> {
            double endNanos = Math.min(frame.mostX(), frame.mostY() / rate.perNano());
            PlotFrame.dashed(
                    pen, frame.line(2, i -> i * endNanos, i -> i * endNanos * rate.perNano()), palette.muted(), 1.5);
        });
        pen.stroke(steps(frame, curves.worst()), palette.rejected(), 2.6);
        pen.stroke(steps(frame, curves.achieved()), palette.allowed(), 1.6);
        if (policy.finding().bounded()) {
            pen.fill(Pen.circle(spanX, frame.y((double) policy.finding().admitted()), 4), palette.rejected());
        }
        drawnLimit()
                .ifPresent(limit -> limit.describeTwice().ifPresent(text -> drawTwice(pen, frame, limit, text.text())));
    }

    /** The vertical axis is cost, so a limit that counts requests is not drawn. */
    private Optional<LimitComparison> drawnLimit() {
        return policy.limit().filter(limit -> !limit.inRequests());
    }

    private Path2D steps(PlotFrame frame, long[] values) {
        return frame.line(Math.max(0, 2 * values.length - 1), i -> (double) curves.spansNanos()[(i + 1) / 2], i ->
                (double) values[i / 2]);
    }

    private void drawHead(Pen pen, Box box) {
        Palette palette = pen.palette();
        Finding finding = policy.finding();
        boolean over = policy.limit().flatMap(LimitComparison::multiple).orElse(finding.bounded() ? 0.0 : 2) > 1;
        Pen.Type big = new Pen.Type(24, true, over ? palette.rejected() : palette.text());
        String figure = finding.bounded()
                ? Numbers.grouped(finding.admitted())
                : Message.of("chart.worst.noBound").text();
        pen.text(figure, box.right(), box.y() + 20, big, Pen.Align.RIGHT);
        String qualifier = finding.exact() || !finding.bounded()
                ? ""
                : Message.of("chart.worst.atLeast").text() + " ";
        pen.text(qualifier, box.right() - big.width(figure) - 2, box.y() + 20, pen.body(), Pen.Align.RIGHT);
        Message multiple =
                policy.limit().flatMap(WorstCasePlot::describeMultiple).orElse(Message.NONE);
        Message certainty = finding.exact() ? finding.certainty().label() : Message.NONE;
        String summary = Message.joined(" · ", List.of(multiple, certainty)).text();
        Pen.Type caption = PlotFrame.caption(pen);
        pen.text(summary, box.right(), box.y() + 35, caption, Pen.Align.RIGHT);
        Pen.Type name = new Pen.Type(14, true, palette.text());
        double nameWidth = box.width() - big.width(figure) - pen.body().width(qualifier) - 12;
        pen.text(name.fitName(policy.name(), nameWidth), box.x(), box.y() + 16, name, Pen.Align.LEFT);
        String settings = LaneNotice.settings(policy.policy());
        settings = policy.changes()
                ? Message.of("chart.worst.lastSettings", settings).text()
                : settings;
        settings = caption.fit(settings, box.width() - caption.width(summary) - 12);
        pen.text(settings, box.x(), box.y() + 35, caption, Pen.Align.LEFT);
    }

    private static Optional<Message> describeMultiple(LimitComparison limit) {
        return limit.describeMultiple()
                .map(times -> limit.direct()
                        ? Message.of("chart.worst.timesLimit", times)
                        : Message.of(
                                "chart.worst.timesOtherLimit",
                                times,
                                limit.worst().orElseThrow(),
                                limit.describeLimit()));
    }

    private static void drawTwice(Pen pen, PlotFrame frame, LimitComparison limit, String text) {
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
