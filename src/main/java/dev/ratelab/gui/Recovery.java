package dev.ratelab.gui;

import dev.ratelab.format.Disk;
import dev.ratelab.format.ScenarioFile;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import javafx.animation.PauseTransition;
import javafx.beans.binding.BooleanBinding;

/** Keeps a copy of unsaved work on disk, so that it comes back after a crash. Each running window has its own file. */
public final class Recovery {
    private static final String ENDING = ".json";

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
        writer.submit(
                0,
                progress -> write(work),
                done -> {},
                problem -> session.tell("Unsaved work will not survive a crash: " + problem.describe()));
    }

    private synchronized boolean write(Optional<Scenario> work) {
        try {
            if (work.isEmpty() || closed) {
                return Files.deleteIfExists(own);
            }
            Files.createDirectories(folder);
            Disk.save(own, ScenarioFile.write(work.get()));
            return true;
        } catch (IOException e) {
            throw Disk.problem(own, "cannot be saved", e);
        }
    }

    /** Brings back, as an unsaved edit, what a window that is no longer running left behind. */
    public void restore() {
        File[] left = Objects.requireNonNullElse(folder.toFile().listFiles(this::abandoned), new File[0]);
        Arrays.stream(left)
                .max(Comparator.comparingLong(File::lastModified))
                .ifPresent(file -> session.attempt(() -> restore(file.toPath())));
    }

    private void restore(Path file) {
        // Set aside first, so that a copy that cannot be read is kept, but not met again at every start.
        Path aside = move(file, file.resolveSibling("unread-" + file.getFileName()));
        Scenario work = ScenarioFile.read(aside);
        move(aside, own);
        session.document().restart(unused -> work);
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
                                .isEmpty());
    }

    /** The window has closed, and the user has saved or given up their changes. */
    public synchronized void close() {
        closed = true;
        session.attempt(() -> write(Optional.empty()));
    }
}
