package dev.ratelab.gui.log;

import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.Worker;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.SettingsPath;
import dev.ratelab.scenario.Presets;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import javafx.application.Platform;

/** The ways to bring a log into the window. Each one opens the preview first. */
public final class LogActions {
    private final Session session;
    private final Worker worker;

    public LogActions(Session session) {
        this.session = session;
        worker = session.worker(Message.of("gui.log.preview.readingTheLog"));
    }

    /** Previews files that are to take the place of the scenario's traffic. */
    public void open(List<Path> files) {
        session.runner.logs.refresh();
        preview(Source.ofLogs(files), LogActions::replace);
    }

    /** Previews files that are to join the scenario's traffic. */
    public void add(List<Path> files) {
        if (!files.isEmpty()) {
            session.runner.logs.refresh();
            preview(Source.ofLogs(files), (scenario, log) -> withSources(scenario, all -> all.add(log.settings())));
        }
    }

    /** Previews the log that the source with this index already replays. */
    public void edit(int index) {
        Source source = session.scenario().sources().get(index);
        preview(source, (scenario, log) -> withSources(scenario, all -> all.set(index, log.settings())));
    }

    static Scenario withSources(Scenario scenario, Consumer<List<Settings>> edit) {
        return scenario.change(Scenario.ROOT, root -> SettingsPath.withItems(root, Scenario.TRAFFIC, edit));
    }

    /** The same policies on a log. A name that came from a preset or from another log no longer fits, so it is replaced. */
    public static Scenario replace(Scenario scenario, Source log) {
        boolean borrowed = !scenario.settings().has(Scenario.NAME)
                || scenario.sources().stream().anyMatch(source -> source.name().equals(scenario.name()))
                || Presets.ids().stream().anyMatch(id -> Presets.load(id).name().equals(scenario.name()));
        Settings settings = scenario.onLog(log).settings();
        return new Scenario(
                borrowed ? settings.with(Scenario.NAME, log.name()).without(Scenario.DESCRIPTION) : settings);
    }

    private void preview(Source log, BiFunction<Scenario, Source, Scenario> placement) {
        LogDialog dialog = new LogDialog(session.appearance, new LogPreviewViewModel(session, worker, log, placement));
        // Painting the lanes behind the dialog would slow the reading. A window that has just opened starts to play by
        // itself, so playback is also paused whenever it starts while the dialog is open.
        session.playback.pause();
        Runnable pause = () -> {
            if (dialog.isShowing()) {
                session.playback.pause();
            }
        };
        session.playback.playingProperty().when(dialog.showingProperty()).subscribe(() -> Platform.runLater(pause));
        session.prompts.show(dialog);
    }
}
