package dev.ratelab.io;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
import dev.ratelab.text.Message;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.io.function.IOConsumer;

/** Reading and saving files, with errors that name the file and the cause. */
public final class Disk {

    private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");

    private Disk() {}

    public static void save(Path file, String text) {
        save(file, text.getBytes(StandardCharsets.UTF_8));
    }

    public static void save(Path file, byte[] bytes) {
        save(file, out -> out.write(bytes));
    }

    /** Writes beside the file and then renames, so that a failure or a crash leaves the old file whole. */
    public static void save(Path file, IOConsumer<OutputStream> content) {
        try {
            checkWritable(file);
            if (file.equals(STANDARD_OUTPUT)) {
                // The shell may be appending standard output to a file, and a rename would lose what is in it.
                write(content, new FileOutputStream(FileDescriptor.out));
            } else if (isStream(file)) {
                try (OutputStream out = Files.newOutputStream(file)) {
                    write(content, out);
                }
            } else {
                try (PendingFile draft = new PendingFile(target(file))) {
                    write(content, draft.open());
                    draft.publish();
                }
            }
        } catch (IOException e) {
            throw cannotSave(file, e);
        } catch (UncheckedIOException e) {
            throw cannotSave(file, Objects.requireNonNull(e.getCause()));
        }
    }

    private static void write(IOConsumer<OutputStream> content, OutputStream to) throws IOException {
        OutputStream out = new BufferedOutputStream(to, 1 << 16);
        content.accept(out);
        out.flush();
    }

    /** A pipe or a device, which cannot be replaced. */
    private static boolean isStream(Path file) {
        return file.equals(STANDARD_OUTPUT) || (Files.exists(file) && !Files.isRegularFile(file));
    }

    /** The real path of a file, with links followed. The file need not exist yet. */
    private static Path target(Path file) throws IOException {
        try {
            return file.toRealPath();
        } catch (NoSuchFileException e) {
            return Files.isSymbolicLink(file)
                    ? target(file.resolveSibling(Files.readSymbolicLink(file)))
                    : file.resolveSibling(".").toRealPath().resolve(String.valueOf(file.getFileName()));
        }
    }

    /** A rename would replace a file that is marked read-only, so this checks the mark as well as the folder. */
    private static void checkWritable(Path file) throws IOException {
        check(!Files.isDirectory(file), file, "io.disk.isFolder");
        if (!isStream(file)) {
            check(Files.isWritable(target(file).resolveSibling(".")), file, "io.disk.folderIsReadOnly");
            check(!Files.exists(file) || Files.isWritable(file), file, "io.disk.isReadOnly");
        }
    }

    /** Throws the problem with this key, under the file's name, unless the condition holds. */
    private static void check(boolean condition, Path file, String key, Object... arguments) {
        if (!condition) {
            throw InputException.of(key, arguments).at(file.toString());
        }
    }

    /** Refuses, before any work is done, outputs that are inputs, that name one file or that cannot be written. */
    public static void checkOutputs(List<Path> outputs, Collection<Path> inputs) {
        Set<Path> targets = new HashSet<>();
        for (Path output : outputs) {
            checkNotAnInput(output, inputs);
            try {
                checkWritable(output);
                check(isStream(output) || targets.add(target(output)), output, "io.disk.namedTwice");
            } catch (IOException e) {
                throw cannotSave(output, e);
            }
        }
    }

    /** The bytes of a file that may be no larger than a scenario. */
    public static byte[] readSmall(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(InputLimits.SCENARIO_BYTES + 1);
            if (bytes.length > InputLimits.SCENARIO_BYTES) {
                throw InputException.of("io.disk.tooLarge", Numbers.bytes(InputLimits.SCENARIO_BYTES))
                        .at(file.toString());
            }
            return bytes;
        } catch (IOException e) {
            throw cannotRead(file, e);
        }
    }

    /** The text of a file that is no larger than a scenario, in the encoding that its byte-order mark names, or else in UTF-8. */
    public static String readText(Path file) {
        byte[] bytes = readSmall(file);
        return InputException.within(file.toString(), () -> Encodings.text(bytes));
    }

    /** Refuses an output that is one of the inputs. */
    public static void checkNotAnInput(Path output, Collection<Path> inputs) {
        check(inputs.stream().noneMatch(input -> isSameFile(output, input)), output, "io.disk.isInput");
    }

    /** Whether two names, under any spelling or link, lead to one ordinary file. */
    public static boolean isSameFile(Path file, Path other) {
        try {
            return Files.isRegularFile(file) && Files.exists(other) && Files.isSameFile(file, other);
        } catch (IOException e) {
            throw cannotRead(file, e);
        }
    }

    public static InputException cannotRead(Path file, IOException e) {
        return InputException.of("io.disk.cannotRead", cause(e)).at(file.toString());
    }

    public static InputException cannotSave(Path file, IOException e) {
        return InputException.of("io.disk.cannotSave", cause(e)).at(file.toString());
    }

    /** Why a file operation failed, such as "permission denied". */
    public static Message cause(IOException e) {
        if (e instanceof NoSuchFileException || e instanceof AccessDeniedException) {
            return Message.of(e instanceof NoSuchFileException ? "io.disk.noSuchFile" : "io.disk.permissionDenied");
        }
        String reason = e instanceof FileSystemException system ? system.getReason() : e.getMessage();
        return Message.verbatim(Objects.requireNonNullElse(reason, e.toString()));
    }
}
