package dev.ratelab.gui.serve;

import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.gui.View;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.serve.Monitor;
import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ChoiceBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TextField;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import javafx.util.Duration;

/** The server's controls, above the lanes that show the real requests. */
public final class ServeView implements View {
    private static final Message MOST_REJECTED = Message.of("gui.serve.view.mostRejected");
    private static final Duration STATUS_EVERY = Duration.millis(500);
    private static final List<Long> SPANS_NANOS =
            List.of(10 * Durations.SECOND, 30 * Durations.SECOND, 2 * Durations.MINUTE, Monitor.LONGEST_SPAN_NANOS);

    private final ServeViewModel model;
    private final LiveLanes lanes;
    private final LiveInspector inspector;
    private final HBox root;
    private final Timeline statusTimer = new Timeline(new KeyFrame(STATUS_EVERY, event -> showStatus()));
    private boolean inFront;

    @FXML
    private VBox page, intro;
    @FXML
    private HBox statusRow, loadTests;

    @FXML
    private GridPane optionsForm;

    @FXML
    private Button toggle, save, replay, copy, backToNow;

    @FXML
    private ToggleButton optionsToggle;

    @FXML
    private MenuButton policy, client, span;
    @FXML
    private Label problem, notes, address, totals;
    @FXML
    private TextField port, redis, password;

    @FXML
    private CheckBox showKeys;

    @FXML
    private ChoiceBox<String> redisFail;

    public ServeView(Session session) {
        model = new ServeViewModel(session);
        inspector = new LiveInspector(session);
        lanes = Ui.growing(new LiveLanes(
                session.appearance(),
                SPANS_NANOS.get(1),
                click -> model.server.get().ifPresent(server -> inspector.model.explain(server, click))));
        inspector.model.selection.subscribe(selection ->
                lanes.select(selection.map(at -> at.explanation().request().timeNanos())));
        root = Ui.load(this, HBox.class);
        root.getChildren().add(inspector.node());
        page.getChildren().add(lanes);
        statusTimer.setCycleCount(Animation.INDEFINITE);

        toggle.setOnAction(event -> model.startOrStop());
        save.setOnAction(event -> model.saveLog());
        replay.setOnAction(event -> model.replay());
        copy.setOnAction(event -> model.copyCurlCommand());
        bindOptions(model.options);
        bindSpan();
        for (LoadTestTarget tool : Exports.LOAD_TESTS) {
            Button button = Ui.button(Message.of("gui.serve.view.loadTest", tool.id()), () -> model.saveLoadTest(tool));
            Ui.named(button, Message.of("gui.serve.view.loadTestTip"));
            loadTests.getChildren().add(Ui.withId("serve-load-test-" + tool.id(), button));
        }
        policy.textProperty().bind(model.serving);
        session.document().scenarioProperty().subscribe(this::listPolicies);
        model.server.subscribe(server -> {
            Ui.reveal(intro, server.isEmpty());
            Ui.reveal(statusRow, server.isPresent());
            Ui.reveal(lanes, server.isPresent());
            client.setText(MOST_REJECTED.text());
            inspector.model.clear();
            lanes.watch(server.map(RateLimitServer::monitor));
        });

        model.running.subscribe(running -> showRunning());
        // The counts can still change while the server stops.
        model.worker.busyProperty().subscribe(this::showRunning);
        model.refusal.subscribe(this::showStatus);
    }

    private void bindOptions(ServeOptionsViewModel options) {
        for (Param<?> option : ServeOptions.ALL) {
            Control control = Ui.named((Control) root.lookup("#serve-" + option.name()), option.help());
            if (control instanceof TextField field) {
                field.textProperty().bindBidirectional(options.textProperty(option));
                option.defaultText().ifPresent(field::setPromptText);
                field.setOnAction(event -> model.start());
            }
        }
        password.textProperty().bindBidirectional(options.passwordProperty());
        password.setOnAction(event -> model.start());
        options.textProperty(ServeOptions.SHOW_KEYS)
                .bind(showKeys.selectedProperty().asString());
        redisFail.getItems().setAll("closed", "open");
        redisFail.valueProperty().bindBidirectional(options.textProperty(ServeOptions.REDIS_FAIL));
        // A text field must not be changed while it reports a change.
        redis.textProperty()
                .subscribe(() -> Platform.runLater(() -> {
                    if (options.hidePassword()) {
                        redis.end();
                    }
                }));
        Ui.showWhile(optionsForm, optionsToggle.selectedProperty());
        optionsForm.getChildren().forEach(child -> child.disableProperty().bind(model.running));
        port.disableProperty().bind(model.running);
    }

    private void bindSpan() {
        for (long nanos : SPANS_NANOS) {
            Message title = Message.of("gui.serve.view.last", Durations.label(nanos));
            span.getItems().add(Ui.item(title, () -> {
                span.setText(title.text());
                lanes.model.showLast(nanos);
            }));
        }
        span.setText(span.getItems().get(1).getText());
        backToNow.setOnAction(event -> lanes.model.showAll());
        Ui.showWhile(backToNow, lanes.model.heldProperty().map(Optional::isPresent));
        Ui.showWhile(span, lanes.model.heldProperty().map(Optional::isEmpty));
    }

    /** The timer runs only while there is something to watch. */
    private void showRunning() {
        toggle.setText(Message.of(model.running.get() ? "gui.serve.view.stop" : "gui.serve.view.start")
                .text());
        boolean moving = inFront && model.running.get();
        lanes.model.setMoving(moving);
        if (moving) {
            statusTimer.play();
        } else {
            statusTimer.stop();
        }
        showStatus();
    }

    private void showStatus() {
        ServeViewModel.Status status = model.status(System.nanoTime());
        problem.setText(status.problem().text());
        notes.setText(status.notes().text());
        address.setText(status.address().text());
        totals.setText(status.totals().text());
        List.of(problem, notes)
                .forEach(label -> Ui.reveal(label, !label.getText().isEmpty()));
        List.of(save, replay).forEach(button -> button.setDisable(!status.hasLog()));
    }

    private void listPolicies(Scenario scenario) {
        policy.getItems().clear();
        for (Policy each : scenario.allPolicies()) {
            policy.getItems().add(Ui.item(Message.verbatim(each.name()), () -> model.serve(each.name())));
        }
    }

    @FXML
    void listClients() {
        client.getItems().setAll(Ui.item(MOST_REJECTED, () -> follow(Optional.empty())));
        for (String name : lanes.model.clients()) {
            client.getItems().add(Ui.item(Message.verbatim(Words.printable(name)), () -> follow(Optional.of(name))));
        }
    }

    private void follow(Optional<String> name) {
        client.setText(name.map(Words::printable).orElse(MOST_REJECTED.text()));
        model.server.get().ifPresent(server -> server.monitor().follow(name));
        lanes.model.refresh();
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        showRunning();
    }

    @Override
    public void focus() {
        toggle.requestFocus();
    }

    @Override
    public ObservableValue<Boolean> wantsRoom() {
        return inspector.node().visibleProperty();
    }

    @Override
    public boolean mayClose() {
        return model.mayDropLog();
    }

    @Override
    public void close() {
        model.close();
        inspector.model.clear();
    }
}
