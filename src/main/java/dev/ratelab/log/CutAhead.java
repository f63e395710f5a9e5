package dev.ratelab.log;

import dev.ratelab.analysis.ParallelTasks;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/**
 * Records of a format whose lines stand alone, cut on all cores a chunk at a time and given out in order. Whatever depends
 * on earlier lines, such as ids and dates, stays with the one thread that reads them.
 */
final class CutAhead extends Records {
    private static final int MOST_AHEAD = 2 * Math.min(8, Runtime.getRuntime().availableProcessors());

    private record Pending(Chunk chunk, FutureTask<?> cutting) {}

    private final InputStream in;
    private final char lineEnd;
    private final Function<Lines, LineRecords> cutter;
    private final Deque<Pending> ahead = new ArrayDeque<>();
    private BitSet wanted = new BitSet();
    private int[] wantedColumns = {};

    private Chunk chunk = new Chunk();
    private Chunk lastRead = chunk;
    private int record = -1;
    private long linesBefore;

    CutAhead(InputStream in, char lineEnd, Function<Lines, LineRecords> cutter) {
        this.in = in;
        this.lineEnd = lineEnd;
        this.cutter = cutter;
        declare(cutter.apply(new Lines(new byte[0], 0, lineEnd)).columns);
    }

    @Override
    void want(BitSet cells) {
        wanted = cells;
        wantedColumns = cells.stream().toArray();
    }

    @Override
    boolean next() throws IOException {
        while (++record >= chunk.records()) {
            if (!nextChunk()) {
                return false;
            }
        }
        chunk.load(record, wantedColumns, this);
        return true;
    }

    private boolean nextChunk() throws IOException {
        linesBefore += chunk.lines();
        for (Chunk spare = chunk; ahead.size() < MOST_AHEAD && !lastRead.endsInput(); spare = new Chunk()) {
            spare.readAfter(lastRead, in, lineEnd);
            lastRead = spare;
            ahead.add(startCutting(spare));
        }
        Pending first = ahead.poll();
        if (first == null) {
            return false;
        }
        // Rather than wait, this thread cuts whatever no other has begun.
        first.cutting().run();
        for (Iterator<Pending> later = ahead.iterator(); !first.cutting().isDone() && later.hasNext(); ) {
            later.next().cutting().run();
        }
        ParallelTasks.await(first.cutting());
        chunk = first.chunk();
        record = -1;
        return true;
    }

    private Pending startCutting(Chunk read) {
        FutureTask<?> cutting = new FutureTask<>(
                () -> {
                    LineRecords records = cutter.apply(read.asLines(lineEnd));
                    records.want(wanted);
                    records.skipsK6Timings = skipsK6Timings;
                    read.cut(records, wantedColumns);
                },
                null);
        ForkJoinPool.commonPool().execute(cutting);
        return new Pending(read, cutting);
    }

    @Override
    long position() {
        return linesBefore + chunk.lineNumber(record);
    }

    @Override
    String excerpt() {
        return chunk.excerpt(record);
    }
}
