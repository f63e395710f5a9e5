package dev.ratelab.gui.lanes;

import dev.ratelab.gui.FieldProblem;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Ui;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Words;
import java.util.Optional;
import javafx.event.ActionEvent;
import javafx.scene.control.ButtonBar;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.TextField;
import javafx.scene.layout.VBox;

/** Asks for a time or a request's number, such as one from a customer's complaint, and has that request explained. */
final class GoToDialog extends Dialog<ButtonType> {
    GoToDialog(Run run, Optional<String> client, Inspector inspector) {
        Optional<WallClock> clock = WallClock.of(run.traffic());
        TextField field = new TextField();
        field.setId("go-to");
        field.setAccessibleText("Time or request");
        FieldProblem problem = new FieldProblem();
        VBox content = Ui.styled(
                new VBox(
                        Ui.paragraph("A time into the run, such as 2m30s, "
                                + clock.map(unused -> "a time of day in UTC, such as 09:02:31, a date and time, ")
                                        .orElse("")
                                + "or a request's number, such as #16."
                                + client.map(name -> " A time finds the next request of " + Words.quote(name) + ".")
                                        .orElse("")),
                        field,
                        problem),
                "param",
                "go-to");
        ButtonType go = new ButtonType("Go", ButtonBar.ButtonData.OK_DONE);
        getDialogPane().setContent(content);
        getDialogPane().getButtonTypes().setAll(go, ButtonType.CANCEL);
        getDialogPane().lookupButton(go).addEventFilter(ActionEvent.ACTION, event -> {
            if (!problem.attempt(() -> go(field.getText().strip(), clock, inspector))) {
                event.consume();
            }
        });
        setTitle("Go to a request");
        Ui.focusWhenShown(this, field);
    }

    private static void go(String text, Optional<WallClock> clock, Inspector inspector) {
        if (text.matches("#[\\d,]+|\\d+")) {
            inspector.goToRequest(new Kind.Count(0, Integer.MAX_VALUE)
                    .parse(text.replaceAll("[#,]", ""))
                    .intValue());
        } else if (text.contains(":")) {
            inspector.goToTime(clock.orElseThrow(
                            () -> new InputException("this traffic has no times of day; give a time such as 2m30s"))
                    .nanosOf(text));
        } else {
            inspector.goToTime(Durations.parse(text));
        }
    }
}
