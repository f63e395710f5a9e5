package dev.ratelab.io;

import dev.ratelab.model.InputException;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Numbers;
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

/** Reading and saving files, with errors that name the file and the cause. */
public final class Disk {
    /** Writes a file's content. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private static final String NOT_SAVED = "cannot be saved";
    private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");

    private Disk() {}

    public static void save(Path file, String text) {
        save(file, text.getBytes(StandardCharsets.UTF_8));
    }

    public static void save(Path file, byte[] bytes) {
        save(file, out -> out.write(bytes));
    }

    /** Writes beside the file and then renames, so that a failure or a crash leaves the old file whole. */
    public static void save(Path file, Content content) {
        try {
            checkWritable(file);
            if (file.equals(STANDARD_OUTPUT)) {
                // It may stand for a file that the shell is adding to, which a rename would empty.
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
            throw problem(file, NOT_SAVED, e);
        } catch (UncheckedIOException e) {
            throw problem(file, NOT_SAVED, Objects.requireNonNull(e.getCause()));
        }
    }

    private static void write(Content content, OutputStream to) throws IOException {
        OutputStream out = new BufferedOutputStream(to, 1 << 16);
        content.writeTo(out);
        out.flush();
    }

    /** A pipe or a device, which cannot be replaced. */
    private static boolean isStream(Path file) {
        return file.equals(STANDARD_OUTPUT) || (Files.exists(file) && !Files.isRegularFile(file));
    }

    /** The one spelling of a file that may not exist yet. */
    private static Path target(Path file) throws IOException {
        try {
            return file.toRealPath();
        } catch (NoSuchFileException e) {
            return Files.isSymbolicLink(file)
                    ? target(file.resolveSibling(Files.readSymbolicLink(file)))
                    : file.resolveSibling(".").toRealPath().resolve(String.valueOf(file.getFileName()));
        }
    }

    /** A rename would replace a file that is marked read-only, so that is asked about too. */
    private static void checkWritable(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new IOException("it is a folder; give a file's name");
        }
        if (!isStream(file)) {
            if (!Files.isWritable(target(file).resolveSibling("."))) {
                throw new IOException("its folder is read-only");
            }
            if (Files.exists(file) && !Files.isWritable(file)) {
                throw new IOException("it is read-only");
            }
        }
    }

    /** Refuses, before any work is done, outputs that are inputs, that name one file or that cannot be written. */
    public static void checkOutputs(List<Path> outputs, Collection<Path> inputs) {
        Set<Path> targets = new HashSet<>();
        for (Path output : outputs) {
            checkNotAnInput(output, inputs);
            try {
                checkWritable(output);
                if (!isStream(output) && !targets.add(target(output))) {
                    throw new InputException("is named for two outputs; give each its own file").at(output.toString());
                }
            } catch (IOException e) {
                throw problem(output, NOT_SAVED, e);
            }
        }
    }

    /** The bytes of a file that may be no larger than a scenario. */
    public static byte[] readSmall(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(InputLimits.SCENARIO_BYTES + 1);
            if (bytes.length > InputLimits.SCENARIO_BYTES) {
                throw new InputException("is larger than the limit of " + Numbers.bytes(InputLimits.SCENARIO_BYTES))
                        .at(file.toString());
            }
            return bytes;
        } catch (IOException e) {
            throw problem(file, "cannot be read", e);
        }
    }

    /** Refuses an output that is one of the inputs. */
    public static void checkNotAnInput(Path output, Collection<Path> inputs) {
        if (inputs.stream().anyMatch(input -> isSameFile(output, input))) {
            throw new InputException("is an input of this run; choose another name for the output")
                    .at(output.toString());
        }
    }

    /** Whether two names, under any spelling or link, lead to one ordinary file. */
    public static boolean isSameFile(Path file, Path other) {
        try {
            return Files.isRegularFile(file) && Files.exists(other) && Files.isSameFile(file, other);
        } catch (IOException e) {
            throw problem(file, "cannot be read", e);
        }
    }

    public static InputException problem(Path file, String what, IOException e) {
        String cause;
        if (e instanceof NoSuchFileException) {
            cause = "no such file or folder";
        } else if (e instanceof AccessDeniedException) {
            cause = "permission denied";
        } else {
            cause = Objects.requireNonNullElse(
                    e instanceof FileSystemException system ? system.getReason() : e.getMessage(), e.toString());
        }
        return new InputException(what + ": " + cause).at(file.toString());
    }
}
