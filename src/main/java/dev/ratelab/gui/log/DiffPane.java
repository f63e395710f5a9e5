package dev.ratelab.gui.log;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import dev.ratelab.analysis.PolicyDiff;
import dev.ratelab.analysis.Recording;
import dev.ratelab.format.DiffText;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Setup;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Who is newly refused or admitted when one policy replaces another, and the requests of the chosen client. */
public final class DiffPane extends VBox {
    private static final int MOST_REQUESTS = 1000;

    private final Session session;
    private final Worker differ;
    private final Worker lister;
    private final ComboBox<String> from = Ui.named(new ComboBox<>(), "The present policy");
    private final ComboBox<String> to = Ui.named(new ComboBox<>(), "The proposed policy");
    private final VBox verdict = new VBox();
    private final Label listed = Ui.label("", "muted");
    private final TableView<PolicyDiff.Row> clients = table("Clients whose requests change");
    private final TableView<PolicyDiff.Change> requests = table("The chosen client's changed requests");
    private final HBox tables;
    private Optional<Run> run = Optional.empty();
    private Optional<PolicyDiff> diff = Optional.empty();
    private boolean filling;

    public DiffPane(Session session) {
        this.session = session;
        differ = session.worker("Finding what changes");
        lister = session.worker("Listing requests");
        addColumns();
        from.valueProperty().addListener((unused, before, now) -> compare());
        to.valueProperty().addListener((unused, before, now) -> compare());
        clients.getSelectionModel().selectedItemProperty().addListener((unused, before, now) -> listRequests());
        Button show = Ui.rigid(Ui.button("Show in the lanes", this::showInLanes, "link"));
        show.disableProperty()
                .bind(requests.getSelectionModel().selectedItemProperty().isNull());
        clients.setPrefWidth(520);
        requests.setPrefWidth(380);
        tables = Ui.styled(new HBox(Ui.growing(clients), Ui.growing(requests)), "diff-tables");
        HBox foot = Ui.row(Ui.spacer(), listed, show);
        tables.visibleProperty().subscribe(shown -> Ui.reveal(foot, shown));
        Ui.reveal(tables, false);
        getChildren()
                .addAll(
                        Ui.row(
                                Ui.rigid(Ui.label("What changes from", "card-title")),
                                from,
                                Ui.rigid(Ui.label("to", "card-title")),
                                to,
                                Ui.spacer(),
                                Ui.rigid(Ui.button("Save the requests as CSV…", this::save, "link"))),
                        verdict,
                        tables,
                        foot);
        getStylesheets().add(LogActions.stylesheet());
        getStyleClass().addAll("panel", "diff");
    }

    private static <T> TableView<T> table(String name) {
        TableView<T> table = Ui.styled(new TableView<>(), Styles.DENSE, Tweaks.EDGE_TO_EDGE);
        table.setAccessibleText(name);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        table.setPlaceholder(new Label());
        return table;
    }

    private void addColumns() {
        column(clients, "client", 150, PolicyDiff.Row::name, Words::printable);
        count("requests", PolicyDiff.Row::requests);
        count("refused before", PolicyDiff.Row::refusedBefore);
        count("newly refused", PolicyDiff.Row::newlyRefused);
        count("newly admitted", PolicyDiff.Row::newlyAdmitted);
        column(
                requests,
                "at",
                125,
                PolicyDiff.Change::timeNanos,
                nanos -> Durations.clock(nanos, Durations.MILLISECOND));
        column(
                requests,
                "request",
                150,
                change -> change.call().method() + " " + change.call().path(),
                Words::printable);
        column(requests, "is", 120, DiffText::word, word -> word);
    }

    private void count(String title, Function<PolicyDiff.Row, Long> value) {
        Ui.styled(column(clients, title, 110, value, Numbers::grouped), Tweaks.ALIGN_RIGHT);
    }

    /** A column that sorts by its values and shows their text. */
    private static <R, V> TableColumn<R, V> column(
            TableView<R> table, String title, double width, Function<R, V> value, Function<V, String> text) {
        TableColumn<R, V> column = new TableColumn<>(title);
        column.setPrefWidth(width);
        column.setReorderable(false);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(value.apply(cell.getValue())));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(V item, boolean empty) {
                super.updateItem(item, empty);
                setText(empty || item == null ? "" : text.apply(item));
            }
        });
        table.getColumns().add(column);
        return column;
    }

    /** Follows this run, or rests if there is none. */
    public void show(Optional<Run> next) {
        run = next.filter(each -> each.policies().size() > 1);
        Ui.reveal(this, run.isPresent());
        run.map(each -> each.scenario().policies().stream().map(Policy::name).toList())
                .filter(names -> !names.equals(from.getItems()))
                .ifPresent(names -> {
                    filling = true;
                    String before = names.stream()
                            .filter(name -> name.equals(from.getValue()))
                            .findFirst()
                            .orElse(names.get(0));
                    List<String> others =
                            names.stream().filter(name -> !name.equals(before)).toList();
                    String after = others.stream()
                            .filter(name -> name.equals(to.getValue()))
                            .findFirst()
                            .orElse(others.get(0));
                    from.getItems().setAll(names);
                    to.getItems().setAll(names);
                    from.setValue(before);
                    to.setValue(after);
                    filling = false;
                });
        compare();
    }

    private void compare() {
        if (run.isEmpty() || filling) {
            differ.stop();
            return;
        }
        List<Recording> policies = run.get().policies();
        Setup before = policies.get(from.getItems().indexOf(from.getValue())).setup();
        Policy after =
                policies.get(to.getItems().indexOf(to.getValue())).setup().policy();
        differ.submit(
                3 * before.traffic().expected(),
                progress -> PolicyDiff.of(before, after, progress),
                this::present,
                session::complain);
    }

    private void present(PolicyDiff found) {
        Optional<String> chosen = chosenClient();
        diff = Optional.of(found);
        verdict.getChildren()
                .setAll(DiffText.verdict(found).stream().map(Ui::paragraph).toList());
        DiffText.notes(found).forEach(note -> verdict.getChildren().add(Ui.paragraph(Ui.sentence(note), "muted")));
        clients.getItems().setAll(found.clients());
        clients.sort();
        Ui.reveal(tables, !found.clients().isEmpty());
        clients.getSelectionModel()
                .select(IntStream.range(0, clients.getItems().size())
                        .filter(row -> chosen.equals(
                                Optional.of(clients.getItems().get(row).name())))
                        .findFirst()
                        .orElse(0));
        listRequests();
    }

    private Optional<String> chosenClient() {
        return Optional.ofNullable(clients.getSelectionModel().getSelectedItem())
                .map(PolicyDiff.Row::name);
    }

    private void listRequests() {
        PolicyDiff.Row row = clients.getSelectionModel().getSelectedItem();
        if (row == null || diff.isEmpty()) {
            lister.stop();
            requests.getItems().clear();
            return;
        }
        PolicyDiff found = diff.get();
        long changed = row.newlyRefused() + row.newlyAdmitted();
        lister.submit(
                found.traffic().expected(),
                progress -> found.firstChanges(found.traffic().findClient(row.name()), MOST_REQUESTS, progress),
                changes -> {
                    requests.getItems().setAll(changes);
                    requests.getSelectionModel().selectFirst();
                    listed.setText(
                            (changes.size() < changed ? "The first " + Numbers.grouped(changes.size()) + " of " : "")
                                    + Words.count(changed, "request") + " of " + Words.printable(row.name()));
                },
                session::complain);
    }

    private void showInLanes() {
        PolicyDiff.Change change = requests.getSelectionModel().getSelectedItem();
        session.clientProperty().set(Optional.of(change.client()));
        session.viewProperty().set(View.SIMULATE);
        session.playback().pause();
        session.playback().seek(change.timeNanos());
    }

    private void save() {
        diff.ifPresent(found -> session.saveAs(
                "Save the requests that change",
                "-changes.csv",
                List.of("csv"),
                found.traffic().expected(),
                (file, progress) -> DiffText.saveChanges(file, found, progress)));
    }
}
