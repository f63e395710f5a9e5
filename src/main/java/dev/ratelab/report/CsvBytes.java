package dev.ratelab.report;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.ratelab.model.Durations;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/**
 * Writes CSV cells straight into bytes. A run can have hundreds of millions of cells that hold numbers, and making a
 * string of each would take several times as long as the run.
 */
final class CsvBytes {
    /** The longest number, with its decimals and its comma. */
    private static final int MOST_NUMBER_BYTES = 32;

    private final OutputStream out;
    private byte[] buffer = new byte[1 << 16];
    private int filled;

    CsvBytes(OutputStream out) {
        this.out = out;
    }

    /** Adds a cell that is already quoted if it needs to be. */
    CsvBytes text(byte[] cell) {
        makeRoom(cell.length + 1);
        System.arraycopy(cell, 0, buffer, filled, cell.length);
        filled += cell.length;
        return endCell();
    }

    /** A negative value leaves the cell empty. */
    CsvBytes number(long value) {
        makeRoom(MOST_NUMBER_BYTES);
        filled = value < 0 ? filled : NumberOutput.outputLong(value, buffer, filled);
        return endCell();
    }

    /** Writes what {@link Durations#millis} gives. A negative value leaves the cell empty. */
    CsvBytes millis(long nanos) {
        number(nanos < 0 ? -1 : nanos / Durations.MILLISECOND);
        int fraction = (int) (nanos % Durations.MILLISECOND);
        if (fraction <= 0) {
            return this;
        }
        // Writing 1,000,000 + fraction keeps the fraction's leading zeros. The 1 is then replaced by the point.
        int point = filled - 1;
        filled = NumberOutput.outputInt((int) Durations.MILLISECOND + fraction, buffer, point);
        buffer[point] = '.';
        while (buffer[filled - 1] == '0') {
            filled--;
        }
        return endCell();
    }

    private CsvBytes endCell() {
        buffer[filled++] = ',';
        return this;
    }

    void endRow() {
        buffer[filled - 1] = '\n';
    }

    private void makeRoom(int bytes) {
        if (filled + bytes > buffer.length) {
            flush();
            buffer = buffer.length < bytes ? new byte[bytes] : buffer;
        }
    }

    void flush() {
        try {
            out.write(buffer, 0, filled);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        filled = 0;
    }
}
