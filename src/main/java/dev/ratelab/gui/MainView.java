package dev.ratelab.gui;

import dev.ratelab.gui.cards.CardsView;
import dev.ratelab.gui.cards.CardsViewModel;
import dev.ratelab.gui.clients.ClientsView;
import dev.ratelab.gui.compare.CompareView;
import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.export.ExportView;
import dev.ratelab.gui.files.FileActions;
import dev.ratelab.gui.lanes.SimulateView;
import dev.ratelab.gui.lessons.LessonPanel;
import dev.ratelab.gui.lessons.LessonViewModel;
import dev.ratelab.gui.lessons.LessonsView;
import dev.ratelab.gui.serve.ServeView;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.gui.tune.TuneView;
import dev.ratelab.gui.worst.WorstCaseView;
import dev.ratelab.text.Message;
import java.io.File;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.application.Platform;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.BooleanBinding;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.event.ActionEvent;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.ComboBoxBase;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;

/** The window: a bar of menus and tabs, the cards, and the view in front. */
public final class MainView {
    /** The width that the top bar needs to show the scenario's name and the Open and Save buttons. */
    private static final double FULL_BAR_WIDTH = 600 + 95 * ViewTab.values().length;

    private final Session session;
    private final MainViewModel model;
    private final FileActions files;
    private final LessonViewModel lesson;
    private final SimulateView simulate;
    private final CardsViewModel cardsModel;
    private final CardsView cards;
    private final Map<ViewTab, View> views = new EnumMap<>(ViewTab.class);
    private final ObjectProperty<View> inFront = new SimpleObjectProperty<>();

    // Kept in a field, because the values that it depends on refer to it only weakly.
    private final BooleanBinding cramped;

    @FXML
    private StackPane root;

    @FXML
    private BorderPane frame;

    @FXML
    private HBox topBar;

    @FXML
    private MenuButton presets;

    @FXML
    private HBox tabs;

    @FXML
    private Button open;

    @FXML
    private Button save;

    @FXML
    private MenuButton export;

    @FXML
    private HBox cardsColumn;

    @FXML
    private Node rail;

    @FXML
    private Node dropHint;

    public MainView(Session session, Stage stage) {
        this.session = session;
        session.appearance.install();
        model = new MainViewModel(session);
        files = new FileActions(session);
        lesson = new LessonViewModel(session, files);
        files.onLesson(lesson::open);
        simulate = new SimulateView(session, new LessonPanel(lesson));
        cardsModel = new CardsViewModel(session, files.logs());
        cards = new CardsView(session, cardsModel, index -> ExportView.show(session, index));
        files.beforeSaving(() -> {
            if (stage.getScene().getFocusOwner() instanceof TextField field && cards.isFocusWithin()) {
                field.fireEvent(new ActionEvent());
            }
        });

        session.appearance.applyTo(Ui.load(this, Parent.class));
        cardsColumn.getChildren().add(0, cards);
        Ui.showWhile(cards, session.appearance.cardsFolded.not());
        Ui.showWhile(rail, session.appearance.cardsFolded);
        ObservableValue<Boolean> wantsRoom = inFront.flatMap(View::wantsRoom).orElse(false);
        cramped = Bindings.createBooleanBinding(
                () -> wantsRoom.getValue() && model.isNarrow(frame.getWidth()),
                wantsRoom,
                frame.widthProperty(),
                session.appearance.changes());
        cramped.subscribe(model::setCramped);
        root.getChildren().add(1, new StatusView(new StatusViewModel(session)));
        acceptDroppedFiles();
        fillTopBar(stage);
        session.tab.subscribe(this::show);
        session.runner.runProperty().subscribe(this::placeView);
        session.runner.problemProperty().subscribe(this::placeView);

        stage.setScene(new Scene(root));
        stage.getScene().addEventFilter(KeyEvent.KEY_PRESSED, this::playOnSpace);
        stage.titleProperty().bind(model.title().map(Message::text));
        stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> views.values().forEach(View::close));
        stage.setOnCloseRequest(event -> {
            if (!mayClose()) {
                event.consume();
            }
        });
    }

    public FileActions files() {
        return files;
    }

    public SimulateView simulate() {
        return simulate;
    }

    /** A view is made when its tab is first chosen, because loading FXML is slow. */
    private View create(ViewTab tab) {
        return switch (tab) {
            case SIMULATE -> simulate;
            case COMPARE -> new CompareView(session);
            case CLIENTS -> new ClientsView(session);
            case WORST_CASE -> new WorstCaseView(session);
            case TUNE -> new TuneView(session);
            case SERVE -> new ServeView(session);
            case LESSONS -> new LessonsView(lesson);
        };
    }

    private boolean mayClose() {
        if (session.saving()) {
            session.tell(Message.of("gui.files.stillSaving"));
            return false;
        }
        return views.values().stream().allMatch(View::mayClose) && files.mayDiscard();
    }

    @FXML
    void unfoldCards() {
        session.appearance.cardsFolded.set(false);
    }

    private void focusCards() {
        if (frame.getLeft() == null) {
            session.show(ViewTab.SIMULATE);
        }
        unfoldCards();
        cards.focusFirstPolicy();
    }

    private void fillTopBar(Stage stage) {
        MenuBarView menus = new MenuBarView(session, model, files, simulate);
        menus.on("go-to-cards", this::focusCards);
        menus.on("quit", () -> stage.fireEvent(new WindowEvent(stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        topBar.getChildren().add(0, menus);
        export.getItems().setAll(menus.copyOfExports());
        presets.setOnShowing(event -> presets.getItems().setAll(menus.presets()));
        open.setOnAction(event -> files.open());
        save.setOnAction(event -> files.save());
        BooleanBinding roomy = Bindings.createBooleanBinding(
                () -> frame.getWidth() / session.appearance.scale() > FULL_BAR_WIDTH,
                frame.widthProperty(),
                session.appearance.changes());
        presets.textProperty()
                .bind(Bindings.when(roomy)
                        .then(Bindings.createStringBinding(model::scenarioName, session.document.scenarioProperty()))
                        .otherwise(Message.of("gui.window.presets").text()));
        Ui.showWhile(open, roomy);
        Ui.showWhile(save, roomy);

        ToggleGroup group = new ToggleGroup();
        for (ViewTab tab : ViewTab.values()) {
            ToggleButton button =
                    Ui.rigid(Ui.styled(new ToggleButton(tab.title().text()), "view-tab"));
            button.setId(tab.id());
            button.setToggleGroup(group);
            button.setOnAction(event -> {
                button.setSelected(true);
                model.show(tab);
            });
            session.concealed.subscribe(concealed -> button.setDisable(!model.canShow(tab)));
            session.tab.subscribe(now -> button.setSelected(now == tab));
            tabs.getChildren().add(button);
        }
    }

    private void acceptDroppedFiles() {
        root.setOnDragOver(event -> {
            if (event.getDragboard().hasFiles()) {
                event.acceptTransferModes(TransferMode.COPY);
                dropHint.setVisible(true);
            }
        });
        root.setOnDragExited(event -> dropHint.setVisible(false));
        root.setOnDragDropped(event -> {
            List<Path> dropped =
                    event.getDragboard().getFiles().stream().map(File::toPath).toList();
            event.setDropCompleted(true);
            dropHint.setVisible(false);
            // Opening may ask a question, which must not block the program that the files were dragged from.
            Platform.runLater(() -> files.open(dropped));
        });
    }

    private void show(ViewTab tab) {
        if (inFront.get() != null) {
            inFront.get().shown(false);
        }
        View view = views.computeIfAbsent(tab, this::create);
        inFront.set(view);
        placeView();
        frame.setBottom(tab == ViewTab.SIMULATE ? simulate.transport() : null);
        view.shown(true);
        if (frame.getCenter() instanceof EmptyStateView empty) {
            empty.requestFocus();
        } else {
            view.focus();
        }
    }

    private void placeView() {
        View view = inFront.get();
        Optional<Node> empty =
                model.emptyState(view.needs()).map(state -> new EmptyStateView(session, cardsModel, state));
        frame.setLeft(empty.isPresent() || view.wantsCards() ? cardsColumn : null);
        frame.setCenter(empty.orElseGet(view::node));
    }

    /** Space plays or pauses, unless it is typed into a field or presses a control that was reached by keyboard. */
    private void playOnSpace(KeyEvent event) {
        Node focused = root.getScene().getFocusOwner();
        boolean taken = focused instanceof TextInputControl
                || ((focused instanceof ButtonBase || focused instanceof ComboBoxBase) && focused.isFocusVisible());
        if (event.getCode() == KeyCode.SPACE
                && !taken
                && session.tab.get() == ViewTab.SIMULATE
                && !session.concealed.get()) {
            session.playback.toggle();
            event.consume();
        }
    }
}
