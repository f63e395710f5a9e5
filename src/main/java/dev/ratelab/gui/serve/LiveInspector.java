package dev.ratelab.gui.serve;

import dev.ratelab.analysis.Checkpoints;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.Worker;
import dev.ratelab.gui.lanes.ExplanationPane;
import dev.ratelab.gui.lanes.Finder;
import dev.ratelab.gui.lanes.Selection;
import dev.ratelab.io.Disk;
import dev.ratelab.log.Logs;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.serve.Monitor;
import dev.ratelab.serve.Service;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;

/** Explains a live request by replaying the server's log up to it, so that serving pays nothing for explanations. */
final class LiveInspector {
    private final Session session;
    private final Worker worker;
    private final ReadOnlyObjectWrapper<Optional<Selection>> selection = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final Label caveat = Ui.paragraph("", "muted");
    private final ScrollPane root;

    LiveInspector(Session session) {
        this.session = session;
        worker = session.worker("Explaining");
        ExplanationPane pane =
                new ExplanationPane(session, caveat, other -> selection.set(Optional.of(other)), this::clear);
        root = Ui.styled(Ui.scrolling(Ui.styled(new VBox(pane), "right-column")), "right-pane");
        selection.subscribe(now -> {
            pane.show(now);
            Ui.reveal(root, now.isPresent());
        });
    }

    Node node() {
        return root;
    }

    ReadOnlyObjectProperty<Optional<Selection>> selectionProperty() {
        return selection.getReadOnlyProperty();
    }

    void clear() {
        worker.stop();
        selection.set(Optional.empty());
    }

    void explain(Service service, LiveLanes.Click click) {
        if (service.totals().requests() == 0) {
            return;
        }
        Scenario scenario = session.document().scenario();
        worker.submit(
                0,
                progress -> {
                    Traffic traffic = traffic(scenario, service.monitor(), progress);
                    List<Checkpoints> lanes = click.policies().stream()
                            .map(policy -> Checkpoints.none(RunSetup.of(traffic, policy, Optional.empty())))
                            .toList();
                    return Selection.find(lanes, click.lane(), Finder.nearest(click.nanos()), progress);
                },
                found -> {
                    Optional<Outcome> live = click.outcome()
                            .filter(drawn -> found.filter(at -> at.explanation().outcome() != drawn)
                                    .isPresent());
                    caveat.setText((service.shared() ? "Replayed from this server's requests alone" : "Replayed")
                            + " under the present settings."
                            + live.map(outcome -> " At the time, "
                                            + Words.quote(click.policies()
                                                    .get(click.lane())
                                                    .name()) + " " + outcome.word() + " it.")
                                    .orElse(""));
                    caveat.getStyleClass().setAll("label", live.isPresent() ? "note" : "muted");
                    selection.set(found);
                },
                session::complain);
    }

    /** The log may hold API keys, so it is on disk only while it is read, in a folder that is the user's alone. */
    private static Traffic traffic(Scenario scenario, Monitor monitor, Progress progress) {
        try {
            Path folder = Files.createTempDirectory("ratelab-live");
            Path log = folder.resolve("live.csv");
            try {
                monitor.save(log);
                return new Traffic(scenario.onLog(log).recipe(), new Logs().with(progress));
            } finally {
                Files.deleteIfExists(log);
                Files.delete(folder);
            }
        } catch (IOException e) {
            throw Disk.problem(Path.of(System.getProperty("java.io.tmpdir")), "cannot hold the log of the live run", e);
        }
    }
}
