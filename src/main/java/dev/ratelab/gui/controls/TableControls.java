package dev.ratelab.gui.controls;

import dev.ratelab.gui.appearance.WindowFont;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.css.PseudoClass;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableColumn;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;

/** Tables: grids of labels for a few rows, and table views for many. */
public final class TableControls {
    /** A cell of more letters than this may be cut short, and so has a tooltip. */
    private static final int SURE_TO_FIT = 12;

    private TableControls() {}

    /** A table as a grid of labels, for the few rows that results have. */
    public static Node grid(Table table) {
        GridPane grid = Ui.styled(new GridPane(), "results");
        // Cells are added row by row, which is the order in which a screen reader reads them.
        for (int row = 0; row <= table.rows().size(); row++) {
            List<String> texts = row == 0 ? table.header() : table.rows().get(row - 1);
            for (int column = 0; column < table.header().size(); column++) {
                grid.add(cell(texts.get(column), row, column, column < table.textColumns()), column, row);
            }
        }
        return grid;
    }

    private static Label cell(String whole, int row, int column, boolean words) {
        String text = row == 0 && !words && whole.length() > 10 ? whole.replaceFirst(" ", "\n") : whole;
        // The first column holds names. A long one is shortened, because wrapping would make its row very tall.
        Label cell = column == 0 && row > 0 && !text.isEmpty() ? Ui.name(text) : Ui.label(Message.verbatim(text));
        Ui.styled(cell, row == 0 ? "column-title" : "result", words ? "words" : "figure");
        cell.pseudoClassStateChanged(PseudoClass.getPseudoClass("blank"), column == 0 && text.isEmpty());
        cell.setWrapText(column > 0 && words);
        cell.setMaxSize(Double.MAX_VALUE, Double.MAX_VALUE);
        cell.setMinHeight(Region.USE_PREF_SIZE);
        GridPane.setHgrow(cell, Priority.ALWAYS);
        return words ? cell : Ui.rigid(cell);
    }

    /** Makes the column at this index sort by its values and show their text. Its title and width are in the FXML. */
    @SuppressWarnings("unchecked")
    public static <R, V> void column(TableView<R> table, int index, Function<R, V> value, Function<V, String> text) {
        TableColumn<R, V> column = (TableColumn<R, V>) table.getColumns().get(index);
        column.setReorderable(false);
        column.setCellValueFactory(cell -> new ReadOnlyObjectWrapper<>(value.apply(cell.getValue())));
        column.setCellFactory(unused -> new TableCell<>() {
            @Override
            protected void updateItem(V item, boolean empty) {
                super.updateItem(item, empty);
                setText(empty || item == null ? "" : text.apply(item));
                WindowFont.prepareFor(getText());
                setTooltip(Ui.letters(getText()) > SURE_TO_FIT ? Ui.tip(Message.verbatim(getText())) : null);
            }
        });
    }

    /** What Enter, or a double click on a row, does. */
    public static <T> void onOpen(TableView<T> table, Consumer<T> open) {
        table.setRowFactory(unused -> {
            TableRow<T> row = new TableRow<>();
            row.setOnMouseClicked(event -> {
                if (event.getClickCount() == 2 && !row.isEmpty()) {
                    open.accept(row.getItem());
                }
            });
            return row;
        });
        table.setOnKeyPressed(event -> {
            if (event.getCode() == KeyCode.ENTER && !table.getSelectionModel().isEmpty()) {
                open.accept(table.getSelectionModel().getSelectedItem());
            }
        });
    }
}
