package dev.ratelab.chart;

import dev.ratelab.analysis.tune.TunedAlgorithm;
import dev.ratelab.analysis.tune.trial.Trial;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.awt.geom.Path2D;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;

/** Plots how much legitimate traffic each algorithm must lose to keep abuse at a level. Nearer the origin is better. */
public record AlgorithmsPlot(List<TunedAlgorithm> algorithms) implements Drawing {
    private static final List<Function<Palette, Color>> COLORS = List.of(
            Palette::allowed, Palette::rejected, Palette::playhead, Palette::delayed, Palette::text, Palette::offered);

    private static Color color(Pen pen, int index) {
        return COLORS.get(index % COLORS.size()).apply(pen.palette());
    }

    @Override
    public void draw(Pen pen, Box box) {
        TunedAlgorithm first = algorithms.get(0);
        Color ring = pen.palette().text();
        Legend legend = new Legend();
        for (int i = 0; i < algorithms.size(); i++) {
            int index = i;
            legend.add(algorithms.get(i).algorithm().title(), (own, x, y) -> symbol(own, index, x, y, 4));
        }
        legend.add(Message.of("chart.tune.tightest"), (own, x, y) -> own.stroke(Pen.circle(x, y, 6), ring, 1.5));
        Box rest = PlotFrame.drawTitle(pen, box, Message.of("chart.tune.algorithmsTitle", first.exposureLabel()));
        double top = 1.06 * most((tuned, trial) -> TunedAlgorithm.lost(trial));
        PlotFrame frame = PlotFrame.in(legend.drawBelow(pen, rest), 1.06 * most(TunedAlgorithm::exposure), top);
        double height = frame.area().height();
        frame.drawY(pen, PlotFrame.roundStep(frame.mostY() * 40 / Math.max(40, height)), Numbers::percent);
        frame.drawX(pen, frame.stepX(), first::formatExposure, first.exposureLabel());
        for (int i = algorithms.size() - 1; i >= 0; i--) {
            TunedAlgorithm tuned = algorithms.get(i);
            List<Trial> points = tuned.frontier();
            IntToDoubleFunction exposure = at -> tuned.exposure(points.get(at));
            Path2D line = frame.line(points.size(), exposure, at -> TunedAlgorithm.lost(points.get(at)));
            pen.stroke(line, color(pen, i), 1.8);
            for (Trial point : points) {
                symbol(pen, i, frame.x(tuned.exposure(point)), frame.y(TunedAlgorithm.lost(point)), 2.8);
            }
        }
        for (int i = algorithms.size() - 1; i >= 0; i--) {
            TunedAlgorithm tuned = algorithms.get(i);
            if (tuned.optimum().isPresent()) {
                double x = frame.x(tuned.exposure(tuned.optimum().get()));
                double y = frame.y(TunedAlgorithm.lost(tuned.optimum().get()));
                symbol(pen, i, x, y, 4.5);
                pen.stroke(Pen.circle(x, y, 8), ring, 1.5);
            }
        }
    }

    private double most(ToDoubleBiFunction<TunedAlgorithm, Trial> value) {
        return algorithms.stream()
                .flatMapToDouble(tuned -> Stream.concat(tuned.frontier().stream(), tuned.optimum().stream())
                        .mapToDouble(trial -> value.applyAsDouble(tuned, trial)))
                .max()
                .orElse(1);
    }

    /** A disc, a square, a triangle or a diamond, so that shape tells the lines apart as well as colour. */
    private static void symbol(Pen pen, int index, double x, double y, double radius) {
        int corners = List.of(24, 4, 3, 4).get(index % 4);
        double turn = index % 4 == 1 ? Math.PI / 4 : 0;
        double reach = index % 4 == 0 ? radius : 1.3 * radius;
        Path2D shape = Pen.path(x + reach * Math.sin(turn), y - reach * Math.cos(turn));
        for (int corner = 1; corner < corners; corner++) {
            double angle = turn + 2 * Math.PI * corner / corners;
            shape.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
        }
        pen.fill(shape, color(pen, index));
    }
}
