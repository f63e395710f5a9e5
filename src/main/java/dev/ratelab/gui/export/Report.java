package dev.ratelab.gui.export;

import dev.ratelab.gui.Ui;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;

/** What a dialog says of a config: a headline, how good that news is, and the details. */
record Report(String headline, Outcome tone, List<String> remarks) {
    static Report of(InputException problem) {
        return new Report(Ui.sentence(problem.describe()), Outcome.REJECTED, List.of());
    }

    void show(Label verdict, Node remarksPane, Label details) {
        verdict.setText(headline);
        verdict.getStyleClass()
                .removeAll(Stream.of(Outcome.values()).map(Outcome::word).toList());
        verdict.getStyleClass().add(tone.word());
        details.setText(remarks.stream().map(remark -> "• " + remark).collect(Collectors.joining("\n")));
        Ui.reveal(remarksPane, !remarks.isEmpty());
    }
}
