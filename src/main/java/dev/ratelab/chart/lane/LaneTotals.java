package dev.ratelab.chart.lane;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.trace.LaneData;
import dev.ratelab.analysis.trace.PlayheadState;
import dev.ratelab.chart.Box;
import dev.ratelab.chart.Drawing;
import dev.ratelab.chart.Palette;
import dev.ratelab.chart.Pen;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Outcome;
import dev.ratelab.sim.Metric;
import dev.ratelab.text.Message;
import java.awt.Color;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The figures beside a lane, under the peak of its served line. While it plays, they show the counts so far. */
public record LaneTotals(LaneData lane, Optional<PlayheadState.Still> soFar) implements Drawing {
    public static final double WIDTH = 132;

    /** The width at which the figures are shown without their words. */
    public static final double NARROW_WIDTH = 58;

    private static final Drawing WRONG = (pen, at) -> pen.fill(Pen.rounded(at, 1.5), DecisionStrip.wrongColor(pen));
    private static final Drawing ALERT =
            (pen, at) -> pen.fill(at.atMost(8, 2.5), pen.palette().rejected());

    /** An icon, a figure with its words, and a grey remark after them. */
    private record Line(Drawing icon, Message text, Function<Palette, Color> color, Message remark) {
        Line(Drawing icon, String key, Object figure) {
            this(icon, Message.of(key, figure), Palette::text, Message.NONE);
        }

        Line(String key, Object figure) {
            this(Drawing.BLANK, key, figure);
        }
    }

    static boolean isNarrow(Box box) {
        return box.width() < WIDTH - 10;
    }

    @Override
    public void draw(Pen pen, Box box) {
        boolean narrow = isNarrow(box);
        List<Line> lines = narrow ? outcomeLines(true) : lines();
        double subjectHeight = narrow ? 0 : subjectHeight();
        boolean roomy = !narrow && box.height() >= 54 + subjectHeight + 14 * lines.size();
        double headHeight = (roomy ? 42 : 31) + subjectHeight;
        double step = Math.min(17, (box.height() - headHeight - 10) / lines.size());
        Box at = box.inset(0, 6, 0, 3).atMost(WIDTH, headHeight + step * lines.size() + 2);

        LaneData.Peak peak = lane.fullest();
        Palette palette = pen.palette();
        Color color = peak.overshoot().orElse(0.0) > 1 ? palette.rejected() : palette.text();
        String headline = peak.overshoot().map(Numbers::times).orElse(compact(peak.served()));
        pen.text(headline, at.x(), at.y() + (roomy ? 22 : 15), new Pen.Type(roomy ? 24 : 17, true, color));
        double baseline = at.y() + headHeight - (roomy ? 6 : 4);
        Message detail = narrow ? Message.of("chart.lanes.peak", compact(peak.served())) : describe(peak);
        pen.textWithin(at.width(), detail.text(), at.x(), baseline - subjectHeight, pen.small());
        if (subjectHeight > 0) {
            String subject = lane.ruleAndKey().orElseThrow().text();
            pen.text(pen.small().fitName(subject, at.width()), at.x(), baseline, pen.small());
        }
        for (int i = 0; i < lines.size(); i++) {
            drawLine(pen, lines.get(i), new Box(at.x(), at.y() + headHeight + i * step, at.width(), step));
        }
    }

    /** Where the limit changes, the text says which limit the peak is compared with. */
    private Message describe(LaneData.Peak peak) {
        String span = Durations.label(peak.reference().spanNanos());
        Optional<String> limit = peak.reference().limit().map(LaneTotals::compact);
        if (limit.isEmpty()) {
            return Message.of("chart.lanes.peakIn", span);
        }
        return lane.history().limitChanges()
                ? Message.of("chart.lanes.peakOfLimit", compact(peak.served()), limit.get(), span)
                : Message.of("chart.lanes.peakValueIn", compact(peak.served()), span);
    }

    private static void drawLine(Pen pen, Line line, Box row) {
        Pen.Type type = new Pen.Type(row.height() < 13 ? 10 : 11, false, line.color.apply(pen.palette()));
        line.icon().draw(pen, row.withWidth(8).atMost(8, 8));
        Box words = row.inset(0, 0, 0, 13);
        String text = type.fit(line.text().text(), words.width());
        pen.text(text, words.x(), words.centerY() + 4, type);
        String remark = line.remark().text();
        double remarkX = words.x() + type.width(text + " ");
        if (!remark.isEmpty() && remarkX + pen.small().width(remark) < words.right()) {
            pen.text(remark, remarkX, words.centerY() + 4, pen.small());
        }
    }

    private List<Line> outcomeLines(boolean numbersOnly) {
        List<Line> lines = new ArrayList<>();
        for (Outcome outcome : Outcome.values()) {
            long total = lane.summary().count(outcome);
            long count = soFar.map(still -> still.count(outcome)).orElse(total);
            String key = switch (outcome) {
                case ALLOWED -> "chart.lanes.allowedCount";
                case DELAYED -> "chart.lanes.delayedCount";
                case REJECTED -> "chart.lanes.rejectedCount";
            };
            Message text = numbersOnly ? Message.verbatim(compact(count)) : Message.of(key, compact(count));
            Message remark =
                    numbersOnly || count == total ? Message.NONE : Message.of("chart.lanes.ofTotal", compact(total));
            lines.add(new Line(mark(outcome), text, total == 0 ? Palette::muted : Palette::text, remark));
        }
        return lines;
    }

    private List<Line> lines() {
        Summary summary = lane.summary();
        List<Line> lines = outcomeLines(false);
        long atOnce = summary.atOnce().orElse(summary).rejected();
        if (atOnce != summary.rejected()) {
            lines.add(new Line(mark(Outcome.REJECTED), "chart.lanes.ifAtOnce", compact(atOnce)));
        }
        lane.error().ifPresent(error -> lines.add(new Line(WRONG, "chart.lanes.unlikeLog", compact(error.count()))));
        boolean retries = summary.offered() > summary.fate().requests();
        if (retries) {
            lines.add(new Line("chart.lanes.attemptsEach", Numbers.rounded(summary.value(Metric.AMPLIFICATION), 1)));
        }
        if (retries || summary.latency().isPresent()) {
            lines.add(new Line("chart.lanes.neverServed", Numbers.percent(summary.value(Metric.LOST))));
        }
        summary.latency().ifPresent(latency -> {
            lines.add(new Line("chart.lanes.goodput", Numbers.compact(summary.goodputPerSecond())));
            lines.add(new Line("chart.lanes.p99", Durations.brief(latency.p99Nanos())));
        });
        summary.rules().stream()
                .filter(Summary.RuleCount::dryRun)
                .mapToLong(Summary.RuleCount::refused)
                .reduce(Long::sum)
                .ifPresent(refused -> lines.add(new Line(LaneTotals::ring, "chart.lanes.inDryRun", compact(refused))));
        int alerts = summary.alerts().size();
        if (alerts > 0) {
            lines.add(new Line(ALERT, Message.of("chart.lanes.alerts", alerts), Palette::rejected, Message.NONE));
        }
        return lines;
    }

    private static void ring(Pen pen, Box at) {
        pen.stroke(Pen.circle(at.centerX(), at.centerY(), 3), pen.palette().rejected(), 1.2);
    }

    private static Drawing mark(Outcome outcome) {
        return (pen, icon) -> pen.mark(outcome, icon.centerX(), icon.centerY(), 3.2);
    }

    private static String compact(long count) {
        return Numbers.compact((double) count);
    }

    /** The least height at which every line can be read. */
    public double leastHeight() {
        return 41 + subjectHeight() + 11.0 * lines().size();
    }

    private double subjectHeight() {
        return lane.ruleAndKey().isPresent() ? 11 : 0;
    }

    /** The figures as a list, for a screen reader. */
    public Message describe() {
        Message peak = Message.of("chart.lanes.peak", lane.peak());
        return Message.list(
                Stream.concat(lines().stream().map(Line::text), Stream.of(peak)).toList());
    }
}
