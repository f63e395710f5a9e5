package dev.ratelab.log;

import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipException;
import org.apache.commons.io.input.CloseShieldInputStream;

/** Opens what a source names as its log: a file, a pipe, standard input or a log that ships in the jar. */
final class LogFiles {
    private LogFiles() {}

    static InputStream open(String name) throws IOException {
        if (name.equals(Source.STANDARD_INPUT)) {
            return CloseShieldInputStream.wrap(System.in);
        } else if (Source.isFile(name)) {
            return Files.newInputStream(Path.of(name));
        }
        InputStream bundled = LogFiles.class.getResourceAsStream("/presets/" + Source.fileName(name));
        InputException.check(bundled != null, "log.files.noSuchPreset");
        return bundled;
    }

    /** Whether it can be read more than once, which a pipe cannot. */
    static boolean canReopen(String name) {
        return name.startsWith(Source.BUNDLED) || (Source.isFile(name) && new File(name).isFile());
    }

    /** Zero if it cannot be known. */
    static long size(String name) {
        return Source.isFile(name) ? new File(name).length() : 0;
    }

    /** Text that changes when the file does. */
    static String version(String name) {
        return Source.isFile(name) ? size(name) + "@" + new File(name).lastModified() : "";
    }

    static Message title(String name) {
        return Message.verbatim(name.equals(Source.STANDARD_INPUT) ? Source.fileName(name) : name);
    }

    static InputException problem(String name, IOException e) {
        if (e instanceof CharacterCodingException) {
            return InputException.of("log.files.wrongEncoding").at(title(name));
        } else if (e instanceof EOFException || e instanceof ZipException) {
            return InputException.of("log.files.damagedGzip").at(title(name));
        }
        return Disk.cannotRead(Path.of(Source.isFile(name) ? name : Source.fileName(name)), e);
    }
}
