package dev.ratelab.gui.clients;

import atlantafx.base.theme.Tweaks;
import dev.ratelab.analysis.summary.ClientTable;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.StaleFader;
import dev.ratelab.gui.controls.TableControls;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.report.ClientsText;
import dev.ratelab.report.TableLayout;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.fxml.FXML;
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

/** The table of clients, under the totals of each group. */
public final class ClientsView implements View {
    private static final int MOST_GROUPS = 11;

    private final ClientsViewModel model;
    private final Node root;

    /** True while the rows are replaced, which makes the table report a selection and an order that the user did not choose. */
    private boolean filling;

    @FXML
    private FlowPane totals;

    @FXML
    private ComboBox<String> policy;

    @FXML
    private ComboBox<Message> grouping;

    @FXML
    private TextField search;

    @FXML
    private TableView<Integer> table;

    @FXML
    private Label count;

    @FXML
    private Button showInLanes;

    @FXML
    private Button whyRefused;

    public ClientsView(Session session) {
        model = new ClientsViewModel(session);
        root = Ui.load(this, Node.class);
        policy.setItems(model.policyNames);
        policy.valueProperty().bindBidirectional(model.policy);
        Stream.of(ClientTable.By.values()).forEach(by -> grouping.getItems().add(title(by)));
        grouping.getSelectionModel().selectFirst();
        grouping.setOnAction(event -> model.grouping.set(
                ClientTable.By.values()[grouping.getSelectionModel().getSelectedIndex()]));
        model.search.bind(search.textProperty());
        addColumns();
        session.appearance
                .changes()
                .subscribe(style -> table.setFixedCellSize(Math.ceil(30 * session.appearance.scale())));
        table.getSelectionModel().selectedItemProperty().subscribe(id -> {
            showInLanes.setDisable(id == null);
            whyRefused.setDisable(id == null || !model.wasRefused(id));
            if (id != null && !filling) {
                model.follow(id);
            }
        });
        Runnable open = () ->
                Optional.ofNullable(table.getSelectionModel().getSelectedItem()).ifPresent(model::open);
        TableControls.onOpen(table, open);
        whyRefused.setOnAction(event -> open.run());
        showInLanes.setOnAction(event -> session.show(ViewTab.SIMULATE));
        new StaleFader(table, totals).follow(model.outOfDate);
        model.rows.subscribe(this::show);
    }

    private static Message title(ClientTable.By by) {
        return switch (by) {
            case CLIENT -> Message.of("gui.clients.table.byClient");
            case ADDRESS -> Message.of("gui.clients.table.byAddress");
            case PATH -> Message.of("gui.clients.table.byPath");
        };
    }

    private void addColumns() {
        TableControls.style(table);
        for (ClientTable.Column field : ClientTable.Column.values()) {
            // The title of the rejections is one word that cannot wrap, and the sorting arrow stands beside it.
            double width = field == ClientTable.Column.CLIENT ? 210 : field == ClientTable.Column.REJECTED ? 115 : 100;
            TableColumn<Integer, String> column = TableControls.column(
                    table,
                    Message.NONE,
                    width,
                    id -> model.rows
                            .get()
                            .map(rows -> ClientsText.cell(rows.table(), id, field))
                            .orElse(""),
                    text -> text);
            if (field.compareTo(ClientTable.Column.REQUESTS) >= 0) {
                column.getStyleClass().add(Tweaks.ALIGN_RIGHT);
                column.setSortType(TableColumn.SortType.DESCENDING);
            }
        }
        table.getSortOrder().add(table.getColumns().get(ClientTable.Column.REJECTED.ordinal()));
        table.setSortPolicy(sorted -> {
            if (!filling) {
                table.getSortOrder().stream()
                        .findFirst()
                        .ifPresentOrElse(
                                column -> model.sortBy(
                                        field(column), column.getSortType() == TableColumn.SortType.DESCENDING),
                                () -> model.sortBy(ClientTable.Column.CLIENT, false));
            }
            return true;
        });
    }

    private ClientTable.Column field(TableColumn<Integer, ?> column) {
        return ClientTable.Column.values()[table.getColumns().indexOf(column)];
    }

    private void show(Optional<ClientsViewModel.Rows> rows) {
        filling = true;
        // New items clear the table's sort order, so it is put back.
        List<TableColumn<Integer, ?>> order = List.copyOf(table.getSortOrder());
        table.getSelectionModel().clearSelection();
        table.setItems(FXCollections.observableList(
                rows.map(ClientsViewModel.Rows::ids).orElse(IntList.of())));
        table.getSortOrder().setAll(order);
        table.refresh();
        filling = false;
        count.setText(
                rows.map(shown -> Counted.ROWS.of(shown.ids().size()).text()).orElse(""));
        totals.getChildren().clear();
        rows.map(ClientsViewModel.Rows::table).ifPresent(clients -> {
            for (TableColumn<Integer, ?> column : table.getColumns()) {
                column.setText(TableLayout.title(Ui.sentence(ClientsText.title(clients, field(column)))));
                column.setVisible(model.isUseful(field(column)));
            }
            addTotals(clients.summary());
        });
    }

    private void addTotals(Summary summary) {
        for (ClientsViewModel.Total total : ClientsViewModel.totals(summary, MOST_GROUPS)) {
            VBox card = Ui.card(
                    Ui.heading(total.name()), Ui.label(total.share(), "big-figure"), Ui.label(total.count(), "muted"));
            totals.getChildren().add(Ui.styled(card, "total"));
        }
        if (summary.fatesByGroup().size() > MOST_GROUPS) {
            totals.getChildren()
                    .add(Ui.label(
                            Message.of(
                                    "gui.clients.table.moreGroups",
                                    summary.fatesByGroup().size()),
                            "muted"));
        }
    }

    @FXML
    void selectFirst() {
        table.getSelectionModel().selectFirst();
        table.requestFocus();
    }

    /** The table takes the focus, because the search field's blinking caret would keep an idle window drawing. */
    @Override
    public void focus() {
        table.requestFocus();
    }

    /** Typing anywhere in the view starts a search. */
    @FXML
    void typeToSearch(KeyEvent event) {
        if (!search.isFocused()
                && !event.isShortcutDown()
                && !event.isAltDown()
                && event.getCharacter().matches("[^\\p{Cc}\\s]+")) {
            search.requestFocus();
            search.setText(event.getCharacter());
            search.end();
        }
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
    public void shown(boolean inFront) {
        model.active.set(inFront);
    }
}
