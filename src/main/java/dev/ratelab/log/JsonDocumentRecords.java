package dev.ratelab.log;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntSupplier;

/** The objects of one JSON text, whatever its line breaks: a HAR file's entries, a list, or objects one after another. */
final class JsonDocumentRecords extends Records {
    /** A HAR entry may hold a whole response. */
    private static final int MOST_ENTRY_BYTES = 256_000_000;

    final JsonCells cells;

    private final InputStream in;
    private final boolean har;
    private byte[] buffer = new byte[1 << 18];
    private int at;
    private int filled;
    private long entries;
    private boolean ended;

    JsonDocumentRecords(InputStream in, boolean har, List<String> names, LateFields late) {
        cells = new JsonCells(this, late);
        this.in = in;
        this.har = har;
        declare(names);
    }

    @Override
    void want(BitSet wanted) {
        cells.want(wanted);
    }

    @Override
    boolean next() throws IOException {
        if (entries++ == 0 && har) {
            JsonText json = new JsonText();
            pass(() -> json.findField(buffer, json.findField(buffer, at, filled, "log"), filled, "entries"));
        }
        while (!ended) {
            at = Bytes.skipBlanks(buffer, at, filled);
            if (at == filled) {
                ended = !refill();
            } else if (buffer[at] == '[' || buffer[at] == ',' || buffer[at] == ']') {
                ended = buffer[at++] == ']' && har;
            } else {
                pass(() -> cells.read(buffer, at, filled));
                return true;
            }
        }
        return false;
    }

    /** Moves to where the step ends, starting it again with more of the file whenever it runs out. */
    private void pass(IntSupplier step) throws IOException {
        while (true) {
            try {
                at = step.getAsInt();
                return;
            } catch (Unreadable problem) {
                if (!problem.reason.equals(JsonText.CUT_OFF)) {
                    throw new InputException("is not valid JSON, so nothing after it can be read");
                }
                if (!refill()) {
                    ended = true;
                    throw problem;
                }
            }
        }
    }

    private boolean refill() throws IOException {
        System.arraycopy(buffer, at, buffer, 0, filled - at);
        filled -= at;
        at = 0;
        if (filled == MOST_ENTRY_BYTES) {
            throw new InputException("is larger than the limit of " + Numbers.bytes(MOST_ENTRY_BYTES));
        }
        if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(2 * filled, MOST_ENTRY_BYTES));
        }
        int count = in.readNBytes(buffer, filled, buffer.length - filled);
        filled += count;
        return count > 0;
    }

    @Override
    String noun() {
        return "entry";
    }

    @Override
    long position() {
        return entries;
    }

    @Override
    String excerpt() {
        return "";
    }
}
