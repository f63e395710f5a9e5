package dev.ratelab.gui;

import atlantafx.base.theme.Styles;
import dev.ratelab.model.InputException;
import java.util.Optional;
import java.util.Set;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** Stands in for a view that has nothing to show, and says why and what to do about it. */
final class EmptyState extends VBox {
    private final Session session;
    private final Label title = Ui.paragraph("", "big-figure");
    private final Label advice = Ui.paragraph("", "description");
    private final Node traffic;
    private final Node retry;

    EmptyState(Session session, Runnable addTraffic, Runnable addLog) {
        this.session = session;
        traffic = Ui.row(Ui.button("Add random traffic", addTraffic, Styles.ACCENT), Ui.button("Add a log…", addLog));
        retry = Ui.button("Run again", session.lab()::rerun);
        getChildren().addAll(title, advice, traffic, retry);
        getStyleClass().add("vacancy");
    }

    /** Whether a view with these needs lacks any, in which case this now says which. */
    boolean explain(Set<View.Need> needs) {
        Optional<Run> run = session.lab().run();
        Optional<InputException> problem = session.lab().problemProperty().get();
        boolean hidden = needs.contains(View.Need.POLICY)
                && run.filter(now -> now.policies().isEmpty()).isPresent();
        boolean silent = needs.contains(View.Need.REQUESTS)
                && run.filter(now -> !now.recordings().isEmpty() && now.work() == 0)
                        .isPresent();
        if (problem.isPresent() && !needs.isEmpty()) {
            say("The scenario has not run", Ui.sentence(problem.get().describe()) + ".");
        } else if (hidden) {
            say("Every policy is hidden", "Show one from its card's menu.");
        } else if (silent) {
            say("There are no requests", "This view shows what the policies do to traffic.");
        } else {
            return false;
        }
        Ui.reveal(traffic, problem.isEmpty() && !hidden);
        Ui.reveal(retry, problem.isPresent());
        return true;
    }

    private void say(String what, String remedy) {
        title.setText(what);
        advice.setText(remedy);
    }
}
