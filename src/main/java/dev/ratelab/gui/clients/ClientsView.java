package dev.ratelab.gui.clients;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import dev.ratelab.analysis.ClientTable;
import dev.ratelab.analysis.Recording;
import dev.ratelab.analysis.Summary;
import dev.ratelab.gui.Grids;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Staleness;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Words;
import dev.ratelab.report.ClientsText;
import dev.ratelab.report.Unit;
import dev.ratelab.report.html.Tidy;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/** How one policy treated each client. Sorting and searching happen off the application thread, on an array of ids. */
public final class ClientsView implements View {
    private static final Kind.Choice<ClientTable.By> BY = new Kind.Choice<>(ClientTable.By.class);
    private static final int MOST_TOTALS = 11;

    private final Session session;
    private final Worker counter;
    private final Worker sorter;
    private final ComboBox<String> policy = Ui.named(new ComboBox<>(), "Policy");
    private final ComboBox<String> by =
            Ui.named(new ComboBox<>(FXCollections.observableList(BY.names())), "What a row stands for");
    private final TextField search = Ui.styled(new TextField(), "search");
    private final Label count = Ui.label("", "muted");
    private final TableView<Integer> table = Ui.growing(Grids.table("Clients"));
    private final FlowPane totals = Ui.styled(new FlowPane(), "flow");
    private final Staleness staleness = new Staleness(table, totals);
    private final VBox root;

    /** The figures that the rows on screen belong to, and the newest, which may still be being sorted. */
    private @Nullable ClientTable shown;

    private @Nullable ClientTable newest;
    private boolean inFront;
    private boolean filling;

    public ClientsView(Session session) {
        this.session = session;
        counter = session.worker("Counting by client");
        sorter = session.worker("Sorting");
        search.setPromptText("Search clients and tiers");
        search.setAccessibleText("Search");
        search.textProperty().addListener((unused, before, now) -> sort());
        by.getSelectionModel().selectFirst();
        by.valueProperty().addListener((unused, before, now) -> recount());
        policy.setMaxWidth(340);
        policy.valueProperty().addListener((unused, before, now) -> recount());
        session.lab().runProperty().addListener((unused, before, now) -> refresh());
        Button show = Ui.rigid(Ui.button("Show in the lanes", this::showInLanes));
        Button why = Ui.rigid(Ui.button("Why refused?", this::open, Styles.ACCENT));
        table.getSelectionModel().selectedItemProperty().subscribe(row -> why.setDisable(!refused(row)));
        search.setOnAction(event -> {
            table.getSelectionModel().selectFirst();
            table.requestFocus();
        });
        show.disableProperty()
                .bind(table.getSelectionModel().selectedItemProperty().isNull());
        addColumns();
        root = Ui.styled(
                new VBox(
                        totals,
                        Ui.growing(Ui.card(
                                Ui.row(policy, Ui.rigid(Ui.label("by")), Ui.rigid(by), search),
                                table,
                                Ui.row(count, Ui.spacer(), show, why)))),
                "page");
        root.setOnKeyTyped(this::typeToSearch);
    }

    private void addColumns() {
        for (ClientTable.Column field : ClientTable.Column.values()) {
            TableColumn<Integer, String> column = Grids.column(
                    table,
                    "",
                    width(field),
                    row -> shown == null ? "" : ClientsText.cell(shown, row, field),
                    text -> text);
            column.setUserData(field);
            if (field.compareTo(ClientTable.Column.REQUESTS) >= 0) {
                column.getStyleClass().add(Tweaks.ALIGN_RIGHT);
                column.setSortType(TableColumn.SortType.DESCENDING);
            }
        }

        table.setPlaceholder(Ui.label("No clients to show", "muted"));

        session.look()
                .changes()
                .subscribe(unused ->
                        table.setFixedCellSize(Math.ceil(30 * session.look().scale())));
        table.getSortOrder().add(table.getColumns().get(ClientTable.Column.REJECTED.ordinal()));
        table.setSortPolicy(unused -> {
            sort();
            return true;
        });
        table.getSelectionModel().selectedItemProperty().addListener((unused, before, client) -> {
            if (client != null && shown != null && !filling) {
                session.clientProperty().set(Optional.of(shown.clientName(client)));
            }
        });
        Grids.onOpen(table, this::open);
    }

    private static double width(ClientTable.Column field) {
        return switch (field) {
            case CLIENT -> 210;
            // Its title is one word, beside the arrow of the usual order.
            case REJECTED -> 115;
            default -> 100;
        };
    }

    private boolean refused(@Nullable Integer row) {
        return row != null && shown != null && shown.rejected(row) > 0;
    }

    /** Explains the chosen client's first refusal, or shows the client if it has none. */
    private void open() {
        Integer row = table.getSelectionModel().getSelectedItem();
        if (shown != null && refused(row)) {
            session.ask(shown.clientName(row), new Session.Why(shown.summary().name(), OptionalInt.empty()));
        } else if (row != null) {
            showInLanes();
        }
    }

    /** Not the search field, whose blinking caret would keep a resting window drawing. Typing goes there all the same. */
    @Override
    public void focus() {
        table.requestFocus();
    }

    private void typeToSearch(KeyEvent event) {
        if (!search.isFocused()
                && !event.isShortcutDown()
                && !event.isAltDown()
                && event.getCharacter().matches("[^\\p{Cc}\\s]+")) {
            search.requestFocus();
            search.setText(event.getCharacter());
            search.end();
        }
    }

    private void showInLanes() {
        session.viewProperty().set(SIMULATE);
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public Set<Need> needs() {
        return Set.of(Need.REQUESTS, Need.POLICY);
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        refresh();
    }

    private void refresh() {
        if (!inFront) {
            clear();
            return;
        }
        List<String> names = session.lab().run().stream()
                .flatMap(run -> run.recordings().stream())
                .map(recording -> recording.summary().name())
                .toList();
        String chosen = policy.getValue();
        if (!policy.getItems().equals(names)) {
            policy.getItems().setAll(names);
            policy.getSelectionModel().select(Math.max(0, chosen == null ? 0 : names.indexOf(chosen)));
        }
        recount();
    }

    /** Lets go of the figures, and with them of traffic that may be a large log. */
    private void clear() {
        counter.stop();
        sorter.stop();
        newest = null;
        shown = null;
        setRows(new int[0]);
        totals.getChildren().clear();
        count.setText("");
    }

    private void recount() {
        Optional<Recording> recording = session.lab().run().stream()
                .flatMap(run -> run.recordings().stream())
                .filter(each -> each.summary().name().equals(policy.getValue()))
                .findFirst();
        // The rows are another run's until the new ones come.
        staleness.outdated();
        newest = null;
        if (recording.isEmpty()) {
            clear();
        }
        ClientTable.By rows = BY.parse(by.getValue());
        recording.ifPresent(chosen -> counter.submit(
                chosen.summary().offered(),
                progress ->
                        ClientTable.of(chosen.setup(), rows, chosen.summary().spanNanos(), progress),
                clients -> {
                    newest = clients;

                    sort();
                },
                session::complain));
    }

    private void sort() {
        ClientTable clients = newest;
        if (clients == null || filling) {
            return;
        }
        Optional<TableColumn<Integer, ?>> column = table.getSortOrder().stream().findFirst();
        ClientTable.Column field =
                column.map(each -> (ClientTable.Column) each.getUserData()).orElse(ClientTable.Column.CLIENT);
        boolean descending = column.filter(each -> each.getSortType() == TableColumn.SortType.DESCENDING)
                .isPresent();
        String text = search.getText();
        sorter.submit(
                0, progress -> clients.rows(text, field, descending), rows -> fill(clients, rows), session::complain);
    }

    /** New items would otherwise drop the sort order, and be sorted again. */
    private void setRows(int[] rows) {
        filling = true;
        List<TableColumn<Integer, ?>> order = List.copyOf(table.getSortOrder());
        table.getSelectionModel().clearSelection();
        table.setItems(FXCollections.observableList(IntArrayList.wrap(rows)));
        table.getSortOrder().setAll(order);
        table.refresh();
        filling = false;
    }

    private void fill(ClientTable clients, int[] rows) {
        shown = clients;
        setRows(rows);
        staleness.fresh();
        Summary summary = clients.summary();
        for (TableColumn<Integer, ?> column : table.getColumns()) {
            ClientTable.Column field = (ClientTable.Column) column.getUserData();
            column.setText(Tidy.title(Ui.sentence(ClientsText.title(clients, field))));
            session.lab().run().ifPresent(run -> column.setVisible(Tidy.tellsApart(field, run.traffic())));
        }
        count.setText(Words.count(rows.length, "row"));
        totals.getChildren().setAll(total("everyone", summary, Summary::fate));
        summary.groups().keySet().stream()
                .limit(MOST_TOTALS)
                .forEach(group -> totals.getChildren()
                        .add(total(group, summary, end -> end.groups().getOrDefault(group, Summary.Fate.NONE))));
        if (summary.groups().size() > MOST_TOTALS) {
            totals.getChildren()
                    .add(Ui.label(
                            "The Compare view lists all " + summary.groups().size() + " groups.", "muted"));
        }
    }

    private static Node total(String name, Summary summary, Function<Summary, Summary.Fate> fate) {
        return Ui.styled(
                Ui.card(
                        Ui.heading(name),
                        Ui.label(
                                Unit.SHARE.write(summary.range(
                                                end -> fate.apply(end).lostShare())) + " lost",
                                "big-figure"),
                        Ui.label(
                                Unit.COUNT.write(summary.range(
                                                end -> (double) fate.apply(end).lost())) + " of "
                                        + Words.count(fate.apply(summary).requests(), "request"),
                                "muted")),
                "total");
    }
}
