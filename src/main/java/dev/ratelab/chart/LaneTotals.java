package dev.ratelab.chart;

import dev.ratelab.analysis.LaneData;
import dev.ratelab.analysis.PlayheadState;
import dev.ratelab.analysis.Summary;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Metric;
import java.awt.Color;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The figures beside a lane. The peak is the highest point of the lane's served line, and so of one rule and one key. The counts are those so far, with the run's in grey.
 *
 * @param sofar empty at the end of the run
 */
public record LaneTotals(LaneData lane, Optional<PlayheadState.Still> sofar) implements Drawing {
    public static final double WIDTH = 132;

    /** The width at which the figures stand without their words. */
    public static final double NARROW_WIDTH = 58;

    private static final double SUBJECT_HEIGHT = 11;

    /** A figure after its icon, and grey text after that. */
    private record Line(String text, BiConsumer<Pen, Box> icon, Function<Palette, Color> color, String rest) {}

    @Override
    public void draw(Pen pen, Box box) {
        Palette palette = pen.palette();
        boolean narrow = box.width() < WIDTH - 10;
        List<Line> lines = narrow ? lines().subList(0, Outcome.values().length) : lines();
        double subjectHeight = narrow ? 0 : subjectHeight();
        boolean roomy = !narrow && box.height() >= 54 + subjectHeight + 14 * lines.size();
        double headHeight = (roomy ? 42 : 31) + subjectHeight;
        double step = Math.min(17, (box.height() - headHeight - 10) / lines.size());
        Box at = box.inset(0, 6, 0, 3).atMost(WIDTH, headHeight + step * lines.size() + 2);
        Optional<Double> overshoot = lane.yardstick().overshoot(lane.peak());
        boolean over = overshoot.orElse(0.0) > 1;
        String peak = Numbers.compact((double) lane.peak());
        pen.text(
                overshoot.map(Numbers::times).orElse(peak),
                at.x(),
                at.y() + (roomy ? 22 : 15),
                new Pen.Type(roomy ? 24 : 17, true, over ? palette.rejected() : palette.text()),
                Pen.Align.LEFT);
        String detail = "peak" + (overshoot.isPresent() ? ": " + peak : "") + " in "
                + Durations.label(lane.yardstick().spanNanos());
        double lastBaseline = at.y() + headHeight - (roomy ? 6 : 4);
        pen.text(
                pen.small().fit(narrow ? "peak " + peak : detail, at.width()),
                at.x(),
                lastBaseline - subjectHeight,
                pen.small(),
                Pen.Align.LEFT);
        lane.subject()
                .filter(unused -> !narrow)
                .ifPresent(subject -> pen.text(
                        pen.small().fitName(subject, at.width()), at.x(), lastBaseline, pen.small(), Pen.Align.LEFT));
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            Pen.Type type =
                    new Pen.Type(step < 13 ? 10 : 11, false, line.color().apply(palette));
            Box row = new Box(at.x(), at.y() + headHeight + i * step, at.width(), step);
            line.icon().accept(pen, row.withWidth(8).atMost(8, 8));
            String text = type.fit(narrow ? line.text().replaceFirst(" .*", "") : line.text(), row.width() - 13);
            pen.text(text, row.x() + 13, row.centerY() + 4, type, Pen.Align.LEFT);
            if (!narrow && type.width(text) + pen.small().width(line.rest()) < row.width() - 13) {
                pen.text(line.rest(), row.x() + 13 + type.width(text), row.centerY() + 4, pen.small(), Pen.Align.LEFT);
            }
        }
    }

    private List<Line> lines() {
        Summary summary = lane.summary();
        List<Line> lines = new ArrayList<>();
        for (Outcome outcome : Outcome.values()) {
            long total = summary.count(outcome);
            long count = sofar.map(still -> still.count(outcome)).orElse(total);
            lines.add(new Line(
                    Numbers.compact((double) count) + " " + outcome.word(),
                    (pen, icon) -> pen.mark(outcome, icon.centerX(), icon.centerY(), 3.2),
                    total == 0 ? Palette::muted : Palette::text,
                    count == total ? "" : " of " + Numbers.compact((double) total)));
        }
        summary.atOnce()
                .filter(other -> other.rejected() != summary.rejected())
                .ifPresent(other -> lines.add(new Line(
                        Numbers.compact((double) other.rejected()) + " if all at once",
                        (pen, icon) -> pen.mark(Outcome.REJECTED, icon.centerX(), icon.centerY(), 3.2),
                        Palette::text,
                        "")));
        lane.error()
                .ifPresent(error -> lines.add(new Line(
                        Numbers.compact((double) error.count()) + " unlike exact log",
                        (pen, icon) -> pen.fill(Pen.rounded(icon, 1.5), DecisionStrip.wrongColor(pen)),
                        Palette::text,
                        "")));
        Consumer<String> plain = text -> lines.add(new Line(text, (pen, icon) -> {}, Palette::text, ""));

        boolean retries = summary.offered() > summary.fate().requests();
        if (retries) {
            plain.accept(Numbers.rounded(summary.value(Metric.AMPLIFICATION), 1) + " attempts each");
        }
        if (retries || summary.latency().isPresent()) {
            plain.accept(Numbers.percent(summary.fate().lostShare()) + " never served");
        }
        summary.latency().ifPresent(latency -> {
            plain.accept("goodput " + Numbers.compact(summary.goodputPerSecond()) + "/s");
            plain.accept("p99 " + Durations.brief(latency.p99Nanos()));
        });
        summary.rules().stream()
                .filter(Summary.RuleCount::dryRun)
                .mapToLong(Summary.RuleCount::refused)
                .reduce(Long::sum)
                .ifPresent(refused -> lines.add(new Line(
                        Numbers.compact((double) refused) + " in dry run",
                        (pen, icon) -> pen.stroke(
                                Pen.circle(icon.centerX(), icon.centerY(), 3),
                                pen.palette().rejected(),
                                1.2),
                        Palette::text,
                        "")));
        if (!summary.alerts().isEmpty()) {
            lines.add(new Line(
                    Words.count(summary.alerts().size(), "alert"),
                    (pen, icon) -> pen.fill(icon.atMost(8, 2.5), pen.palette().rejected()),
                    Palette::rejected,
                    ""));
        }
        return lines;
    }

    /** The least height at which every line can be read. */
    public double leastHeight() {
        return 41 + subjectHeight() + 11.0 * lines().size();
    }

    private double subjectHeight() {
        return lane.subject().isPresent() ? SUBJECT_HEIGHT : 0;
    }

    /** The figures in a sentence, for a screen reader. */
    public String describe() {
        return lines().stream().map(Line::text).collect(Collectors.joining(", ")) + ", peak " + lane.peak();
    }
}
