package dev.ratelab.gui.cards;

import dev.ratelab.gui.controls.Ui;
import dev.ratelab.gui.controls.VerticalScrollPane;
import dev.ratelab.gui.session.Session;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.model.field.Declared;
import dev.ratelab.model.field.Field;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.pattern.TrafficPatterns;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.VBox;

/** The left column, which has a card for each source, for each policy and for the scenario itself. */
public final class CardsView extends VerticalScrollPane {
    private final Session session;

    @FXML
    private ToggleButton foldSources;

    @FXML
    private ToggleButton foldPolicies;

    @FXML
    private MenuButton addSource;

    @FXML
    private MenuButton addPolicy;

    @FXML
    private VBox sourceCards;

    @FXML
    private VBox policyCards;

    @FXML
    private VBox scenarioCard;

    /** The exporter is given the index of a policy. */
    public CardsView(Session session, CardsViewModel model, IntConsumer exporter) {
        this.session = session;
        Ui.loadInto(this);
        fillAddMenus(model);
        CardList sources = new CardList(
                model.sources,
                model.edits,
                foldSources,
                sourceCards,
                index -> model.isLog(index)
                        ? List.of(Ui.item(Message.of("gui.cards.cards.previewLog"), () -> model.previewLog(index)))
                        : List.of());
        CardList policies = new CardList(
                model.policies,
                model.edits,
                foldPolicies,
                policyCards,
                index -> List.of(Ui.item(Message.of("gui.cards.cards.export"), () -> exporter.accept(index))));
        List<Field<?>> ownFields = new ArrayList<>(Scenario.SECTION.fields());
        ownFields.removeAll(List.of(Scenario.NAME, Scenario.TRAFFIC, Scenario.POLICIES));
        Card own = new Card(new Form(model.edits, Scenario.ROOT, ownFields), model::renameScenario, List::of);
        scenarioCard.getChildren().add(own);
        session.document.generationProperty().subscribe((before, now) -> {
            sources.reset();
            policies.reset();
            setVvalue(0);
        });
        Runnable refresh = () -> {
            Scenario scenario = session.scenario();
            sources.refresh();
            policies.refresh();
            own.show(new CardListViewModel.Item(scenario.name(), Message.NONE, false, scenario.settings()));
        };
        session.document.scenarioProperty().subscribe(refresh);
        refresh.run();
    }

    private void fillAddMenus(CardsViewModel model) {
        TrafficPatterns.ALL.forEach(pattern -> addSource.getItems().add(item(pattern, () -> model.addSource(pattern))));
        addSource.getItems().add(Ui.item(Message.of("gui.cards.cards.addLog"), model::addLog));
        Menu products = new Menu(Message.of("gui.cards.cards.products").text());
        for (Algorithm algorithm : Algorithms.ALL) {
            List<MenuItem> menu = algorithm.copiesProduct() ? products.getItems() : addPolicy.getItems();
            menu.add(item(algorithm, () -> model.addPolicy(algorithm)));
        }
        Algorithms.aliases()
                .forEach(alias -> products.getItems()
                        .add(Ui.item(Message.verbatim(alias.title()), () -> model.addPolicy(alias))));
        addPolicy.getItems().add(products);
    }

    private static MenuItem item(Declared type, Runnable add) {
        return Ui.withId("add-" + type.type(), Ui.item(type.title(), add));
    }

    @FXML
    void foldAway() {
        session.appearance.cardsFolded.set(true);
    }

    /** Gives the keyboard's focus to the first number of the policies. */
    public void focusFirstPolicy() {
        Node field = Objects.requireNonNullElse(policyCards.lookup(".number"), foldPolicies);
        field.requestFocus();
        Ui.scrollTo(this, field);
    }
}
