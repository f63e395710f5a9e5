package dev.ratelab.analysis;

import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Outcome;
import dev.ratelab.policy.Policy;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Builds the {@link Trace} of a run that has no end and cannot be replayed. Its size does not grow with the requests. */
public final class LiveTrace {
    public static final long KEPT_NANOS = 5 * Durations.MINUTE;

    private static final long BIN_NANOS = 100 * Durations.MILLISECOND;
    private static final int BINS = (int) (KEPT_NANOS / BIN_NANOS) + 100;
    private static final int OUTCOMES = Outcome.values().length;

    /** Lines are kept reduced to columns of this width. */
    private static final Viewport GRAIN = new Viewport(0, 20 * Durations.MILLISECOND, 1);

    /** Past this much cost in the span, requests are metered in groups. */
    private static final long MOST_METERED = 200_000;

    private final long[] totals = new long[OUTCOMES];

    /** A ring. Each row is the outcomes' counts, then the number of the bin that they belong to. */
    private final long[][] bins = new long[BINS][OUTCOMES + 1];

    private final Deque<Trace.Mark> marks = new ArrayDeque<>();
    private final LongArrayList edges = new LongArrayList();
    private Series state = new Series(GRAIN);
    private Series served = new Series(GRAIN);
    private long spanNanos = Durations.SECOND;
    private PeakMeter meter = new PeakMeter(spanNanos, 1, null);
    private long unmetered;
    private long meteredNanos;
    private long prunedNanos;

    /** Sets the span of the served line, which starts afresh if that changes it. */
    public void measureOver(long nanos, long nowNanos) {
        if (nanos != spanNanos || served.size() == 0) {
            spanNanos = nanos;
            restartMeter(nowNanos);
        }
    }

    /** Starts the lines afresh, for another key. */
    public void refocus(long nowNanos) {
        state = new Series(GRAIN);
        edges.clear();
        restartMeter(nowNanos);
    }

    private void restartMeter(long nowNanos) {
        served = new Series(GRAIN);
        served.add(nowNanos, 0);
        unmetered = 0;
        meter = new PeakMeter(spanNanos, 1, (nanos, only, before, after) -> {
            served.add(nanos, (double) before);
            served.add(nanos, (double) after);
        });
    }

    /** Whether nothing has been served to the key being drawn. */
    public boolean isEmpty() {
        return meter.peak() == 0;
    }

    public long offered() {
        return LongStream.of(totals).sum();
    }

    public void decided(long arrivedNanos, long verdict) {
        int outcome = Outcome.indexOf(verdict);
        totals[outcome]++;
        long number = arrivedNanos / BIN_NANOS;
        long[] bin = bins[(int) (number % BINS)];
        if (bin[OUTCOMES] < number) {
            Arrays.fill(bin, 0);
            bin[OUTCOMES] = number;
        }
        bin[outcome] += bin[OUTCOMES] == number ? 1 : 0;
        if (marks.size() > Tracer.MOST_MARKS) {
            marks.removeFirst();
        }
        marks.addLast(new Trace.Mark(arrivedNanos, 0, Outcome.of(verdict), false));
    }

    /** The key being drawn is served at this time, which is now or later. */
    public void served(long nanos, int cost, long nowNanos) {
        unmetered += cost;
        if (meter.trailing(0) < MOST_METERED
                || nowNanos - meteredNanos >= spanNanos / MOST_METERED
                || unmetered >= InputLimits.COST) {
            meter.add(nanos, 0, (int) unmetered, nowNanos);
            meteredNanos = nowNanos;
            unmetered = 0;
        }
    }

    /** The gauge of the key being drawn, and its next window edge or never. */
    public void state(long nowNanos, double gauge, long edgeNanos) {
        state.add(nowNanos, gauge);
        if (!edges.isEmpty() && edges.topLong() > nowNanos) {
            edges.popLong();
        }
        if (edgeNanos != Durations.NEVER) {
            edges.add(edgeNanos);
        }
    }

    public void advanceTo(long nowNanos) {
        meter.advanceTo(nowNanos);
        served.add(nowNanos, (double) meter.trailing(0));
        if (nowNanos - prunedNanos > KEPT_NANOS / 4) {
            prunedNanos = nowNanos;
            long fromNanos = nowNanos - KEPT_NANOS;
            state = between(state, fromNanos, Durations.NEVER, GRAIN);
            served = between(served, fromNanos, Durations.NEVER, GRAIN);
            edges.removeIf((long edge) -> edge < fromNanos);
        }
    }

    /** The part of a line between two times, reduced to a viewport's columns. */
    private static Series between(Series line, long fromNanos, long toNanos, Viewport view) {
        Series part = new Series(view);
        for (int i = 0; i < line.size(); i++) {
            if (line.nanos(i) < fromNanos) {
                continue;
            }
            if (part.size() == 0 && i > 0) {
                part.add(fromNanos, before(line, i, fromNanos));
            }
            if (line.nanos(i) > toNanos) {
                if (i > 0) {
                    part.add(toNanos, before(line, i, toNanos));
                }
                break;
            }
            part.add(line.nanos(i), line.value(i));
        }
        return part;
    }

    /** The line's value at a time between this point and the one before it. */
    private static double before(Series line, int point, long nanos) {
        double share = (double) (nanos - line.nanos(point - 1)) / (line.nanos(point) - line.nanos(point - 1));
        return line.value(point - 1) + share * (line.value(point) - line.value(point - 1));
    }

    public Trace in(Viewport view) {
        long binNanos = Math.max(BIN_NANOS, view.roundStepNanos(Tracer.COLUMNS_PER_BIN));
        List<Trace.Bin> bars = LongStream.iterate(
                        view.fromNanos() - view.fromNanos() % binNanos,
                        from -> from < view.toNanos(),
                        from -> from + binNanos)
                .mapToObj(from -> bar(from, binNanos))
                .toList();
        List<Trace.Mark> shown = marks.stream()
                .filter(mark -> mark.nanos() >= view.fromNanos() && mark.nanos() <= view.toNanos())
                .sorted(Comparator.comparingLong(Trace.Mark::nanos))
                .toList();
        boolean forgotten = marks.size() > Tracer.MOST_MARKS && marks.getFirst().nanos() >= view.fromNanos();
        LongList inView = LongArrayList.toList(
                edges.longStream().filter(edge -> edge >= view.fromNanos() && edge < view.toNanos()));
        return new Trace(
                view,
                binNanos,
                bars,
                forgotten ? Optional.empty() : Optional.of(shown),
                between(state, view.fromNanos(), view.toNanos(), view),
                between(served, view.fromNanos(), view.toNanos(), view),
                inView.size() > view.columns() / Tracer.COLUMNS_PER_EDGE ? LongList.of() : inView);
    }

    private Trace.Bin bar(long fromNanos, long lengthNanos) {
        long[] sum = new long[OUTCOMES];
        for (long number = fromNanos / BIN_NANOS; number < (fromNanos + lengthNanos) / BIN_NANOS; number++) {
            long[] bin = bins[(int) (number % BINS)];
            for (int i = 0; i < OUTCOMES && bin[OUTCOMES] == number; i++) {
                sum[i] += bin[i];
            }
        }
        return new Trace.Bin(fromNanos, sum[0], sum[1], sum[2], sum[0] + sum[1] + sum[2], 0, 0, Optional.empty());
    }

    /** The counts so far, with the peak of the key being drawn. Waits and state are not measured. */
    public Summary summary(Policy policy, List<Summary.RuleCount> rules) {
        return new Summary(
                policy,
                spanNanos,
                totals[0],
                totals[1],
                totals[2],
                meter.peak(),
                meter.peak(),
                new Summary.Percentiles(0, 0, 0, 0),
                new Summary.State(0, 0, 0),
                rules,
                new Summary.Fate(totals[0] + totals[1], totals[2], 0, 0),
                List.of(),
                0,
                Optional.empty(),
                List.of(),
                0,
                Optional.empty());
    }
}
