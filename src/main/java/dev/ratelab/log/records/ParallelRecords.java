package dev.ratelab.log.records;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.text.Message;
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
 * Splits batches of lines on all cores, and hands their records out in the file's order. Work that depends on earlier
 * lines, such as numbering the clients, stays on the one thread that calls {@link #next}.
 */
final class ParallelRecords extends Records {
    private static final int MOST_PENDING = 2 * Math.min(8, Runtime.getRuntime().availableProcessors());

    private record Pending(LineBatch batch, FutureTask<?> splitting) {}

    private final InputStream in;
    private final char lineEnd;
    private final Function<Lines, LineRecords> format;
    private final Deque<Pending> pending = new ArrayDeque<>();
    private BitSet wanted = new BitSet();
    private int[] wantedColumns = {};
    private LineBatch batch = new LineBatch();
    private LineBatch lastRead = batch;
    private int record = -1;
    private long linesBefore;

    ParallelRecords(InputStream in, char lineEnd, Function<Lines, LineRecords> format) {
        this.in = in;
        this.lineEnd = lineEnd;
        this.format = format;
        setColumns(format.apply(batch.asLines(lineEnd)).columns);
    }

    @Override
    public void want(BitSet columns) {
        wanted = columns;
        wantedColumns = columns.stream().toArray();
    }

    @Override
    public boolean next() throws IOException {
        while (++record >= batch.records) {
            if (!nextBatch()) {
                return false;
            }
        }
        batch.load(record, wantedColumns, this);
        return true;
    }

    private boolean nextBatch() throws IOException {
        linesBefore += batch.lines;
        if (batch.endsAtLongLine) {
            throw new LineTooLongException(linesBefore + 1);
        }
        for (LineBatch spare = batch; pending.size() < MOST_PENDING && !lastRead.endsInput; spare = new LineBatch()) {
            spare.readAfter(lastRead, in, lineEnd);
            lastRead = spare;
            pending.add(startSplitting(spare));
        }
        Pending first = pending.poll();
        if (first == null) {
            return false;
        }
        // This thread does not wait idle. It splits any batch that no other thread has begun.
        first.splitting().run();
        for (Iterator<Pending> later = pending.iterator(); !first.splitting().isDone() && later.hasNext(); ) {
            later.next().splitting().run();
        }
        ParallelTasks.await(first.splitting());
        batch = first.batch();
        record = -1;
        return true;
    }

    private Pending startSplitting(LineBatch lines) {
        FutureTask<?> splitting = new FutureTask<>(() -> split(lines), null);
        ForkJoinPool.commonPool().execute(splitting);
        return new Pending(lines, splitting);
    }

    private void split(LineBatch lines) {
        LineRecords records = format.apply(lines.asLines(lineEnd));
        records.want(wanted);
        records.skipsK6Timings = skipsK6Timings;
        lines.split(records, wantedColumns);
    }

    @Override
    public Message place() {
        return Lines.place(linesBefore + batch.lineNumber(record));
    }

    @Override
    public String excerpt() {
        return batch.excerpt(record);
    }
}
