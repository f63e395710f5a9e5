package dev.ratelab.gui;

import dev.ratelab.gui.log.LogActions;
import dev.ratelab.io.Disk;
import dev.ratelab.model.InputException;
import dev.ratelab.product.Imports;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.animation.PauseTransition;
import javafx.application.Platform;
import javafx.scene.image.Image;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.stage.StageStyle;
import javafx.stage.WindowEvent;

/** Starts JavaFX and opens the window. */
public final class App {
    public static final String FIRST_PRESET = "boundary-burst";

    /** The launcher opens one window out of sight, to learn which classes to archive. */
    private static final String UNSEEN = "ratelab.unseen";

    private static final double WIDTH = 1600;
    private static final double HEIGHT = 960;
    private static final double LEAST_WIDTH = 1100;
    private static final double LEAST_HEIGHT = 620;
    private static final String WITHOUT_WINDOW = "; \"ratelab run\" needs neither a display nor GTK";

    // Held, because a logger that is collected forgets its level.
    private static final List<Logger> QUIET = List.of(Logger.getLogger("javafx"), Logger.getLogger("java.util.prefs"));

    private App() {}

    /** Opens the window and returns when it closes. With a screenshot to take, it does that and closes by itself. */
    public static void open(Optional<Path> file, Optional<Path> screenshot, boolean dark) {
        Optional<Path> onDisk =
                file.filter(path -> Files.exists(path) || !Presets.ids().contains(path.toString()));
        if (onDisk.isPresent()) {
            checkReadable(onDisk.get());
        }
        String preset =
                file.filter(unused -> onDisk.isEmpty()).map(Path::toString).orElse(FIRST_PRESET);
        CompletableFuture<Scenario> first = CompletableFuture.supplyAsync(() -> Presets.load(preset));
        CompletableFuture<Void> closed = new CompletableFuture<>();
        Optional<Opening> opening = file.isEmpty() ? Optional.of(new Opening(first)) : Optional.empty();
        startToolkit(guarded(closed, () -> {
            Stage stage = new Stage();
            stage.setOnHidden(event -> closed.complete(null));
            Prefs prefs = screenshot.isPresent() ? Prefs.inMemory() : Prefs.ofUser();
            Look look = new Look(prefs);
            if (dark) {
                look.darkProperty().set(true);
            }
            Runnable furnish = guarded(
                    closed,
                    () -> furnish(
                            stage,
                            new Session(first.join(), threads(), prefs, new SystemPrompts(stage, prefs)),
                            onDisk,
                            file.isPresent(),
                            screenshot,
                            closed));
            opening.ifPresentOrElse(
                    figure -> {
                        figure.fill(stage, look, furnish);
                        show(stage);
                    },
                    furnish);
        }));
        try {
            closed.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof InputException bad ? bad : e;
        } finally {
            Platform.exit();
        }
    }

    /** A bad file named on the command line is answered there. */
    private static void checkReadable(Path file) {
        if (ScenarioFile.looksLikeOne(file)) {
            if (LessonFile.looksLikeOne(file)) {
                LessonFile.read(file);
            } else {
                ScenarioFile.read(file);
            }
        } else if (!Files.exists(file)) {
            throw Disk.problem(file, "cannot be read", new NoSuchFileException(file.toString()));
        }
    }

    private static void startToolkit(Runnable then) {
        // JavaFX warns about being on the class path, which is where the launcher means it to be.
        QUIET.forEach(logger -> logger.setLevel(Level.SEVERE));
        // Coloured fringes suit neither screenshots nor projectors.
        System.setProperty("prism.lcdtext", "false");
        // Ctrl-C stops JavaFX's renderer before its frames, and each of those then prints a stack trace.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> System.setErr(
                        new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))));
        try {
            Platform.startup(then);
        } catch (RuntimeException | UnsatisfiedLinkError e) {
            String cause = String.valueOf(e.getMessage());
            if (cause.contains("DISPLAY")) {
                throw new InputException("there is no display to open the window on (DISPLAY is "
                        + Objects.requireNonNullElse(System.getenv("DISPLAY"), "not set") + ")" + WITHOUT_WINDOW);
            }
            boolean gtk = cause.toLowerCase(Locale.ROOT).contains("gtk")
                    || cause.contains("libX")
                    || cause.contains("libglass");
            throw new InputException((gtk
                            ? "the window needs GTK 3 and libXtst (on Debian and Ubuntu: apt install libgtk-3-0 libxtst6)"
                            : "the window cannot start: " + cause)
                    + WITHOUT_WINDOW);
        }
    }

    /** Background threads that do not keep the program alive, and the application thread. */
    public static Worker.Threads threads() {
        return new Worker.Threads(
                Executors.newCachedThreadPool(work -> {
                    Thread thread = new Thread(work, "ratelab-worker");
                    thread.setDaemon(true);
                    return thread;
                }),
                Platform::runLater);
    }

    /** Some Linux window managers race JavaFX and shrink a new window to its minimum, so that starts out as the full size. */
    public static void showAt(Stage stage, double width, double height) {
        stage.setWidth(width);
        stage.setHeight(height);
        stage.setMinWidth(width);
        stage.setMinHeight(height);
        stage.show();
        PauseTransition settle = new PauseTransition(javafx.util.Duration.seconds(2));
        settle.setOnFinished(event -> {
            stage.setMinWidth(Math.min(LEAST_WIDTH, width));
            stage.setMinHeight(Math.min(LEAST_HEIGHT, height));
        });
        settle.play();
    }

    private static void show(Stage stage) {
        javafx.geometry.Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        if (Boolean.getBoolean(UNSEEN)) {
            stage.initStyle(StageStyle.UNDECORATED);
            stage.setOpacity(0);
            stage.setX(-2 * WIDTH);
            showAt(stage, WIDTH, HEIGHT);
            return;
        }
        stage.setX(screen.getMinX() + Math.max(0, screen.getWidth() - WIDTH) / 2);
        stage.setY(screen.getMinY() + Math.max(0, screen.getHeight() - HEIGHT) / 2);
        showAt(stage, Math.min(WIDTH, screen.getWidth()), Math.min(HEIGHT, screen.getHeight()));
    }

    private static Runnable guarded(CompletableFuture<Void> closed, Runnable work) {
        return () -> {
            try {
                work.run();
            } catch (RuntimeException | Error e) {
                closed.completeExceptionally(e);
            }
        };
    }

    private static void furnish(
            Stage stage,
            Session session,
            Optional<Path> file,
            boolean named,
            Optional<Path> screenshot,
            CompletableFuture<Void> closed) {
        Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> {
            Logger.getLogger("dev.ratelab").log(Level.SEVERE, "unexpected fault", fault);
            session.complain(new InputException("RateLab hit a fault of its own; your scenario is intact: " + fault));
        });
        MainView main = new MainView(session, stage);

        Optional<Recovery> recovery = screenshot.isPresent()
                ? Optional.empty()
                : Optional.of(new Recovery(
                        session,
                        Path.of(System.getProperty("user.home"), ".ratelab", "unsaved"),
                        ProcessHandle.current().pid()));
        stage.getIcons()
                .add(new Image(Objects.requireNonNull(App.class.getResource("icon.png"))
                        .toExternalForm()));
        recovery.ifPresent(kept -> stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> kept.close()));
        if (!stage.isShowing()) {
            show(stage);
        }
        main.simulate().node().requestFocus();
        // Nobody is there to answer a log's preview while a screenshot is taken.
        file.filter(path -> screenshot.isPresent() && !ScenarioFile.looksLikeOne(path))
                .ifPresentOrElse(
                        log -> session.document().restart(now -> LogActions.replace(now, Source.ofLog(log))),
                        () -> file.ifPresent(path -> open(main.files(), path)));
        recovery.ifPresent(named ? Recovery::restoreForOpenFile : Recovery::restore);
        screenshot.ifPresent(out -> Screenshot.atEnd(session, stage, out, closed));
    }

    /** A log or a config opens a dialog, which would freeze the window's size before that has room for the frame. */
    private static void open(FileActions files, Path file) {
        PauseTransition framed = new PauseTransition(javafx.util.Duration.millis(300));
        framed.setOnFinished(event -> Platform.runLater(() -> files.open(List.of(file))));
        if (ScenarioFile.looksLikeOne(file) && !Imports.looksLikeOne(file)) {
            files.open(List.of(file));
        } else {
            framed.play();
        }
    }
}
