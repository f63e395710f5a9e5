package dev.ratelab.gui;

import dev.ratelab.gui.cards.CardsView;
import dev.ratelab.gui.cards.CardsViewModel;
import dev.ratelab.gui.clients.ClientsView;
import dev.ratelab.gui.compare.CompareView;
import dev.ratelab.gui.controls.Ui;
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
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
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
import javafx.scene.layout.Pane;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;

/** The window: a bar of menus and tabs, the cards, and the view in front. */
public final class MainView {

    public final FileActions files;
    public final SimulateView simulate;
    private final Session session;
    private final MainViewModel model;
    private final LessonViewModel lesson;
    private final CardsViewModel cardsModel;
    private final CardsView cards;
    private final Map<ViewTab, View> views = new EnumMap<>(ViewTab.class);
    private final ObjectProperty<View> inFront = new SimpleObjectProperty<>();

    @FXML
    private BorderPane frame;

    @FXML
    private Pane root, topBar, tabs, cardsColumn, rail, dropHint;
    @FXML
    private MenuButton presets, export;
    @FXML
    private Button open, save;

    public MainView(Session session, Stage stage) {
        this.session = session;
        session.appearance.install();
        model = new MainViewModel(session);
        files = new FileActions(session);
        lesson = new LessonViewModel(session, files);

        simulate = new SimulateView(session, new LessonPanel(lesson));
        cardsModel = new CardsViewModel(session, files.logs);
        cards = new CardsView(session, cardsModel);
        files.beforeSaving(() -> {
            if (stage.getScene().getFocusOwner() instanceof TextField field && cards.isFocusWithin()) {
                field.fireEvent(new ActionEvent());
            }
        });

        session.appearance.applyTo(Ui.load(this, Parent.class));
        cardsColumn.getChildren().add(0, cards);
        Ui.showWhile(cards, session.appearance.cardsFolded.not());
        Ui.showWhile(rail, session.appearance.cardsFolded);
        Ui.onClick(rail, "unfold-cards", () -> session.appearance.cardsFolded.set(false));
        model.windowWidth.bind(frame.widthProperty());
        model.viewWantsRoom.bind(inFront.flatMap(View::wantsRoom).orElse(false));
        root.getChildren().add(1, new StatusView(new StatusViewModel(session)));
        acceptDroppedFiles();
        fillTopBar(stage);
        session.tab.subscribe(this::show);
        session.runner.runProperty().subscribe(this::placeView);
        session.runner.problemProperty().subscribe(this::placeView);

        stage.setScene(new Scene(root));
        stage.getScene().addEventFilter(KeyEvent.KEY_PRESSED, this::playOnSpace);
        stage.titleProperty().bind(model.title.map(Message::text));
        stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> views.values().forEach(View::close));
        stage.setOnCloseRequest(event -> {
            if (!model.mayClose(views.values()) || !files.mayDiscard()) {
                event.consume();
            }
        });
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

    private void focusCards() {
        if (frame.getLeft() == null) {
            session.show(ViewTab.SIMULATE);
        }
        session.appearance.cardsFolded.set(false);
        cards.focusFirstPolicy();
    }

    private void fillTopBar(Stage stage) {
        MenuBarView menus = new MenuBarView(session, model, files, simulate);
        menus.on("go-to-cards", this::focusCards);
        menus.on("quit", () -> stage.fireEvent(new WindowEvent(stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        topBar.getChildren().add(0, menus);
        Ui.fillOnOpening(export, menus::copyOfExports);
        Ui.fillOnOpening(presets, menus::presets);
        open.setOnAction(event -> files.open());
        save.setOnAction(event -> files.save());
        Ui.bindText(presets, model.presetsTitle);
        Ui.showWhile(open, model.showsFullBar);
        Ui.showWhile(save, model.showsFullBar);

        ToggleGroup group = new ToggleGroup();
        for (ViewTab tab : ViewTab.values()) {
            ToggleButton button =
                    Ui.withId(tab.id(), new ToggleButton(tab.title().text()));
            button.setToggleGroup(group);
            button.setOnAction(event -> {
                button.setSelected(true);
                model.show(tab);
            });
            session.concealed.subscribe(concealed -> button.setDisable(!model.canShow(tab)));
            session.tab.subscribe(now -> button.setSelected(now == tab));
            tabs.getChildren().add(Ui.rigid(Ui.styled(button, "view-tab")));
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
            List<File> dropped = event.getDragboard().getFiles();
            event.setDropCompleted(true);
            dropHint.setVisible(false);
            // Opening may ask a question, which must not block the program that the files were dragged from.
            Platform.runLater(
                    () -> files.open(dropped.stream().map(File::toPath).toList()));
        });
    }

    private void show(ViewTab tab) {
        if (inFront.get() != null) {
            inFront.get().shown(false);
        }
        View view = views.computeIfAbsent(tab, this::create);
        inFront.set(view);
        placeView();
        frame.setBottom(tab == ViewTab.SIMULATE ? simulate.transport : null);
        view.shown(true);
        if (frame.getCenter() instanceof EmptyStateView empty) {
            empty.requestFocus();
        } else {
            view.focus();
        }
    }

    private void placeView() {
        Node view = inFront.get().node();
        Optional<MainViewModel.EmptyState> empty = model.emptyState(session.tab.get());
        frame.setLeft(empty.isPresent() || session.tab.get().hasCards() ? cardsColumn : null);
        frame.setCenter(empty.isPresent() ? new EmptyStateView(session, cardsModel, empty.get()) : view);
    }

    /** Space plays or pauses, unless it is typed into a field or presses a control that was reached by keyboard. */
    private void playOnSpace(KeyEvent event) {
        Node focused = root.getScene().getFocusOwner();
        boolean pressable = focused instanceof ButtonBase || focused instanceof ComboBoxBase;
        boolean taken = focused instanceof TextInputControl || (pressable && focused.isFocusVisible());
        boolean lanesShown = session.tab.get() == ViewTab.SIMULATE && !session.concealed.get();
        if (event.getCode() == KeyCode.SPACE && lanesShown && !taken) {
            session.playback.toggle();
            event.consume();
        }
    }
}
