package dev.ratelab.log.records;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.function.IOIntSupplier;

/** JSON objects that may span many lines: the entries of a HAR file, a list, or objects one after another. */
public final class JsonDocumentRecords extends Records {
    /** A HAR entry may hold a whole response. */
    private static final int MOST_ENTRY_BYTES = 256_000_000;

    private final InputStream in;
    private final boolean har;
    private final JsonFields fields;
    private int at;
    private int filled;
    private long entries;
    private boolean ended;

    public JsonDocumentRecords(InputStream in, boolean har, List<String> names, JsonFields.Watcher watcher) {
        this.in = in;
        this.har = har;
        fields = new JsonFields(this, watcher);
        bytes = new byte[1 << 18];
        setColumns(names);
    }

    @Override
    public boolean next() throws IOException {
        if (entries++ == 0 && har && refill()) {
            advance(() -> fields.findHarEntries(at));
        }
        while (!ended) {
            at = Bytes.skipBlanks(bytes, at, filled);
            if (at == filled) {
                ended = !refill();
            } else if (bytes[at] == '[' || bytes[at] == ',' || bytes[at] == ']') {
                ended = bytes[at++] == ']' && har;
            } else {
                advance(() -> fields.read(at));
                return true;
            }
        }
        return false;
    }

    /** Moves to where the step ends. If the step runs out of text, it starts again with more of the file. */
    private void advance(IOIntSupplier step) throws IOException {
        int end = step.getAsInt();
        for (; end == JsonFields.CUT_OFF; end = step.getAsInt()) {
            if (!refill()) {
                ended = true;
                throw new UnreadableException("log.records.jsonCutOff");
            }
        }
        if (end == JsonFields.MALFORMED) {
            throw InputException.of("log.files.invalidJson").at(place());
        }
        at = end;
    }

    private boolean refill() throws IOException {
        System.arraycopy(bytes, at, bytes, 0, filled - at);
        filled -= at;
        at = 0;
        if (filled == MOST_ENTRY_BYTES) {
            throw InputException.of("log.files.entryTooLarge", Numbers.bytes(filled))
                    .at(place());
        }
        bytes = filled < bytes.length ? bytes : Arrays.copyOf(bytes, Math.min(2 * filled, MOST_ENTRY_BYTES));
        int count = in.readNBytes(bytes, filled, bytes.length - filled);
        filled += count;
        fields.setText(0, filled);
        return count > 0;
    }

    @Override
    public Message place() {
        return Message.of("log.records.entry", Long.toString(entries));
    }
}
