package dev.ratelab.gui.compare;

import atlantafx.base.theme.Tweaks;
import dev.ratelab.analysis.PolicyDiff;
import dev.ratelab.gui.Grids;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Staleness;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.Worker;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.DiffText;
import dev.ratelab.sim.RunSetup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;

/** Who is newly refused or admitted when one policy replaces another, and the requests of the chosen client. */
final class DiffPane extends VBox {
    private static final int MOST_REQUESTS = 1000;

    private final Session session;
    private final Worker differ;
    private final Worker lister;
    private final ComboBox<String> from = Ui.named(new ComboBox<>(), "The present policy");
    private final ComboBox<String> to = Ui.named(new ComboBox<>(), "The proposed policy");
    private final VBox verdict = new VBox();
    private final Label listed = Ui.label("", "muted");
    private final TableView<PolicyDiff.Row> clients = Grids.table("Clients whose requests change");
    private final TableView<PolicyDiff.Change> requests = Grids.table("The chosen client's changed requests");
    private final HBox tables;
    private final VBox body;
    private final Label hint =
            Ui.paragraph("Change a setting or add a second policy, and this lists who is newly refused.", "muted");
    private final Staleness staleness;

    /** The run's policies, and those that were edited as they were before. */
    private Map<String, Policy> choices = Map.of();

    /** Until the user picks a pair, it follows the edits. */
    private boolean picked;

    private Optional<Run> run = Optional.empty();
    private Optional<PolicyDiff> diff = Optional.empty();
    private boolean filling;

    DiffPane(Session session) {
        this.session = session;
        differ = session.worker("Finding what changes");
        lister = session.worker("Listing requests");
        addColumns();
        for (ComboBox<String> side : List.of(from, to)) {
            side.valueProperty().subscribe(() -> {
                picked |= !filling;
                compare();
            });
        }
        session.document().generationProperty().subscribe(() -> picked = false);
        clients.getSelectionModel().selectedItemProperty().addListener((unused, before, now) -> listRequests());
        Button show = Ui.rigid(Ui.button("Explain this request", this::explain, "link"));
        show.disableProperty()
                .bind(requests.getSelectionModel().selectedItemProperty().isNull());
        Grids.onOpen(requests, this::explain);
        clients.setPrefWidth(520);
        requests.setPrefWidth(380);
        tables = Ui.styled(new HBox(Ui.growing(clients), Ui.growing(requests)), "diff-tables");
        HBox foot = Ui.row(Ui.spacer(), listed, show);
        tables.visibleProperty().subscribe(shown -> Ui.reveal(foot, shown));
        Ui.reveal(tables, false);
        staleness = new Staleness(verdict, tables, foot);
        Button save = Ui.rigid(Ui.button("Save the requests as CSV…", this::save, "link"));
        HBox heading = Ui.row(
                Ui.rigid(Ui.label("What changes from", "card-title")),
                from,
                Ui.rigid(Ui.label("to", "card-title")),
                to,
                Ui.spacer(),
                save);
        body = Ui.styled(new VBox(heading, verdict, tables, foot), "page-part");
        getChildren().addAll(hint, body);

        getStyleClass().addAll("panel", "diff");
    }

    private void addColumns() {
        Grids.column(clients, "client", 200, PolicyDiff.Row::name, Words::printable);
        count("requests", PolicyDiff.Row::requests);
        count("refused before", PolicyDiff.Row::refusedBefore);
        count("newly refused", PolicyDiff.Row::newlyRefused);
        count("newly admitted", PolicyDiff.Row::newlyAdmitted);
        Grids.column(
                requests,
                "at",
                100,
                PolicyDiff.Change::timeNanos,
                nanos -> Durations.clock(nanos, Durations.MILLISECOND));
        Grids.column(
                requests,
                "request",
                180,
                change -> change.call().method() + " " + change.call().path(),
                Words::printable);
        Grids.column(requests, "is", 140, DiffText::word, word -> word);
    }

    private void count(String title, Function<PolicyDiff.Row, Long> value) {
        Ui.styled(Grids.column(clients, title, 110, value, Numbers::grouped), Tweaks.ALIGN_RIGHT);
    }

    /** Follows this run, or rests if there is none. */
    void show(Optional<Run> next) {
        choices = new LinkedHashMap<>();
        List<Policy> policies = next.map(each -> each.scenario().policies()).orElse(List.of());
        policies.forEach(policy -> choices.put(policy.name(), policy));
        List<String> pair = choices.keySet().stream().limit(2).toList();
        String edited = session.document()
                .scenario()
                .allPolicies()
                .get(session.document().lastEditedPolicy())
                .name();
        for (Policy policy : policies) {
            Optional<Policy> before = session.document().beforeEdits(policy);
            if (before.isPresent()) {
                String name = Words.unique(policy.name() + " as it was", choices.keySet());
                choices.put(name, new Policy(before.get().settings().with(Policy.NAME, name)));
                pair = policy.name().equals(edited) || pair.size() < 2 ? List.of(name, policy.name()) : pair;
            }
        }
        run = next.filter(unused -> choices.size() > 1);
        diff = diff.filter(unused -> run.isPresent());
        Ui.reveal(this, !choices.isEmpty());
        Ui.reveal(hint, run.isEmpty());
        Ui.reveal(body, run.isPresent());
        if (run.isPresent()) {
            offer(
                    picked && choices.containsKey(from.getValue()) && choices.containsKey(to.getValue())
                            ? List.of(from.getValue(), to.getValue())
                            : pair);
        }
        compare();
    }

    private void offer(List<String> pair) {
        filling = true;
        if (!from.getItems().equals(List.copyOf(choices.keySet()))) {
            from.getItems().setAll(choices.keySet());
            to.getItems().setAll(choices.keySet());
        }
        from.setValue(pair.get(0));
        to.setValue(pair.get(1));
        filling = false;
    }

    private void compare() {
        if (run.isEmpty() || filling) {
            differ.stop();
            return;
        }
        RunSetup any = run.get().policies().get(0).setup();
        Policy before = Objects.requireNonNull(choices.get(from.getValue()));
        Policy after = Objects.requireNonNull(choices.get(to.getValue()));
        staleness.outdated();
        differ.submit(
                3 * any.traffic().expected(),
                progress -> PolicyDiff.of(any.with(before), after, progress),
                this::present,
                session::complain);
    }

    private void present(PolicyDiff found) {
        Optional<String> chosen = chosenClient();
        diff = Optional.of(found);
        staleness.fresh();
        verdict.getChildren()
                .setAll(DiffText.verdict(found).stream().map(Ui::paragraph).toList());
        DiffText.notes(found).forEach(note -> verdict.getChildren().add(Ui.paragraph(Ui.sentence(note), "muted")));
        clients.getItems().setAll(found.clients());
        clients.sort();
        Ui.reveal(tables, !found.clients().isEmpty());
        clients.getSelectionModel()
                .select(IntStream.range(0, clients.getItems().size())
                        .filter(row -> chosen.equals(
                                Optional.of(clients.getItems().get(row).name())))
                        .findFirst()
                        .orElse(0));
        listRequests();
    }

    private Optional<String> chosenClient() {
        return Optional.ofNullable(clients.getSelectionModel().getSelectedItem())
                .map(PolicyDiff.Row::name);
    }

    private void listRequests() {
        PolicyDiff.Row row = clients.getSelectionModel().getSelectedItem();
        if (row == null || diff.isEmpty()) {
            lister.stop();
            requests.getItems().clear();
            return;
        }
        PolicyDiff found = diff.get();
        long changed = row.newlyRefused() + row.newlyAdmitted();
        lister.submit(
                found.traffic().expected(),
                progress -> found.firstChanges(found.traffic().findClient(row.name()), MOST_REQUESTS, progress),
                changes -> {
                    requests.getItems().setAll(changes);
                    requests.getSelectionModel().selectFirst();
                    listed.setText(
                            (changes.size() < changed ? "The first " + Numbers.grouped(changes.size()) + " of " : "")
                                    + Words.count(changed, "request") + " of " + Words.printable(row.name()));
                },
                session::complain);
    }

    private void explain() {
        PolicyDiff.Change change = requests.getSelectionModel().getSelectedItem();
        if (change != null) {
            session.ask(change.client(), new Session.Why(to.getValue(), OptionalInt.of(change.id())));
        }
    }

    private void save() {
        diff.ifPresent(found -> session.saveAs("Save the requests that change", "-changes.csv", (file, progress) -> {
            progress.expect(found.traffic().expected());
            DiffText.saveChanges(file, found, progress);
        }));
    }
}
