package dev.ratelab.io;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A hidden file that takes another's place once it is complete. It is locked while it is written. The system releases the
 * lock when a process dies, so a later save can delete any such file that is not locked.
 */
final class PendingFile implements Closeable {
    private static final String PREFIX = ".ratelab-";
    private static final String ENDING = ".tmp";
    private static final String OWN_PREFIX =
            PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";
    private static final AtomicLong MADE = new AtomicLong();

    /** An empty draft that is younger than this may be one that is about to be locked. */
    private static final long LOCKED_WITHIN_MILLIS = 2000;

    private final Path target;
    private final Path path;
    private final FileChannel channel;

    PendingFile(Path target) throws IOException {
        this.target = target;
        path = target.resolveSibling(OWN_PREFIX + MADE.incrementAndGet() + ENDING);
        deleteAbandonedIn(target.resolveSibling("."));
        // Ctrl-C skips every finally block.
        path.toFile().deleteOnExit();
        channel = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        tryLock(channel);
    }

    OutputStream open() throws IOException {
        if (Files.exists(target)
                && target.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(target);
            // A disk that has no permissions, such as a memory stick, refuses any change.
            if (!permissions.equals(Files.getPosixFilePermissions(path))) {
                Files.setPosixFilePermissions(path, permissions);
            }
        }
        return Channels.newOutputStream(channel);
    }

    void publish() throws IOException {
        channel.force(false);
        Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            Files.deleteIfExists(path);
        }
    }

    /** Also false on a disk without locks, so that abandoned drafts there are never deleted. */
    private static boolean tryLock(FileChannel channel) {
        try {
            return channel.tryLock() != null;
        } catch (IOException e) {
            return false;
        }
    }

    private static void deleteAbandonedIn(Path folder) {
        try (DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, PREFIX + "*" + ENDING)) {
            drafts.forEach(PendingFile::deleteIfAbandoned);
        } catch (IOException | DirectoryIteratorException e) {
            // A folder that cannot be listed may still take a file.
        }
    }

    private static void deleteIfAbandoned(Path draft) {
        // Merely opening and closing one of this process's own drafts would release its lock.
        if (draft.toFile().getName().startsWith(OWN_PREFIX) || !Files.isRegularFile(draft, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try (FileChannel other = FileChannel.open(draft, StandardOpenOption.WRITE)) {
            long ageMillis = System.currentTimeMillis() - draft.toFile().lastModified();
            if ((other.size() > 0 || ageMillis > LOCKED_WITHIN_MILLIS) && tryLock(other)) {
                Files.delete(draft);
            }
        } catch (IOException e) {
            // It is another user's, or has just been published.
        }
    }
}
