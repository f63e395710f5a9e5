package dev.ratelab.log.records;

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
import java.util.zip.GZIPInputStream;

/**
 * The text of one log file, as UTF-8. Its first megabyte is the sample, which can be read many times to find out how the
 * file is written. The whole text can be read only once, because it may come from a pipe.
 */
public final class LogInput {
    private static final int SAMPLE_BYTES = 1 << 20;
    private static final int BUFFER_BYTES = 1 << 17;

    private final byte[] sample;
    private final InputStream rest;
    public final char lineEnd;

    private LogInput(byte[] sample, InputStream rest) {
        this.sample = sample;
        this.rest = rest;
        // Spreadsheets on a Mac can end lines with a carriage return alone.
        int lineFeed = Bytes.find(sample, 0, sample.length, '\n');
        lineEnd = lineFeed == sample.length && Bytes.find(sample, 0, sample.length, '\r') < lineFeed ? '\r' : '\n';
    }

    /** Opens plain or gzipped text. Other archives are refused, with advice. */
    public static LogInput open(InputStream file, Optional<Charset> encoding) throws IOException {
        byte[] start = file.readNBytes(SAMPLE_BYTES);
        InputStream rest = file;
        if (hasSignature(start, "\u001f\u008b")) {
            rest = new GZIPInputStream(joined(start, file), BUFFER_BYTES);
            start = rest.readNBytes(SAMPLE_BYTES);
        }
        InputException.check(!hasSignature(start, "PK\3\4", "\u00d0\u00cf\u0011\u00e0"), "log.files.workbook");
        InputException.check(!hasSignature(start, "BZh9", "\u00fd7zXZ", "(\u00b5/\u00fd"), "log.files.notGzip");
        InputStream text = Encodings.asUtf8(joined(start, rest), encoding);
        return new LogInput(text.readNBytes(SAMPLE_BYTES), text);
    }

    private static boolean hasSignature(byte[] bytes, String... signatures) {
        String start = new String(bytes, 0, Math.min(bytes.length, 8), StandardCharsets.ISO_8859_1);
        return Arrays.stream(signatures).anyMatch(start::startsWith);
    }

    private static InputStream joined(byte[] first, InputStream rest) {
        return new SequenceInputStream(new ByteArrayInputStream(first), rest) {
            /** Without this, gzip takes a pause in a pipe for the end of the file. */
            @Override
            public int available() {
                return 1;
            }
        };
    }

    public boolean isBlank() {
        return sample.length < SAMPLE_BYTES && Bytes.skipBlanks(sample, 0, sample.length) == sample.length;
    }

    public String start(int mostBytes) {
        return Bytes.text(sample, 0, Math.min(sample.length, mostBytes));
    }

    /** The sample, without a last line that it holds only a part of. */
    public InputStream sample() {
        int end = sample.length < SAMPLE_BYTES ? 0 : Bytes.afterLast(sample, sample.length, lineEnd);
        return new ByteArrayInputStream(sample, 0, end > 0 ? end : sample.length);
    }

    public InputStream whole() {
        return joined(sample, rest);
    }

    /** The lines of {@link #sample} or of {@link #whole}. */
    public Lines lines(InputStream text) {
        return new Lines(text, lineEnd, new byte[BUFFER_BYTES], 0);
    }
}
