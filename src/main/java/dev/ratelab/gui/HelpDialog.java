package dev.ratelab.gui;

import dev.ratelab.io.Bundled;
import javafx.geometry.VPos;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.layout.GridPane;

/** The ways into each job, and the gestures that no menu lists. */
final class HelpDialog extends Dialog<ButtonType> {
    private static final String JOBS = """
            Teach|Open a preset from the top bar, or start one of the Lessons. View has large text for a projector.
            Choose a limit|Drop an access log on the window. Tune finds the tightest setting, and Export writes its config and a report.
            Change a limit|Import a config from File, and edit its card. Compare lists who is newly refused.
            Explain a 429|Find the client under Clients and ask why it was refused. Play has “Go to” for a time that you were told.
            Try it for real|Start a server under Serve, send it requests, and replay them.""";
    private static final String GESTURES = """
            Explain a request|Click it
            Zoom|Drag across a lane, or turn the wheel (with %s if the lanes scroll)
            Pan; see it all|Shift and the wheel; double-click
            Move the playhead|Click the top row
            Nudge a slider|← and →, or ten steps with Shift""";

    HelpDialog() {
        String shortcut = new KeyCodeCombination(KeyCode.A, KeyCombination.SHORTCUT_DOWN)
                .getDisplayText()
                .replaceFirst("\\+?A$", "");
        GridPane grid = Ui.styled(new GridPane(), "help");
        addRows(grid, "To", JOBS);
        addRows(grid, "With the mouse and keys", GESTURES.formatted(shortcut));
        grid.getChildren().forEach(cell -> GridPane.setValignment(cell, VPos.TOP));
        getDialogPane().setContent(grid);
        getDialogPane().getButtonTypes().add(ButtonType.CLOSE);
        setTitle(Bundled.release());
    }

    private static void addRows(GridPane grid, String heading, String rows) {
        grid.add(Ui.heading(heading), 0, grid.getRowCount(), 2, 1);
        rows.lines()
                .map(row -> row.split("\\|", 2))
                .forEach(cells -> grid.addRow(
                        grid.getRowCount(), Ui.rigid(Ui.label(cells[0], "lane-title")), Ui.paragraph(cells[1])));
    }
}
