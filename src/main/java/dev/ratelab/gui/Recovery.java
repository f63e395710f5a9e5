package dev.ratelab.gui;

import dev.ratelab.io.Disk;
import dev.ratelab.model.Words;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.beans.binding.BooleanBinding;

/** Keeps a copy of unsaved work on disk, so that it comes back after a crash. Each running window has its own file. */
public final class Recovery {
    private static final String ENDING = ".json";

    /** Beside a copy, names the file that the work belongs in. */
    private static final String ORIGIN_ENDING = ".origin";

    /** The system works out when a process started from its own start, which it knows only roughly. */
    private static final long START_SLACK_MILLIS = 5000;

    private final Session session;
    private final Path folder;
    private final Path own;
    private final Worker writer;
    private final BooleanBinding unsaved;
    private boolean closed;

    /** The file is named after the process, so that another window can tell whether its owner still runs. */
    public Recovery(Session session, Path folder, long processId) {
        this.session = session;
        this.folder = folder;
        own = folder.resolve(processId + ENDING);
        writer = session.worker("Keeping a copy");
        unsaved = session.document().unsaved();
        PauseTransition lull = new PauseTransition(javafx.util.Duration.millis(500));
        lull.setOnFinished(event -> keep());
        session.document().scenarioProperty().subscribe(() -> lull.playFromStart());
        unsaved.addListener((unused, before, now) -> lull.playFromStart());
    }

    private void keep() {
        Optional<Scenario> work = Optional.of(session.document().scenario()).filter(unused -> unsaved.get());
        Optional<Path> origin = session.document().fileProperty().get();
        writer.submit(
                0,
                progress -> write(work, origin),
                done -> {},
                problem -> session.tell("Unsaved work will not survive a crash: " + problem.describe()));
    }

    private synchronized boolean write(Optional<Scenario> work, Optional<Path> origin) {
        try {
            if (work.isEmpty() || closed) {
                Files.deleteIfExists(originNote(own));
                return Files.deleteIfExists(own);
            }
            Files.createDirectories(folder);
            // No note stands while the copy changes, so that a crash cannot pair one file's name with another's work.
            Files.deleteIfExists(originNote(own));
            Disk.save(own, ScenarioFile.write(work.get()));
            origin.ifPresent(
                    file -> Disk.save(originNote(own), file.toAbsolutePath().toString()));
            return true;
        } catch (IOException e) {
            throw Disk.problem(own, "cannot be saved", e);
        }
    }

    private static Path originNote(Path copy) {
        return copy.resolveSibling(copy.getFileName() + ORIGIN_ENDING);
    }

    private static Optional<Path> originOf(Path copy) {
        try {
            return Optional.of(Path.of(Files.readString(originNote(copy))).toRealPath());
        } catch (IOException | InvalidPathException e) {
            return Optional.empty();
        }
    }

    /** What windows that are no longer running left behind, newest first. */
    private Stream<Path> left() {
        return Arrays.stream(Objects.requireNonNullElse(folder.toFile().listFiles(this::abandoned), new File[0]))
                .sorted(Comparator.comparingLong(File::lastModified).reversed())
                .map(File::toPath);
    }

    /** Brings back the latest work that was left behind, as an unsaved edit. */
    public void restore() {
        left().findFirst().ifPresent(copy -> session.attempt(() -> restore(copy)));
    }

    /** For a window that was started on something: brings back the work on the open file, or says that other work waits. */
    public void restoreForOpenFile() {
        Optional<Path> open = session.document().fileProperty().get();
        Optional<Path> found = left().filter(copy -> open.isPresent()
                        && originOf(copy)
                                .filter(origin -> Disk.isSameFile(origin, open.get()))
                                .isPresent())
                .findFirst();
        if (found.isPresent()) {
            session.attempt(() -> restore(found.get()));
        } else if (left().findAny().isPresent()) {
            session.tell("Other unsaved work survived a crash; start RateLab without a file to get it back");
        }
    }

    private void restore(Path copy) {
        // Set aside first, so that a copy that cannot be read is kept, but not met again at every start.
        Path aside = move(copy, copy.resolveSibling("unread-" + copy.getFileName()));
        Scenario work = ScenarioFile.read(aside);
        // A file that has been changed since is not the one that this work was to replace.
        Optional<Path> origin = originOf(copy)
                .filter(file -> file.toFile().lastModified() <= aside.toFile().lastModified());
        originNote(copy).toFile().delete();
        move(aside, own);
        Document document = session.document();
        session.attempt(() -> document.open(origin.map(ScenarioFile::read).orElse(document.scenario()), origin));
        document.restart(unused -> work);
        keep();
        session.tell("Recovered the unsaved work on " + Words.quote(work.name()));
    }

    private static Path move(Path from, Path to) {
        try {
            return Files.move(from, to, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw Disk.problem(from, "cannot be recovered", e);
        }
    }

    /** A file with this window's own number is an earlier process's: in a container, every run has the same. */
    private boolean abandoned(File file) {
        String name = file.getName();
        return name.matches("\\d{1,18}\\" + ENDING)
                && (file.toPath().equals(own)
                        || ProcessHandle.of(Long.parseLong(name.replace(ENDING, "")))
                                .filter(process -> mayHaveWritten(process, file))
                                .isEmpty());
    }

    /** After a restart of the machine, some other program may have the number. */
    private static boolean mayHaveWritten(ProcessHandle process, File file) {
        return process.info()
                .startInstant()
                .map(start -> start.toEpochMilli() <= file.lastModified() + START_SLACK_MILLIS)
                .orElse(true);
    }

    /** The window has closed, and the user has saved or given up their changes. */
    public synchronized void close() {
        closed = true;
        session.attempt(() -> write(Optional.empty(), Optional.empty()));
    }
}
