package dev.ratelab.io;

import dev.ratelab.model.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Converts text files to UTF-8, which is what every reader takes. */
public final class Encodings {
    private Encodings() {}

    /** The text as UTF-8 without a byte-order mark. The mark decides the encoding; without one, the given encoding does. */
    public static InputStream asUtf8(InputStream file, Optional<Charset> given) throws IOException {
        BOMInputStream in = BOMInputStream.builder()
                .setInputStream(file)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get();
        Charset charset = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : given.orElse(StandardCharsets.UTF_8);
        return charset.equals(StandardCharsets.UTF_8)
                ? in
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(in, charset.newDecoder()))
                        .setCharset(StandardCharsets.UTF_8)
                        .get();
    }

    /** A small file's text. */
    public static String text(byte[] file) {
        try (InputStream in = asUtf8(new ByteArrayInputStream(file), Optional.empty())) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw InputException.of("io.disk.wrongEncoding");
        }
    }
}
