package dev.ratelab.serve;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.io.Csv;
import dev.ratelab.io.Disk;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.policy.LiveRequest;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Optional;

/** A live run as a native log. It grows in a nameless temporary file, so it takes no memory and outlives no crash. */
final class TrafficRecorder implements AutoCloseable {
    private static final long MOST_BYTES = 2_000_000_000L;
    private static final int ROWS_PER_SIZE_CHECK = 1024;
    private static final Path FOLDER = Path.of(System.getProperty("java.io.tmpdir"));

    private final FileChannel spool;
    private final Writer text;
    private final CsvWriter csv;
    private final String durationMillis;
    private long rows;
    private long wholeBytes;
    private volatile Optional<String> problem = Optional.empty();

    TrafficRecorder(ServeOptions options) {
        try {
            spool = FileChannel.open(
                    Files.createTempFile(FOLDER, "ratelab-live", ".csv"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw Disk.problem(FOLDER, "cannot hold the log of the live run", e);
        }
        text = new BufferedWriter(Channels.newWriter(spool, StandardCharsets.UTF_8), 1 << 16);
        csv = Csv.writer(text);
        durationMillis = Durations.millis(options.workNanos());
        csv.writeRecord("time", "client", "ip", "method", "path", "tier", "cost", "duration_ms");
    }

    void add(LiveRequest visitor, long epochNanos) {
        if (problem.isPresent()) {
            return;
        }

        try {
            csv.writeRecord(
                    Instant.ofEpochSecond(0, epochNanos).toString(),
                    Csv.text(visitor.client()),
                    visitor.addressText(),
                    Csv.text(visitor.call().method()),
                    visitor.call().path(),
                    Csv.text(visitor.tier()),
                    Integer.toString(visitor.cost()),
                    durationMillis);
            if (++rows % ROWS_PER_SIZE_CHECK == 0 && flush() > MOST_BYTES) {
                stop("it has reached the limit of " + Numbers.bytes(MOST_BYTES));
            }
        } catch (UncheckedIOException e) {
            stop(FOLDER + " cannot be written");
        }
    }

    private void stop(String why) {
        problem = Optional.of("the log stopped after about " + Words.count(rows, "request") + ", because " + why);
    }

    /** Why later requests are missing from the log. */
    Optional<String> problem() {
        return problem;
    }

    /** Returns how many bytes of whole rows can be read. */
    long flush() {
        try {
            if (problem.isEmpty()) {
                csv.flush();
                wholeBytes = spool.size();
            }
        } catch (IOException e) {
            stop(FOLDER + " cannot be written");
        }
        return wholeBytes;
    }

    /** Saves this many bytes. More rows can be added meanwhile. */
    void save(Path file, long bytes) {
        Disk.save(file, out -> {
            WritableByteChannel target = Channels.newChannel(out);
            for (long at = 0; at < bytes; ) {
                at += spool.transferTo(at, bytes - at, target);
            }
        });
    }

    @Override
    public void close() {
        try {
            spool.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
