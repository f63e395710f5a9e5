package dev.ratelab.gui.serve;

import atlantafx.base.theme.Styles;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Ui;
import dev.ratelab.gui.View;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Words;
import dev.ratelab.serve.Monitor;
import dev.ratelab.serve.Service;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.animation.Animation;
import javafx.animation.KeyFrame;
import javafx.animation.Timeline;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;

/** The server's controls, above the lanes that real requests stream into. */
public final class ServeView implements View {
    private static final long STATUS_EVERY_NANOS = Durations.SECOND / 2;
    private static final List<Long> SPANS =
            List.of(10 * Durations.SECOND, 30 * Durations.SECOND, 2 * Durations.MINUTE, Monitor.LONGEST_SPAN_NANOS);
    private static final String MOST_REJECTED = "Most rejected client";

    private final Session session;
    private final ServeViewModel model;
    private final OptionsForm form = new OptionsForm();
    private final LiveLanes lanes;
    private final Button toggle = Ui.rigid(Ui.button("Start", this::toggle, Styles.ACCENT));
    private final MenuButton client = Ui.menuButton("The client whose state is drawn");
    private final Label address = Ui.label("", "lane-title");
    private final Label totals = Ui.label("", "muted");
    private final Label problem = Ui.paragraph("", "problem");
    private final Label notes = Ui.paragraph("", "note");
    private final Button save;
    private final Button replay;
    private final LiveInspector inspector;
    private final HBox root;
    private final Timeline poll = new Timeline(new KeyFrame(
            javafx.util.Duration.millis((double) STATUS_EVERY_NANOS / Durations.MILLISECOND),
            event -> showStatus(System.nanoTime())));
    private boolean inFront;
    private long statusNanos;
    private long statusRequests;

    public ServeView(Session session) {
        this.session = session;
        model = new ServeViewModel(session);
        inspector = new LiveInspector(session);
        lanes = Ui.growing(new LiveLanes(
                session.look(),
                SPANS.get(1),
                click -> model.serviceProperty().get().ifPresent(service -> inspector.explain(service, click))));
        inspector
                .selectionProperty()
                .subscribe(selection -> lanes.select(
                        selection.map(at -> at.explanation().request().timeNanos())));
        save = Ui.named(
                Ui.rigid(Ui.button("Save log…", model::saveLog)),
                "Saves every request so far as a native log, which replays to the same decisions");
        replay = Ui.named(
                Ui.rigid(Ui.button("Replay…", model::replay)), "Saves the log, and opens it in the other views");
        poll.setCycleCount(Animation.INDEFINITE);
        Node intro = intro();
        HBox status = statusRow();
        VBox page = Ui.growing(Ui.styled(new VBox(controls(), form, problem, notes, status, intro, lanes), "page"));
        page.setMinSize(0, 0);
        page.setPrefWidth(0);
        root = new HBox(page, inspector.node());
        root.setMinSize(0, 0);
        model.serviceProperty().subscribe(service -> {
            Ui.reveal(intro, service.isEmpty());
            Ui.reveal(status, service.isPresent());
            Ui.reveal(lanes, service.isPresent());
            client.setText(MOST_REJECTED);
            statusRequests = 0;
            inspector.clear();
            lanes.watch(service.map(Service::monitor));
        });
        model.runningProperty().subscribe(running -> {
            toggle.setText(running ? "Stop" : "Start");
            form.lock(running);
            keepUp();
        });
        // Requests that were under way are answered as the server stops.
        model.busyProperty().subscribe(this::keepUp);
        model.refusalProperty().subscribe(() -> showStatus(System.nanoTime()));
    }

    /** Timers run only while there is something to watch. */
    private void keepUp() {
        boolean moving = inFront && model.runningProperty().get();
        lanes.setMoving(moving);
        if (moving) {
            poll.play();
        } else {
            poll.stop();
        }
        showStatus(System.nanoTime());
    }

    private Node controls() {
        toggle.setId("serve-toggle");

        form.setOnEnter(() -> {
            if (!model.runningProperty().get()) {
                toggle.fire();
            }
        });
        MenuButton policy = Ui.menuButton("The policy that answers. The others run beside it as shadows");
        policy.setId("serve-policy");
        policy.setMinWidth(80);
        policy.textProperty().bind(model.servingProperty());
        session.document()
                .scenarioProperty()
                .subscribe(scenario -> policy.getItems()
                        .setAll(scenario.allPolicies().stream()
                                .map(each -> Ui.item(each.name(), () -> model.serve(each.name())))
                                .toList()));
        ToggleButton more = Ui.rigid(new ToggleButton("Options"));
        more.selectedProperty().subscribe(open -> Ui.reveal(form, open));

        return Ui.row(
                toggle,
                policy,
                Ui.rigid(Ui.label("on port", "muted")),
                form.port(),
                more,
                Ui.spacer(),
                Ui.named(
                        Ui.rigid(Ui.button("k6 test…", model::saveLoadTest)),
                        "Saves the scenario's traffic as a load test of this server"),
                save,
                replay);
    }

    private HBox statusRow() {
        address.setId("serve-address");
        totals.setId("serve-totals");
        Button copy = Ui.iconButton(
                Feather.COPY,
                "Copy a curl command",
                () -> model.serviceProperty()
                        .get()
                        .ifPresent(service -> session.copy(service.curlCommand(), "a curl command")));

        client.setMaxWidth(220);
        client.getItems().add(new MenuItem());
        client.setOnShowing(event -> client.getItems()
                .setAll(Stream.concat(
                                Stream.of(Optional.<String>empty()),
                                lanes.clients().stream().map(Optional::of))
                        .map(name -> Ui.item(name.map(Words::printable).orElse(MOST_REJECTED), () -> follow(name)))
                        .toList()));
        MenuButton span = Ui.rigid(Ui.named(new MenuButton(last(SPANS.get(1))), "How much time the lanes show"));
        SPANS.forEach(nanos -> span.getItems().add(Ui.item(last(nanos), () -> {
            span.setText(last(nanos));
            lanes.showLast(nanos);
        })));
        Button live = Ui.rigid(Ui.button("Back to now", lanes::showAll, Styles.ACCENT, Styles.BUTTON_OUTLINED));
        lanes.heldProperty().subscribe(held -> {
            Ui.reveal(live, held.isPresent());
            Ui.reveal(span, held.isEmpty());
        });
        // Laid out by its row alone, so that a new count does not lay out the whole window.
        totals.setPrefWidth(0);
        totals.setMaxWidth(Double.MAX_VALUE);
        return Ui.row(Ui.rigid(address), copy, Ui.growing(totals), client, span, live);
    }

    private static String last(long nanos) {
        return "Last " + Durations.label(nanos);
    }

    private void follow(Optional<String> name) {
        client.setText(name.map(Words::printable).orElse(MOST_REJECTED));
        model.serviceProperty().get().ifPresent(service -> service.monitor().follow(name));
        lanes.refresh();
    }

    private static Node intro() {
        return Ui.card(
                Ui.label("Put a policy in front of real requests", "card-title"),
                Ui.paragraph(
                        "Start serves the chosen policy on this machine, and answers any path with 200 or 429. The other"
                                + " policies run beside it as shadows, and edits to the cards apply at once."),
                Ui.paragraph("curl -i -H 'X-API-Key: alice' http://127.0.0.1:8080/", "code"),
                Ui.paragraph(
                        "Unless the policy's Identify says otherwise, the client is the X-API-Key header, or without it the address. The k6 test sends this"
                                + " scenario's traffic. Under Options, a Redis shares the limit between several servers.",
                        "muted"));
    }

    private void toggle() {
        // Ignored rather than disabled, which would send the keyboard's focus elsewhere.
        if (model.busyProperty().get()) {
            return;
        }
        if (model.runningProperty().get()) {
            model.stop();
        } else {
            model.start(form.typed());
        }
    }

    private void showStatus(long nowNanos) {
        Optional<Service> service = model.serviceProperty().get();
        Optional<Service> live =
                service.filter(unused -> model.runningProperty().get());
        show(
                problem,
                model.refusalProperty().get().or(() -> live.flatMap(Service::problem)).stream()
                        .toList());
        show(notes, live.map(Service::notes).orElse(List.of()));
        List.of(save, replay)
                .forEach(button -> button.setDisable(
                        service.filter(each -> each.totals().requests() > 0).isEmpty()));
        address.setText(live.map(Service::url).orElse("Stopped"));
        service.map(Service::totals).ifPresent(now -> {
            double perSecond =
                    (now.requests() - statusRequests) * 1e9 / Math.max(STATUS_EVERY_NANOS, nowNanos - statusNanos);
            totals.setText(
                    now.requests() == 0
                            ? live.isPresent() ? "waiting for the first request" : "no request came"
                            : (live.isPresent() ? Numbers.grouped(Math.round(perSecond)) + "/s · " : "")
                                    + Words.count(now.requests(), "request")
                                    + (now.undecided() == 0
                                            ? ""
                                            : ", " + Numbers.grouped(now.undecided()) + " undecided")
                                    + (service.get().shared() ? " · through Redis" : ""));
            statusRequests = now.requests();
        });
        statusNanos = nowNanos;
    }

    private static void show(Label label, List<String> sentences) {
        Ui.reveal(label, !sentences.isEmpty());
        label.setText(sentences.stream().map(text -> Ui.sentence(text) + ".").collect(Collectors.joining(" ")));
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean now) {
        inFront = now;
        keepUp();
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
