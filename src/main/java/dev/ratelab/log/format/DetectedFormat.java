package dev.ratelab.log.format;

import dev.ratelab.log.records.Records;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Function;

/**
 * How one file is written.
 *
 * @param separator what stands between cells, which is a hint about the decimal mark
 * @param opener makes records of the file's whole text or of its sample
 * @param lateFields present for the JSON formats
 */
public record DetectedFormat(
        LogFormat format, char separator, Function<InputStream, Records> opener, Optional<LateFields> lateFields) {
    DetectedFormat(LogFormat format, char separator, Function<InputStream, Records> opener) {
        this(format, separator, opener, Optional.empty());
    }
}
