package dev.ratelab.gui.serve;

import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Param;
import dev.ratelab.model.Words;
import dev.ratelab.product.Exports;
import dev.ratelab.serve.Monitor;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.serve.Service;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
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
    private Button toggle, save, replay, backToNow;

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
                session.look(),
                SPANS_NANOS.get(1),
                click -> model.serverProperty().get().ifPresent(server -> inspector.explain(server, click))));
        inspector
                .selectionProperty()
                .subscribe(selection -> lanes.select(
                        selection.map(at -> at.explanation().request().timeNanos())));
        root = Ui.load(this, HBox.class);
        root.getChildren().add(inspector.node());
        page.getChildren().add(lanes);
        statusTimer.setCycleCount(Animation.INDEFINITE);

        bindOptions(model.options());
        bindSpan();
        for (LoadTestTarget tool : Exports.LOAD_TESTS) {
            Button button = Ui.button(Message.of("gui.serve.view.loadTest", tool.id()), () -> model.saveLoadTest(tool));
            Ui.named(button, Message.of("gui.serve.view.loadTestTip"));
            loadTests.getChildren().add(Ui.withId("serve-load-test-" + tool.id(), button));
        }
        policy.textProperty().bind(model.servingProperty());
        session.document()
                .scenarioProperty()
                .subscribe(scenario -> policy.getItems()
                        .setAll(scenario.allPolicies().stream()
                                .map(each -> Ui.item(Message.verbatim(each.name()), () -> model.serve(each.name())))
                                .toList()));
        model.serverProperty().subscribe(server -> {
            Ui.reveal(intro, server.isEmpty());
            Ui.reveal(statusRow, server.isPresent());
            Ui.reveal(lanes, server.isPresent());
            client.setText(clientTitle(Optional.empty()).text());
            inspector.clear();
            lanes.watch(server.map(Service::monitor));
        });
        Ui.bindText(
                toggle,
                model.runningProperty()
                        .map(running -> Message.of(running ? "gui.serve.view.stop" : "gui.serve.view.start")));
        model.runningProperty().subscribe(running -> updateTimers());
        // The counts can still change while the server stops.
        model.busyProperty().subscribe(this::updateTimers);
        model.refusalProperty().subscribe(this::showStatus);
    }

    private void bindOptions(ServeOptionsViewModel options) {
        for (Param<?> option : ServeOptions.ALL) {
            Control control = Ui.named((Control) root.lookup("#serve-" + option.name()), option.help());
            if (control instanceof TextField field) {
                field.textProperty().bindBidirectional(options.textProperty(option));
                option.usualText().ifPresent(field::setPromptText);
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
        optionsForm.getChildren().forEach(child -> child.disableProperty().bind(model.runningProperty()));
        port.disableProperty().bind(model.runningProperty());
    }

    private void bindSpan() {
        for (long nanos : SPANS_NANOS) {
            Message title = Message.of("gui.serve.view.last", Durations.label(nanos));
            span.getItems().add(Ui.item(title, () -> {
                span.setText(title.text());
                lanes.showLast(nanos);
            }));
        }
        span.setText(span.getItems().get(1).getText());
        backToNow.setOnAction(event -> lanes.showAll());
        Ui.showWhile(backToNow, lanes.heldProperty().map(Optional::isPresent));
        Ui.showWhile(span, lanes.heldProperty().map(Optional::isEmpty));
    }

    /** Timers run only while there is something to watch. */
    private void updateTimers() {
        boolean moving = inFront && model.runningProperty().get();
        lanes.setMoving(moving);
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

    @FXML
    void listClients() {
        client.getItems()
                .setAll(Stream.concat(
                                Stream.of(Optional.<String>empty()),
                                lanes.clients().stream().map(Optional::of))
                        .map(name -> Ui.item(clientTitle(name), () -> follow(name)))
                        .toList());
    }

    private static Message clientTitle(Optional<String> name) {
        return name.map(Words::printable).map(Message::verbatim).orElse(Message.of("gui.serve.view.mostRejected"));
    }

    private void follow(Optional<String> name) {
        client.setText(clientTitle(name).text());
        model.serverProperty().get().ifPresent(server -> server.monitor().follow(name));
        lanes.refresh();
    }

    @FXML
    void startOrStop() {
        model.startOrStop();
    }

    @FXML
    void saveLog() {
        model.saveLog();
    }

    @FXML
    void replayLog() {
        model.replay();
    }

    @FXML
    void copyCurlCommand() {
        model.copyCurlCommand();
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        updateTimers();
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
        inspector.clear();
    }
}
