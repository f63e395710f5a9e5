package dev.ratelab.format;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Objects;
import java.util.UUID;

/** Reading and saving files, with errors that name the file and the cause. */
public final class Disk {
    /** Writes a file's content. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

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
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                // A pipe or a device cannot be replaced.
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                    content.writeTo(out);
                }
            } else {
                replace(Files.exists(file) ? file.toRealPath() : file.toAbsolutePath(), content);
            }
        } catch (IOException e) {
            throw problem(file, "cannot be saved", e);
        } catch (UncheckedIOException e) {
            throw problem(file, "cannot be saved", Objects.requireNonNull(e.getCause()));
        }
    }

    private static void replace(Path target, Content content) throws IOException {
        Path draft = target.resolveSibling(".ratelab-" + UUID.randomUUID() + ".tmp");
        try {
            try (FileChannel channel =
                    FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
                if (Files.exists(target) && Files.getFileStore(target).supportsFileAttributeView("posix")) {
                    Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
                }
                OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel), 1 << 16);
                content.writeTo(out);
                out.flush();
                channel.force(false);
            }
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** The bytes of a file that may be no larger than a scenario. */
    public static byte[] readSmall(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(Limits.SCENARIO_BYTES + 1);
            if (bytes.length > Limits.SCENARIO_BYTES) {
                throw new InputException("is larger than the limit of " + Numbers.bytes(Limits.SCENARIO_BYTES))
                        .at(file.toString());
            }
            return bytes;
        } catch (IOException e) {
            throw problem(file, "cannot be read", e);
        }
    }

    /** Refuses an output that is one of the inputs. */
    public static void checkNotAnInput(Path output, Collection<Path> inputs) {
        try {
            for (Path input : inputs) {
                if (Files.isRegularFile(output) && Files.exists(input) && Files.isSameFile(output, input)) {
                    throw new InputException("is an input of this run; choose another name for the output")
                            .at(output.toString());
                }
            }
        } catch (IOException e) {
            throw problem(output, "cannot be saved", e);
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
