package dev.ratelab.gui;

import dev.ratelab.gui.cards.CardsViewModel;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.traffic.pattern.Poisson;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** Takes the place of a view that has nothing to show. */
final class EmptyStateView extends VBox {
    @FXML
    private Label title, advice;
    @FXML
    private Node trafficButtons, runAgain;

    EmptyStateView(Session session, CardsViewModel cards, MainViewModel.EmptyState state) {
        Ui.loadInto(this);
        title.setText(state.title().text());
        advice.setText(Ui.sentence(state.advice().text()));
        Ui.reveal(trafficButtons, state.cause() == MainViewModel.Cause.NO_REQUESTS);
        Ui.reveal(runAgain, state.cause() == MainViewModel.Cause.RUN_FAILED);
        Ui.onClick(this, "add-random-traffic", () -> cards.addSource(new Poisson()));
        Ui.onClick(this, "add-log", cards::addLog);
        Ui.onClick(this, "run-again", session.runner::rerun);
    }
}
