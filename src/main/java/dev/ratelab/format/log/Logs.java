package dev.ratelab.format.log;

import dev.ratelab.format.Disk;
import dev.ratelab.traffic.Log;
import dev.ratelab.traffic.Source;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.Map;

/** Reads the logs that sources name, and remembers the recent ones so that an edit does not parse them again. */
public final class Logs implements Log.Reader {
    private record Version(Path file, FileTime modified, long bytes) {}

    private final Map<Version, SoftReference<Log>> parsed = new HashMap<>();

    @Override
    public synchronized Log read(Source source) {
        Path file = Path.of(source.settings().get(Source.LOG));
        try {
            Version version = new Version(file, Files.getLastModifiedTime(file), Files.size(file));
            Log log = parsed.containsKey(version) ? parsed.get(version).get() : null;
            if (log == null) {
                log = NativeLog.read(file);
                parsed.put(version, new SoftReference<>(log));
            }
            return log;
        } catch (IOException e) {
            throw Disk.problem(file, "cannot be read", e);
        }
    }
}
