package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.Results;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** The lines above the lanes: what the scenario shows, why it cannot run, and whatever else the user should know. */
final class Banner extends VBox {
    private static final int MOST_NOTES = 3;
    private static final int LONGEST_LINE = 420;

    private final Session session;
    private final Node lesson;
    private List<Line> lines = List.of();

    private record Line(String text, String style) {}

    Banner(Session session, Node lesson) {
        this.session = session;
        this.lesson = lesson;
        getStyleClass().add("banner");
        session.lab().runProperty().subscribe(unused -> refresh());
        session.lab().problemProperty().subscribe(unused -> refresh());
        session.clientProperty().subscribe(unused -> refresh());
        session.concealedProperty().subscribe(unused -> refresh());
        lesson.visibleProperty().subscribe(unused -> refresh());
        session.look().largeProperty().subscribe(unused -> refresh());
    }

    private void refresh() {
        List<Line> next = new ArrayList<>();
        Optional<Run> run = session.lab().run();
        session.lab()
                .problemProperty()
                .get()
                .ifPresent(problem -> next.add(new Line(
                        problem.describe() + (run.isPresent() ? ". The last good run is shown." : "."), "problem")));
        if (session.concealedProperty().get()) {
            next.add(new Line("The results are hidden until you have made your prediction.", "description"));
        }
        run.ifPresent(now -> {
            now.scenario()
                    .settings()
                    .find(Scenario.DESCRIPTION)
                    .filter(unused -> !lesson.isVisible()
                            && !session.look().largeProperty().get())
                    .ifPresent(text -> next.add(new Line(text, "description")));
            if (now.recordings().isEmpty()) {
                next.add(new Line("Every policy is hidden. Show one from its card's menu.", "note"));
            } else if (now.work() == 0) {
                next.add(new Line(
                        "There are no requests. Add traffic on the left, drop a log here, or send a request by hand.",
                        "note"));
            }
            Results results = now.results();
            List<String> notes = Stream.concat(
                            results.checks().stream()
                                    .filter(check -> !check.met())
                                    .map(check -> "Not met by " + check.describe()),
                            results.notes().stream())
                    .toList();
            notes.stream()
                    .limit(MOST_NOTES)
                    .forEach(note -> next.add(new Line(note.startsWith("the ") ? Ui.sentence(note) : note, "note")));
            if (notes.size() > MOST_NOTES) {
                next.add(new Line("The Compare view lists " + (notes.size() - MOST_NOTES) + " more.", "note"));
            }
        });
        session.clientProperty()
                .get()
                .ifPresent(client ->
                        next.add(new Line("The lanes and “Next rejection” follow " + client + ".", "client")));
        if (!next.equals(lines)) {
            lines = next;
            getChildren().setAll(next.stream().map(this::node).toList());
        }
        Ui.reveal(this, !next.isEmpty());
    }

    private Node node(Line line) {
        Label label = Ui.paragraph(Words.shortened(line.text(), LONGEST_LINE), line.style());
        return switch (line.style()) {
            case "client" ->
                Ui.row(
                        label,
                        Ui.rigid(Ui.button(
                                "Stop following", () -> session.clientProperty().set(Optional.empty()), "link")));
            case "problem" -> Ui.row(Ui.growing(label), Ui.rigid(Ui.button("Run again", session.lab()::rerun, "link")));
            default -> label;
        };
    }
}
