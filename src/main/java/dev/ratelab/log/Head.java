package dev.ratelab.log;

import dev.ratelab.io.Encodings;
import dev.ratelab.model.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;

/** The first megabyte of a file's text, which can be read any number of times, and the stream of the rest. */
final class Head {
    private static final int BYTES = 1 << 20;
    private static final int GZIP_BUFFER_BYTES = 1 << 16;

    private final InputStream rest;
    private final byte[] bytes;

    private final int wholeLinesEnd;
    private final char lineEnd;

    private Head(byte[] bytes, InputStream rest) {
        this.bytes = bytes;
        this.rest = rest;

        int feed = Bytes.find(bytes, 0, bytes.length, '\n');
        // Spreadsheets on a Mac can end lines with a carriage return alone.
        lineEnd = feed == bytes.length && Bytes.find(bytes, 0, bytes.length, '\r') < feed ? '\r' : '\n';
        int end = bytes.length;
        while (bytes.length == BYTES && end > 0 && bytes[end - 1] != lineEnd) {
            end--;
        }
        wholeLinesEnd = end > 0 ? end : bytes.length;
    }

    /** Opens plain or gzipped text, and names what else a file is when it is plainly no log. */
    static Head of(InputStream in, Optional<Charset> encoding) throws IOException {
        byte[] bytes = in.readNBytes(BYTES);
        InputStream rest = in;
        if (startsWith(bytes, "\u001f\u008b")) {
            rest = new GZIPInputStream(joined(bytes, in), GZIP_BUFFER_BYTES);
            bytes = rest.readNBytes(BYTES);
        }

        if (startsWith(bytes, "PK\3\4", "\u00d0\u00cf\u0011\u00e0")) {
            throw new InputException("is a workbook or a zip archive; save the sheet as CSV, or unpack the archive");
        }
        if (startsWith(bytes, "BZh9", "\u00fd7zXZ", "(\u00b5/\u00fd")) {
            throw new InputException("is compressed, but not with gzip; unpack it, or pipe it in as -");
        }
        InputStream text = Encodings.asUtf8(joined(bytes, rest), encoding);
        return new Head(text.readNBytes(BYTES), text);
    }

    private static boolean startsWith(byte[] bytes, String... signatures) {
        String start = new String(bytes, 0, Math.min(bytes.length, 8), StandardCharsets.ISO_8859_1);
        return Arrays.stream(signatures).anyMatch(start::startsWith);
    }

    private static InputStream joined(byte[] first, InputStream rest) {
        return new SequenceInputStream(new ByteArrayInputStream(first), rest) {
            /** Otherwise gzip takes a pause in a pipe for the end, and drops the members that follow. */
            @Override
            public int available() {
                return 1;
            }
        };
    }

    boolean isEmpty() {
        return bytes.length < BYTES && Bytes.skipBlanks(bytes, 0, bytes.length) == bytes.length;
    }

    String start(int mostBytes) {
        return Bytes.text(bytes, 0, Math.min(bytes.length, mostBytes));
    }

    /** The head's whole lines. */
    InputStream stream() {
        return new ByteArrayInputStream(bytes, 0, wholeLinesEnd);
    }

    /** All of the text, which can be read once. */
    InputStream whole() {
        return joined(bytes, rest);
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
