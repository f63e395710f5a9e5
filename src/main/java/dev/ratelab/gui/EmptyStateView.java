package dev.ratelab.gui;

import dev.ratelab.gui.cards.CardsViewModel;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.traffic.pattern.Poisson;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/** Takes the place of a view that has nothing to show. */
final class EmptyStateView extends VBox {
    @FXML
    private Label title;

    @FXML
    private Label advice;

    @FXML
    private Node trafficButtons;

    @FXML
    private Button addTraffic;

    @FXML
    private Button addLog;

    @FXML
    private Button runAgain;

    EmptyStateView(Session session, CardsViewModel cards, MainViewModel.EmptyState state) {
        Ui.loadInto(this);
        title.setText(state.title().text());
        advice.setText(Ui.sentence(state.advice().text()));
        Ui.reveal(trafficButtons, state.cause() == MainViewModel.Cause.NO_REQUESTS);
        Ui.reveal(runAgain, state.cause() == MainViewModel.Cause.RUN_FAILED);
        addTraffic.setOnAction(event -> cards.addSource(new Poisson()));
        addLog.setOnAction(event -> cards.addLog());
        runAgain.setOnAction(event -> session.runner.rerun());
    }
}
