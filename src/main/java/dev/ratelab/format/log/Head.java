package dev.ratelab.format.log;

import dev.ratelab.model.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;

/** The first megabyte of a file's text, which can be read any number of times, and the stream of the rest. */
final class Head {
    private static final int BYTES = 1 << 20;
    private static final int GZIP_BUFFER_BYTES = 1 << 16;
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    private final InputStream rest;
    private final byte[] bytes;
    private final int from;
    private final int wholeLinesEnd;
    private final char lineEnd;

    private Head(byte[] bytes, InputStream rest) {
        this.bytes = bytes;
        this.rest = rest;
        from = startsWith(bytes, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
        int feed = Bytes.find(bytes, from, bytes.length, '\n');
        // Spreadsheets on a Mac can end lines with a carriage return alone.
        lineEnd = feed == bytes.length && Bytes.find(bytes, from, bytes.length, '\r') < feed ? '\r' : '\n';
        int end = bytes.length;
        while (bytes.length == BYTES && end > from && bytes[end - 1] != lineEnd) {
            end--;
        }
        wholeLinesEnd = end > from ? end : bytes.length;
    }

    /** Opens plain or gzipped text, and names what else a file is when it is plainly no log. */
    static Head of(InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(BYTES);
        InputStream rest = in;
        if (startsWith(bytes, "\u001f\u008b")) {
            rest = new GZIPInputStream(joined(bytes, 0, in), GZIP_BUFFER_BYTES);
            bytes = rest.readNBytes(BYTES);
        }
        if (startsWith(bytes, "\u00ff\u00fe", "\u00fe\u00ff")) {
            throw new InputException("is UTF-16 text; save it as UTF-8, which a spreadsheet calls CSV UTF-8");
        }
        if (startsWith(bytes, "PK\3\4", "\u00d0\u00cf\u0011\u00e0")) {
            throw new InputException("is a workbook or a zip archive; save the sheet as CSV, or unpack the archive");
        }
        if (startsWith(bytes, "BZh9", "\u00fd7zXZ", "(\u00b5/\u00fd")) {
            throw new InputException("is compressed, but not with gzip; unpack it, or pipe it in as -");
        }
        return new Head(bytes, rest);
    }

    private static boolean startsWith(byte[] bytes, String... signatures) {
        String start = new String(bytes, 0, Math.min(bytes.length, 8), StandardCharsets.ISO_8859_1);
        return Arrays.stream(signatures).anyMatch(start::startsWith);
    }

    private static InputStream joined(byte[] first, int from, InputStream rest) {
        return new SequenceInputStream(new ByteArrayInputStream(first, from, first.length - from), rest) {
            /** Otherwise gzip takes a pause in a pipe for the end, and drops the members that follow. */
            @Override
            public int available() {
                return 1;
            }
        };
    }

    boolean isEmpty() {
        return bytes.length < BYTES && Bytes.skipBlanks(bytes, from, bytes.length) == bytes.length;
    }

    String start(int mostBytes) {
        return Bytes.text(bytes, from, Math.min(bytes.length, from + mostBytes));
    }

    /** The head's whole lines. */
    InputStream stream() {
        return new ByteArrayInputStream(bytes, from, wholeLinesEnd - from);
    }

    /** All of the text, which can be read once. */
    InputStream whole() {
        return joined(bytes, from, rest);
    }

    /** For a format whose lines can be cut in any order. */
    Dialect.Opener cutAhead(Function<Lines, LineRecords> cutter) {
        return in -> new CutAhead(in, lineEnd, cutter);
    }

    Lines lines() {
        return lines(stream());
    }

    Lines lines(InputStream in) {
        return new Lines(in, lineEnd);
    }
}
