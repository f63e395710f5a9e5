package dev.ratelab.gui.controls;

import atlantafx.base.theme.Styles;
import atlantafx.base.theme.Tweaks;
import dev.ratelab.gui.appearance.WindowFont;
import dev.ratelab.report.Table;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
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
        List<List<String>> rows =
                Stream.concat(Stream.of(table.header()), table.rows().stream()).toList();
        for (int row = 0; row < rows.size(); row++) {
            for (int column = 0; column < table.header().size(); column++) {
                String whole = rows.get(row).get(column);
                String text = row == 0 && column >= table.textColumns() && whole.length() > 10
                        ? whole.replaceFirst(" ", "\n")
                        : whole;
                String[] classes = {
                    row == 0 ? "column-title" : "result", column < table.textColumns() ? "words" : "figure"
                };
                // The first column holds names. A long one is shortened, because wrapping would make its row very tall.
                Label cell = column == 0 && row > 0 && !text.isEmpty()
                        ? Ui.name(text, classes)
                        : Ui.label(Message.verbatim(text), classes);
                cell.pseudoClassStateChanged(PseudoClass.getPseudoClass("blank"), column == 0 && text.isEmpty());
                cell.setMaxSize(Double.MAX_VALUE, Double.MAX_VALUE);
                cell.setWrapText(column > 0 && column < table.textColumns());
                cell.setMinHeight(Region.USE_PREF_SIZE);
                GridPane.setHgrow(cell, Priority.ALWAYS);
                grid.add(column >= table.textColumns() ? Ui.rigid(cell) : cell, column, row);
            }
        }
        return grid;
    }

    /** Gives a table the window's compact style, with columns that fill its width. */
    public static void style(TableView<?> table) {
        Ui.styled(table, Styles.DENSE, Tweaks.EDGE_TO_EDGE);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        if (table.getPlaceholder() == null) {
            table.setPlaceholder(new Label());
        }
    }

    /** A column that sorts by its values and shows their text. */
    public static <R, V> TableColumn<R, V> column(
            TableView<R> table, Message title, double width, Function<R, V> value, Function<V, String> text) {
        TableColumn<R, V> column = new TableColumn<>(title.text());
        column.setPrefWidth(width);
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
        table.getColumns().add(column);
        return column;
    }

    /** What Enter, or a double click on a row, does. */
    public static <T> void onOpen(TableView<T> table, Runnable action) {
        table.setRowFactory(unused -> {
            TableRow<T> row = new TableRow<>();
            row.setOnMouseClicked(event -> {
                if (event.getClickCount() == 2 && !row.isEmpty()) {
                    action.run();
                }
            });
            return row;
        });
        table.setOnKeyPressed(event -> {
            if (event.getCode() == KeyCode.ENTER) {
                action.run();
            }
        });
    }
}
