package dev.ratelab.chart;

import dev.ratelab.analysis.Trace;
import dev.ratelab.analysis.Viewport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Places each attempt's mark at its time, in the first row where it touches no other. */
public final class MarkLayout {
    /** A mark, and where it is drawn. */
    public record Placed(Trace.Mark mark, double x, double y, double radius) {}

    private static final double[] RADII = {4, 3.3, 2.7, 2.1};

    /** Marks of one instant may run on this many places to the right. Others may slip by one. */
    private static final int SAME_INSTANT_SLIP = 6;

    private MarkLayout() {}

    /** The largest marks that fit; empty if bars must stand in for them. */
    static Optional<List<Placed>> of(Trace trace, Box box) {
        return trace.marks()
                .flatMap(marks -> Arrays.stream(RADII)
                        .mapToObj(radius -> place(marks, trace.view(), box, radius))
                        .flatMap(Optional::stream)
                        .findFirst());
    }

    private static Optional<List<Placed>> place(List<Trace.Mark> marks, Viewport view, Box box, double radius) {
        double pitch = 2 * radius + 1.1;
        double[] freeFrom = new double[Math.max(1, (int) ((box.height() + 1) / pitch))];
        List<Placed> placed = new ArrayList<>();
        for (Trace.Mark mark : marks) {
            double x = box.across(view.fraction(mark.nanos()));
            int row = 0;
            for (int other = 1; other < freeFrom.length && freeFrom[row] > x; other++) {
                row = freeFrom[other] < freeFrom[row] ? other : row;
            }
            double at = Math.max(x, freeFrom[row]);
            boolean sameInstant =
                    !placed.isEmpty() && placed.get(placed.size() - 1).mark().nanos() == mark.nanos();
            if (at - x > pitch * (sameInstant || wasPushed(placed, view, box, pitch) ? SAME_INSTANT_SLIP : 1)
                    || at > box.right() + radius) {
                return Optional.empty();
            }
            freeFrom[row] = at + pitch;
            placed.add(new Placed(mark, at, box.y() + pitch * (row + 0.5), radius));
        }
        return Optional.of(placed);
    }

    /** Whether the last mark is part of a burst that has run on, which those after it must then make way for. */
    private static boolean wasPushed(List<Placed> placed, Viewport view, Box box, double pitch) {
        return !placed.isEmpty()
                && placed.get(placed.size() - 1).x()
                                - box.across(view.fraction(
                                        placed.get(placed.size() - 1).mark().nanos()))
                        > pitch;
    }
}
