package dev.ratelab.chart;

import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.model.Numbers;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;

/** What each algorithm must lose of legitimate traffic to hold abuse to a level. Nearer the corner is better. */
public record RivalsPlot(List<TunedAlgorithm> rivals) implements Drawing {
    private static List<Color> colors(Palette palette) {
        return List.of(
                palette.allowed(),
                palette.rejected(),
                palette.playhead(),
                palette.delayed(),
                palette.text(),
                palette.offered());
    }

    @Override
    public void draw(Pen pen, Box box) {
        TunedAlgorithm first = rivals.get(0);
        List<Color> colors = colors(pen.palette());
        Legend legend = new Legend();
        for (int i = 0; i < rivals.size(); i++) {
            int index = i;
            legend.add(rivals.get(i).title(), (own, x, y) -> symbol(own, index, x, y, 4));
        }
        legend.add(
                "tightest that meets the goals",
                (own, x, y) -> own.stroke(Pen.circle(x, y, 6), own.palette().text(), 1.5));
        Pen.Type title = new Pen.Type(14, true, pen.palette().text());
        pen.text(
                title.fit("Legitimate requests rejected against " + first.exposureLabel(), box.width()),
                box.x(),
                box.y() + 14,
                title,
                Pen.Align.LEFT);
        PlotFrame frame = PlotFrame.in(
                legend.drawBelow(pen, box).inset(24, 0, 0, 0),
                1.06 * most(TunedAlgorithm::exposure),
                1.06 * most((rival, trial) -> TunedAlgorithm.lost(trial)));
        frame.drawY(
                pen,
                PlotFrame.roundStep(
                        frame.mostY() * 40 / Math.max(40, frame.area().height())),
                Numbers::percent);
        frame.drawX(
                pen,
                PlotFrame.roundStep(
                        frame.mostX() * 60 / Math.max(60, frame.area().width())),
                first::formatExposure,
                first.exposureLabel());
        for (int i = rivals.size() - 1; i >= 0; i--) {
            TunedAlgorithm rival = rivals.get(i);
            List<Trial> points = rival.frontier();
            pen.stroke(
                    frame.line(
                            points.size(),
                            at -> rival.exposure(points.get(at)),
                            at -> TunedAlgorithm.lost(points.get(at))),
                    colors.get(i % colors.size()),
                    1.8);
            for (Trial point : points) {
                symbol(pen, i, frame.x(rival.exposure(point)), frame.y(TunedAlgorithm.lost(point)), 2.8);
            }
        }
        for (int i = rivals.size() - 1; i >= 0; i--) {
            TunedAlgorithm rival = rivals.get(i);
            if (rival.best().isPresent()) {
                double x = frame.x(rival.exposure(rival.best().get()));
                double y = frame.y(TunedAlgorithm.lost(rival.best().get()));
                symbol(pen, i, x, y, 4.5);
                pen.stroke(Pen.circle(x, y, 8), pen.palette().text(), 1.5);
            }
        }
    }

    private double most(ToDoubleBiFunction<TunedAlgorithm, Trial> value) {
        return rivals.stream()
                .flatMapToDouble(rival -> Stream.concat(rival.frontier().stream(), rival.best().stream())
                        .mapToDouble(trial -> value.applyAsDouble(rival, trial)))
                .max()
                .orElse(1);
    }

    /** A disc, a square, a triangle or a diamond, so that shape tells the lines apart as well as colour. */
    private static void symbol(Pen pen, int index, double x, double y, double radius) {
        int corners = List.of(24, 4, 3, 4).get(index % 4);
        double turn = index % 4 == 1 ? Math.PI / 4 : 0;
        double reach = index % 4 == 0 ? radius : 1.3 * radius;
        Path2D shape = new Path2D.Double();
        shape.moveTo(x + reach * Math.sin(turn), y - reach * Math.cos(turn));
        for (int corner = 1; corner < corners; corner++) {
            double angle = turn + 2 * Math.PI * corner / corners;
            shape.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
        }
        List<Color> colors = colors(pen.palette());
        pen.fill(shape, colors.get(index % colors.size()));
    }
}
