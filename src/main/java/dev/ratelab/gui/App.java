package dev.ratelab.gui;

import dev.ratelab.chart.Pen;
import dev.ratelab.gui.appearance.UserPreferences;
import dev.ratelab.gui.files.CrashRecovery;
import dev.ratelab.gui.files.FileActions;
import dev.ratelab.gui.files.SystemPrompts;
import dev.ratelab.gui.log.LogActions;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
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
import java.util.concurrent.Future;
import java.util.logging.Level;
import java.util.logging.Logger;
import javafx.animation.PauseTransition;
import javafx.application.Platform;
import javafx.scene.image.Image;
import javafx.stage.Screen;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;

/** Starts JavaFX and opens the window. */
public final class App {
    public static final String FIRST_PRESET = "boundary-burst";

    private static final double WIDTH = 1600;
    private static final double HEIGHT = 960;
    private static final double LEAST_WIDTH = 1100;
    private static final double LEAST_HEIGHT = 620;

    // Kept in a field, because a logger that is garbage-collected loses its level.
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
                file.filter(path -> onDisk.isEmpty()).map(Path::toString).orElse(FIRST_PRESET);
        CompletableFuture<Scenario> first = CompletableFuture.supplyAsync(() -> Presets.load(preset));
        // The charts' fonts load on another core while JavaFX starts.
        Future<?> unused = first.thenRunAsync(App::loadChartFonts);
        CompletableFuture<Void> closed = new CompletableFuture<>();
        startToolkit(() -> {
            try {
                Stage stage = new Stage();
                stage.setOnHidden(event -> closed.complete(null));
                UserPreferences prefs = screenshot.isPresent() ? UserPreferences.inMemory() : UserPreferences.ofUser();
                Session session = new Session(first.join(), threads(), prefs, new SystemPrompts(stage, prefs));
                if (dark) {
                    session.appearance.dark.set(true);
                }
                FileActions files = showWindow(stage, session).files();
                if (screenshot.isPresent()) {
                    onDisk.ifPresent(path -> openWithoutPreview(session, files, path));
                    Screenshot.atEnd(session, stage, screenshot.get(), closed);
                } else {
                    onDisk.ifPresent(path -> open(files, path));
                    recover(stage, session, file.isPresent());
                }
            } catch (RuntimeException | Error e) {
                closed.completeExceptionally(e);
            }
        });

        try {
            closed.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof InputException bad ? bad : e;
        } finally {
            Platform.exit();
        }
    }

    private static void loadChartFonts() {
        new Pen.Type(10, false, java.awt.Color.BLACK).width("0");
    }

    /** A problem with a file that is named on the command line is reported in the terminal, before any window opens. */
    private static void checkReadable(Path file) {
        if (ScenarioFile.looksLikeScenario(file)) {
            if (LessonFile.looksLikeLesson(file)) {
                LessonFile.read(file);
            } else {
                ScenarioFile.read(file);
            }
        } else if (!Files.exists(file)) {
            throw Disk.cannotRead(file, new NoSuchFileException(file.toString()));
        }
    }

    private static void startToolkit(Runnable then) {
        // JavaFX warns when it is on the class path, but the launcher puts it there on purpose.
        QUIET.forEach(logger -> logger.setLevel(Level.SEVERE));
        // LCD smoothing gives text coloured edges, which look bad in screenshots and on projectors.
        System.setProperty("prism.lcdtext", "false");
        // After Ctrl-C, JavaFX stops its renderer first, and every frame that is still waiting prints a stack trace.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> System.setErr(
                        new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8))));
        try {
            Platform.startup(then);
        } catch (RuntimeException | UnsatisfiedLinkError e) {
            String cause = String.valueOf(e.getMessage());
            if (cause.contains("DISPLAY")) {
                String display = System.getenv("DISPLAY");
                throw display == null
                        ? InputException.of("gui.window.displayNotSet")
                        : InputException.of("gui.window.noDisplay", display);
            }
            boolean gtk = cause.toLowerCase(Locale.ROOT).contains("gtk")
                    || cause.contains("libX")
                    || cause.contains("libglass");
            throw gtk ? InputException.of("gui.window.needsGtk") : InputException.of("gui.window.cannotStart", cause);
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

    /** Some Linux window managers shrink a new window to its minimum size, so at first the minimum is the full size. */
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

    private static MainView showWindow(Stage stage, Session session) {
        Thread.currentThread().setUncaughtExceptionHandler((thread, fault) -> {
            Logger.getLogger("dev.ratelab").log(Level.SEVERE, "unexpected fault", fault);
            session.complain(InputException.of("gui.window.fault", fault.toString()));
        });
        MainView main = new MainView(session, stage);
        stage.getIcons()
                .add(new Image(Objects.requireNonNull(App.class.getResource("icon.png"))
                        .toExternalForm()));
        javafx.geometry.Rectangle2D screen = Screen.getPrimary().getVisualBounds();
        stage.setX(screen.getMinX() + Math.max(0, screen.getWidth() - WIDTH) / 2);
        stage.setY(screen.getMinY() + Math.max(0, screen.getHeight() - HEIGHT) / 2);
        showAt(stage, Math.min(WIDTH, screen.getWidth()), Math.min(HEIGHT, screen.getHeight()));
        main.simulate().node().requestFocus();
        return main;
    }

    /** Brings back work that a crash left unsaved, and keeps a copy of this window's work from now on. */
    private static void recover(Stage stage, Session session, boolean startedOnFile) {
        Path folder = Path.of(System.getProperty("user.home"), ".ratelab", "unsaved");
        CrashRecovery recovery =
                new CrashRecovery(session, folder, ProcessHandle.current().pid());
        stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> recovery.close());
        if (startedOnFile) {
            recovery.restoreForOpenFile();
        } else {
            recovery.restore();
        }
    }

    /** While a screenshot is taken, nobody is there to confirm a log's preview. */
    private static void openWithoutPreview(Session session, FileActions files, Path file) {
        if (ScenarioFile.looksLikeScenario(file)) {
            open(files, file);
        } else {
            session.document.restart(now -> LogActions.replace(now, Source.ofLog(file)));
        }
    }

    /** A log or a config opens a dialog. That waits a moment, because it would stop the new window from taking its size. */
    private static void open(FileActions files, Path file) {
        PauseTransition framed = new PauseTransition(javafx.util.Duration.millis(300));
        framed.setOnFinished(event -> Platform.runLater(() -> files.open(List.of(file))));
        if (ScenarioFile.looksLikeScenario(file) && !Imports.looksLikeConfig(file)) {
            files.open(List.of(file));
        } else {
            framed.play();
        }
    }
}
