package dev.ratelab.gui.cards;

import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.log.LogActions;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.Algorithms;
import dev.ratelab.limiter.ProductAlgorithm;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Field;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.pattern.TrafficPatterns;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import javafx.scene.Node;
import javafx.scene.control.Menu;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The left column: everything in the scenario, as forms that follow from the declared fields. */
public final class CardsView extends ScrollPane {
    private final Session session;
    private final LogActions logs;
    private final CardList sources;
    private final CardList policies;
    private final Card whole;

    /** The exporter is given the index of a policy. */
    public CardsView(Session session, LogActions logs, IntConsumer exporter) {
        this.session = session;
        this.logs = logs;
        Edits edits = new Edits(session);
        sources = new CardList(
                session,
                edits,
                new CardList.Items(
                        Scenario.TRAFFIC,
                        Source.NAME,
                        Source.HIDDEN,
                        scenario ->
                                scenario.sources().stream().map(Source::name).toList(),
                        source -> source.find(Source.PATTERN)
                                .map(pattern -> pattern.type().title().text())
                                .orElse("Log"),
                        index -> session.document().scenario().sources().stream()
                                .skip(index)
                                .limit(1)
                                .filter(source -> !source.logs().isEmpty())
                                .map(source -> Ui.item("Preview and filter…", () -> logs.edit(index)))
                                .toList()));
        policies = new CardList(
                session,
                edits,
                new CardList.Items(
                        Scenario.POLICIES,
                        Policy.NAME,
                        Policy.HIDDEN,
                        scenario -> scenario.allPolicies().stream()
                                .map(Policy::name)
                                .toList(),
                        CardsView::kindOf,
                        index -> List.of(Ui.item("Export…", () -> exporter.accept(index)))));
        sources.addToHeading(Ui.iconButton(
                Feather.CHEVRONS_LEFT,
                "Fold the cards away",
                () -> session.look().cardsFoldedProperty().set(true)));
        TrafficPatterns.ALL.forEach(
                shape -> sources.addMenu().add(Ui.item(shape.title().text(), () -> addSource(shape))));
        sources.addMenu().add(Ui.item("Log…", this::addLog));
        Menu products = new Menu("Real products");
        Algorithms.ALL.forEach(algorithm -> (algorithm instanceof ProductAlgorithm
                        ? products.getItems()
                        : policies.addMenu())
                .add(Ui.item(
                        algorithm.title().text(),
                        () -> addPolicy(algorithm.title().text(), Spec.starter(algorithm)))));
        Algorithms.aliases()
                .forEach(named -> products.getItems().add(Ui.item(named.title(), () -> {
                    addPolicy(named.title(), named.limiter());
                    session.tell(named.title() + ": " + named.summary());
                })));
        policies.addMenu().add(products);
        List<Field<?>> own = Scenario.SECTION.fields().stream()
                .filter(field -> !List.of(Scenario.NAME, Scenario.TRAFFIC, Scenario.POLICIES)
                        .contains(field))
                .toList();
        whole = new Card(
                new Form(edits, Scenario.ROOT, own),
                name -> edits.restructure(Scenario.ROOT, root -> root.with(Scenario.NAME, name)),
                List::of);

        VBox rest = Ui.styled(new VBox(Ui.styled(Ui.row(Ui.heading("Scenario")), "list-heading"), whole), "card-list");
        setContent(Ui.styled(new VBox(sources, policies, rest), "cards"));
        Ui.upright(this);
        getStyleClass().add("left-column");
        session.document().generationProperty().addListener((unused, before, now) -> {
            sources.reset();
            policies.reset();
            setVvalue(0);
        });
        session.document().scenarioProperty().subscribe(() -> show());
        show();
    }

    /** Puts the keyboard in the first number of the policies. */
    public void focusFirstPolicy() {
        Node field = Objects.requireNonNullElse(policies.lookup(".number"), policies.lookup(".fold"));
        field.requestFocus();
        Ui.scrollTo(this, field);
    }

    private static String kindOf(Settings policy) {
        List<Rule> rules = new Policy(policy).rules();
        return rules.size() == 1 ? rules.get(0).limiter().type().title().text() : rules.size() + " rules";
    }

    private void show() {
        Scenario scenario = session.document().scenario();
        sources.show(scenario);
        policies.show(scenario);
        whole.show(scenario.name(), "", false, scenario.settings());
    }

    private void addPolicy(String name, Spec<Algorithm> limiter) {
        policies.add(name, Policy.of(name, List.of(Rule.of(limiter))).settings(), UnaryOperator.identity());
    }

    public void addLog() {
        logs.add(session.prompts().openFiles("Add a log"));
    }

    /** Where the traffic has one client, a new source joins it, so that its requests meet the same limit. */
    public void addSource(dev.ratelab.traffic.pattern.TrafficPattern shape) {
        Optional<String> client = session.lab()
                .run()
                .map(Run::traffic)
                .filter(traffic -> traffic.clients() == 1)
                .map(traffic -> traffic.clientName(0));
        Settings source = Source.of(shape, shape.title().text()).settings();
        sources.add(
                shape.title().text(),
                client.map(name -> source.with(Source.CLIENT, name)).orElse(source),
                root -> ending(root, shape));
    }

    /** A pattern that never ends cannot run without a duration or a log to end it. */
    private Settings ending(Settings root, dev.ratelab.traffic.pattern.TrafficPattern added) {
        boolean ends = added.arrivals(Spec.starter(added).settings()).endNanos() != Durations.NEVER
                || root.has(Scenario.DURATION)
                || new Scenario(root)
                        .sources().stream()
                                .anyMatch(source ->
                                        !source.hidden() && !source.logs().isEmpty());
        long presentNanos =
                session.lab().run().map(run -> run.traffic().endNanos()).orElse(0L);
        return ends ? root : root.with(Scenario.DURATION, (presentNanos / Durations.MINUTE + 1) * Durations.MINUTE);
    }
}
