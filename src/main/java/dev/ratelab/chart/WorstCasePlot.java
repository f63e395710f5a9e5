package dev.ratelab.chart;

import dev.ratelab.analysis.worst.Exposure;
import dev.ratelab.analysis.worst.Finding;
import dev.ratelab.analysis.worst.LimitComparison;
import dev.ratelab.analysis.worst.WorstCaseSearch;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import java.awt.geom.Path2D;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One policy's worst case at every span, beside its nominal rate and what the present traffic achieved.
 *
 * @param top the top of the scale, which panels share so that they can be compared
 */
public record WorstCasePlot(Exposure exposure, Exposure.Curves curves, double top) implements Drawing {
    private static final int HEAD = 44;
    private static final int PANEL_WIDTH = 620;
    private static final int PANEL_HEIGHT = 310;
    private static final int TITLE_HEIGHT = 44;

    /** A panel keeps a scale of its own if the shared one would flatten it by more than this. */
    private static final double MOST_FLATTENING = 5;

    /** The curves reach past two spans, so that the second step shows. */
    public static List<WorstCasePlot> of(List<Exposure> exposures, Progress progress) {
        List<Exposure.Curves> all = exposures.parallelStream()
                .map(each -> each.curves(
                        Math.min(
                                WorstCaseSearch.LONGEST_SPAN_NANOS,
                                each.finding().spanNanos() * 5 / 2),
                        progress))
                .toList();
        double[] tops = all.stream()
                .mapToDouble(each -> 1.12
                        * LongStream.concat(Arrays.stream(each.worst()), Arrays.stream(each.achieved()))
                                .max()
                                .orElse(1))
                .toArray();
        return IntStream.range(0, tops.length)
                .mapToObj(i -> new WorstCasePlot(
                        exposures.get(i),
                        all.get(i),
                        Arrays.stream(tops)
                                .filter(other -> other <= MOST_FLATTENING * tops[i])
                                .max()
                                .orElse(1)))
                .toList();
    }

    public static String title(long spanNanos) {
        return "The most that one key can get served in " + Durations.label(spanNanos);
    }

    /** All the panels as one figure, two to a row. */
    public static Figure figure(List<WorstCasePlot> plots) {
        int columns = Math.min(2, plots.size());
        int rows = (plots.size() + 1) / 2;
        return new Figure(
                (pen, box) -> {
                    pen.text(
                            title(plots.get(0).exposure.finding().spanNanos()),
                            18,
                            30,
                            new Pen.Type(18, true, pen.palette().text()),
                            Pen.Align.LEFT);
                    for (int i = 0; i < plots.size(); i++) {
                        int row = i / columns;
                        Box card = new Box(
                                16 + i % columns * (PANEL_WIDTH + 8),
                                TITLE_HEIGHT + row * (PANEL_HEIGHT + 8),
                                PANEL_WIDTH,
                                PANEL_HEIGHT);
                        pen.card(card);
                        plots.get(i).draw(pen, card.inset(12));
                    }
                    legend().draw(pen, box.inset(0, 16, 8, 18));
                },
                24 + columns * (PANEL_WIDTH + 8),
                TITLE_HEIGHT + rows * (PANEL_HEIGHT + 8) + 28);
    }

    public static Drawing legend() {
        return (pen, box) -> new Legend()
                .line("worst case", pen.palette().rejected())
                .line("present traffic", pen.palette().allowed())
                .dashes("nominal rate", pen.palette().muted())
                .add("twice the limit", WorstCasePlot::ring)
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
            String text = "in " + Durations.brief(curves.spansNanos()[point])
                    + (curves.worst().length == 0
                            ? ""
                            : " · worst " + Finding.qualifier(exposure.finding().exact())
                                    + Numbers.grouped(curves.worst()[point]))
                    + (curves.achieved().length == 0 ? "" : " · present " + Numbers.grouped(curves.achieved()[point]));
            frame.note(pen, text, x, frame.area().y(), pen.body());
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
        frame.drawY(
                pen,
                PlotFrame.roundStep(
                        Math.max(1, top * 30 / Math.max(30, frame.area().height()))),
                Numbers::compact);
        frame.drawX(
                pen,
                PlotFrame.timeStep(frame.mostX(), frame.area().width() / 60),
                nanos -> Durations.brief((long) nanos),
                "span");
        double spanX = frame.x((double) exposure.finding().spanNanos());
        pen.dashes(spanX, frame.area().y(), spanX, frame.area().bottom(), palette.offered());
        drawnLimit().map(LimitComparison::stated).ifPresent(rate -> {
            double endNanos = Math.min(frame.mostX(), frame.mostY() / rate.perNano());
            PlotFrame.dashed(
                    pen, frame.line(2, i -> i * endNanos, i -> i * endNanos * rate.perNano()), palette.muted(), 1.5);
        });
        pen.stroke(steps(frame, curves.worst()), palette.rejected(), 2.6);
        pen.stroke(steps(frame, curves.achieved()), palette.allowed(), 1.6);
        if (exposure.finding().bounded()) {
            pen.fill(Pen.circle(spanX, frame.y((double) exposure.finding().admitted()), 4), palette.rejected());
        }
        drawnLimit().ifPresent(limit -> limit.describeTwice().ifPresent(text -> drawTwice(pen, frame, limit, text)));
    }

    /** A limit on requests has no place on an axis of cost. */
    private Optional<LimitComparison> drawnLimit() {
        return exposure.limit().filter(limit -> !limit.inRequests());
    }

    private Path2D steps(PlotFrame frame, long[] values) {
        return frame.line(Math.max(0, 2 * values.length - 1), i -> (double) curves.spansNanos()[(i + 1) / 2], i ->
                (double) values[i / 2]);
    }

    private void drawHead(Pen pen, Box box) {
        Palette palette = pen.palette();
        Finding finding = exposure.finding();
        boolean over = exposure.limit().flatMap(LimitComparison::multiple).orElse(finding.bounded() ? 0.0 : 2) > 1;
        Pen.Type big = new Pen.Type(24, true, over ? palette.rejected() : palette.text());
        String figure = finding.bounded() ? Numbers.grouped(finding.admitted()) : "No bound";
        pen.text(figure, box.right(), box.y() + 20, big, Pen.Align.RIGHT);
        String qualifier = Finding.qualifier(finding.exact() || !finding.bounded());
        pen.text(qualifier, box.right() - big.width(figure) - 2, box.y() + 20, pen.body(), Pen.Align.RIGHT);
        String verdict = Stream.concat(
                        exposure
                                .limit()
                                .flatMap(limit -> limit.describeMultiple()
                                        .map(text -> text + " the limit"
                                                + (limit.direct()
                                                        ? ""
                                                        : " ("
                                                                + Numbers.grouped(limit.worst()
                                                                        .orElseThrow()) + " of " + limit.describeLimit()
                                                                + ")")))
                                .stream(),
                        Stream.of(finding.certainty().words()).filter(unused -> finding.exact()))
                .collect(Collectors.joining(" · "));
        Pen.Type caption = PlotFrame.caption(pen);
        pen.text(verdict, box.right(), box.y() + 35, caption, Pen.Align.RIGHT);
        Pen.Type name = new Pen.Type(14, true, palette.text());
        pen.text(
                name.fitName(
                        exposure.name(),
                        box.width() - big.width(figure) - pen.body().width(qualifier) - 12),
                box.x(),
                box.y() + 16,
                name,
                Pen.Align.LEFT);
        String settings = LaneNotice.settings(exposure.policy());
        pen.text(
                caption.fit(settings, box.width() - caption.width(verdict) - 12),
                box.x(),
                box.y() + 35,
                caption,
                Pen.Align.LEFT);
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
        // Above and to the left is always clear of a curve that only rises.
        double left = x - 8 - type.width(text);
        pen.label(text, left > frame.area().x() ? left : x + 8, y - 8, type);
        ring(pen, x, y);
    }
}
