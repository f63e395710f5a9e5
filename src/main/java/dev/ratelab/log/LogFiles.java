package dev.ratelab.log;

import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.traffic.Source;
import java.io.EOFException;
import java.io.File;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipException;

/** Opens what a source names as its log: a file, a pipe, standard input or a log that ships in the jar. */
final class LogFiles {
    private LogFiles() {}

    static InputStream open(String name) throws IOException {
        if (name.equals(Source.STANDARD_INPUT)) {
            return new FilterInputStream(System.in) {
                @Override
                public void close() {}
            };
        }
        if (name.startsWith(Source.BUNDLED)) {
            InputStream in = LogFiles.class.getResourceAsStream("/presets/" + Source.fileName(name));
            if (in == null) {
                throw new InputException("no preset has a log of this name");
            }
            return in;
        }
        return Files.newInputStream(Path.of(name));
    }

    /** Whether it can be read more than once, which a pipe cannot. */
    static boolean canReopen(String name) {
        return name.startsWith(Source.BUNDLED) || (Source.isFile(name) && new File(name).isFile());
    }

    /** Zero if it cannot be known. */
    static long size(String name) {
        return Source.isFile(name) ? new File(name).length() : 0;
    }

    /** Differs once the file has changed. */
    static String version(String name) {
        return Source.isFile(name) ? size(name) + "@" + new File(name).lastModified() : "";
    }

    static String title(String name) {
        return name.equals(Source.STANDARD_INPUT) ? Source.fileName(name) : name;
    }

    static InputException problem(String name, IOException e) {
        if (e instanceof CharacterCodingException) {
            return new InputException("is not text in the encoding that was given for it").at(title(name));
        }
        if (e instanceof EOFException || e instanceof ZipException) {
            return new InputException("is a gzip file that is cut off or damaged").at(title(name));
        }
        return Disk.problem(Path.of(Source.isFile(name) ? name : Source.fileName(name)), "cannot be read", e);
    }
}
