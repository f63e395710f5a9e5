package dev.ratelab.gui;

import dev.ratelab.gui.cards.CardsView;
import dev.ratelab.gui.cards.CardsViewModel;
import dev.ratelab.gui.clients.ClientsView;
import dev.ratelab.gui.compare.CompareView;
import dev.ratelab.gui.export.ExportView;
import dev.ratelab.gui.lanes.SimulateView;
import dev.ratelab.gui.lessons.Course;
import dev.ratelab.gui.lessons.LessonPanel;
import dev.ratelab.gui.lessons.LessonsView;
import dev.ratelab.gui.serve.ServeView;
import dev.ratelab.gui.tune.TuneView;
import dev.ratelab.gui.worst.WorstCaseView;
import dev.ratelab.model.Words;
import dev.ratelab.traffic.pattern.Poisson;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.BooleanBinding;
import javafx.css.PseudoClass;
import javafx.event.ActionEvent;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.ComboBoxBase;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.TextField;
import javafx.scene.control.TextInputControl;
import javafx.scene.control.ToggleButton;
import javafx.scene.control.ToggleGroup;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;
import javafx.stage.WindowEvent;
import org.jspecify.annotations.Nullable;

/** The window: a bar of menus and tabs, the cards, and the view in front. */
public final class MainView {
    private static final String LESSONS = "Lessons";

    private final Session session;
    private final FileActions files;
    private final SimulateView simulate;
    private final CardsView cards;
    private final CardsColumn left;
    private final EmptyState vacancy;
    private final Map<String, Supplier<View>> makers = new LinkedHashMap<>();
    private final Map<String, View> views = new HashMap<>();
    private final Parent root;
    private @Nullable View inFront;

    @FXML
    private BorderPane frame;

    @FXML
    private StackPane stack;

    @FXML
    private MenuBar menuBar;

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

    @SuppressWarnings("NullAway.Init") // FXML sets the fields.
    public MainView(Session session, Stage stage) {
        this.session = session;
        session.look().install();
        files = new FileActions(session);
        Course course = new Course(session, files);
        files.onLesson(course::open);

        simulate = new SimulateView(session, new LessonPanel(session, course));
        CardsViewModel cardsModel = new CardsViewModel(session, files.logs());
        cards = new CardsView(session, cardsModel, index -> ExportView.show(session, index));
        files.beforeSaving(() -> {
            if (stage.getScene().getFocusOwner() instanceof TextField field && cards.isFocusWithin()) {
                field.fireEvent(new ActionEvent());
            }
        });

        makers.put(View.SIMULATE, () -> simulate);
        makers.put("Compare", () -> new CompareView(session));
        makers.put("Clients", () -> new ClientsView(session));
        makers.put("Worst case", () -> new WorstCaseView(session));
        makers.put("Tune", () -> new TuneView(session));
        makers.put("Serve", () -> new ServeView(session));
        makers.put(LESSONS, () -> new LessonsView(session, course));

        root = Ui.load(this, Parent.class);
        session.look().dress(root);
        left = new CardsColumn(session.look(), cards, frame.widthProperty());
        vacancy = new EmptyState(session, () -> cardsModel.addSource(new Poisson()), cardsModel::addLog);
        session.lab().runProperty().subscribe(this::place);
        session.lab().problemProperty().subscribe(this::place);
        session.look()
                .largeProperty()
                .subscribe(large -> root.pseudoClassStateChanged(PseudoClass.getPseudoClass("large"), large));
        stack.getChildren().addAll(new StatusView(session), new DropZone(root, files::open));
        addMenus(stage);
        addTabs();

        if (stage.getScene() == null) {
            stage.setScene(new Scene(root));
        } else {
            stage.getScene().setRoot(root);
        }
        stage.getScene().addEventFilter(KeyEvent.KEY_PRESSED, this::playOnSpace);
        stage.addEventHandler(WindowEvent.WINDOW_HIDDEN, event -> views.values().forEach(View::close));
        stage.setOnCloseRequest(event -> {
            if (session.saving()) {
                session.tell("A file is still being saved. Wait for it, or cancel it, before closing.");
                event.consume();
            } else if (!views.values().stream().allMatch(View::mayClose) || !files.mayDiscard()) {
                event.consume();
            }
        });
        Document document = session.document();
        BooleanBinding unsaved = document.unsaved();
        stage.titleProperty()
                .bind(Bindings.createStringBinding(
                        () -> (unsaved.get() ? "• " : "")
                                + Words.printable(document.scenario().name()) + " — RateLab",
                        unsaved,
                        document.scenarioProperty()));
    }

    private void focusCards() {
        if (frame.getLeft() == null) {
            session.viewProperty().set(View.SIMULATE);
        }
        session.look().cardsFoldedProperty().set(false);
        cards.focusFirstPolicy();
    }

    public FileActions files() {
        return files;
    }

    public SimulateView simulate() {
        return simulate;
    }

    private void addMenus(Stage stage) {
        Menus menus = new Menus(
                session,
                files,
                simulate,
                List.copyOf(makers.keySet()),
                this::focusCards,
                () -> stage.fireEvent(new WindowEvent(stage, WindowEvent.WINDOW_CLOSE_REQUEST)));
        menuBar.getMenus().setAll(menus.bar());
        export.getItems().setAll(menus.exports());
        export.getItems().forEach(item -> item.setAccelerator(null));
        // Listing presets reads each one, which can wait until it is asked for.
        presets.getItems().add(new MenuItem());
        presets.setOnShowing(event -> presets.getItems().setAll(menus.presets()));
        Ui.named(presets, "Presets");
        open.setOnAction(event -> files.open());
        save.setOnAction(event -> files.save());
        BooleanBinding roomy = Bindings.createBooleanBinding(
                () -> frame.getWidth() / session.look().scale() > 600 + 95 * makers.size(),
                frame.widthProperty(),
                session.look().changes());
        presets.textProperty()
                .bind(Bindings.createStringBinding(
                        () -> roomy.get()
                                ? Words.printable(session.document().scenario().name())
                                : "Presets",
                        roomy,
                        session.document().scenarioProperty()));
        for (Button button : List.of(open, save)) {
            button.visibleProperty().bind(roomy);
            button.managedProperty().bind(roomy);
        }
    }

    private void addTabs() {
        ToggleGroup group = new ToggleGroup();
        for (String title : makers.keySet()) {
            ToggleButton tab = Ui.rigid(Ui.styled(new ToggleButton(title), "view-tab"));
            tab.setToggleGroup(group);
            tab.setId(ViewTab.values()[tabs.getChildren().size()].id());
            tab.disableProperty()
                    .bind(session.concealedProperty()
                            .map(concealed -> concealed && !title.equals(View.SIMULATE) && !title.equals(LESSONS)));
            tab.setOnAction(event -> {
                tab.setSelected(true);
                session.viewProperty().set(title);
            });
            session.viewProperty().subscribe(now -> tab.setSelected(now.equals(title)));
            tabs.getChildren().add(tab);
        }
        session.viewProperty().subscribe(this::show);
    }

    private void show(String title) {
        if (inFront != null) {
            inFront.shown(false);
        }
        View view = views.computeIfAbsent(
                title,
                unused -> Objects.requireNonNull(makers.get(title), title).get());
        inFront = view;
        left.standBeside(view);
        place();
        frame.setBottom(view.equals(simulate) ? simulate.transport() : null);
        view.shown(true);
        if (vacancy.equals(frame.getCenter())) {
            vacancy.requestFocus();
        } else {
            view.focus();
        }
    }

    private void place() {
        if (inFront != null) {
            boolean vacant = vacancy.explain(inFront.needs());
            frame.setLeft(vacant || inFront.wantsCards() ? left : null);
            frame.setCenter(vacant ? vacancy : inFront.node());
        }
    }

    /** Space plays, unless it is being typed or would press a control that the keyboard has reached. */
    private void playOnSpace(KeyEvent event) {
        Node focused = root.getScene().getFocusOwner();
        boolean wanted = focused instanceof TextInputControl
                || ((focused instanceof ButtonBase || focused instanceof ComboBoxBase) && focused.isFocusVisible());
        if (event.getCode() == KeyCode.SPACE
                && !wanted
                && session.viewProperty().get().equals(View.SIMULATE)
                && !session.concealedProperty().get()) {
            session.playback().toggle();
            event.consume();
        }
    }
}
