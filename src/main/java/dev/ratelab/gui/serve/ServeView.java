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
import javafx.animation.AnimationTimer;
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
    private final MenuButton client = Ui.named(new MenuButton(MOST_REJECTED), "The client whose state is drawn");
    private final Label address = Ui.label("", "lane-title");
    private final Label totals = Ui.label("", "muted");
    private final Label problem = Ui.paragraph("", "problem");
    private final Label notes = Ui.paragraph("", "note");
    private final VBox root;
    private final AnimationTimer frames = new AnimationTimer() {
        @Override
        public void handle(long pulseNanos) {
            lanes.frame(pulseNanos);
            if (pulseNanos - statusNanos >= STATUS_EVERY_NANOS) {
                showStatus(pulseNanos);
            }
        }
    };
    private long statusNanos;
    private long statusRequests;

    public ServeView(Session session) {
        this.session = session;
        model = new ServeViewModel(session);
        lanes = Ui.growing(new LiveLanes(session.look(), SPANS.get(1)));
        Node intro = intro();
        HBox status = statusRow();
        root = Ui.styled(new VBox(controls(), form, problem, notes, status, intro, lanes), "page");
        root.setMinSize(0, 0);
        model.serviceProperty().subscribe(service -> {
            Ui.reveal(intro, service.isEmpty());
            Ui.reveal(status, service.isPresent());
            Ui.reveal(lanes, service.isPresent());
            client.setText(MOST_REJECTED);
            statusRequests = 0;
            lanes.watch(service.map(Service::monitor));
        });
        model.runningProperty().subscribe(running -> {
            toggle.setText(running ? "Stop" : "Start");
            form.lock(running);
            showStatus(System.nanoTime());
        });
        model.refusalProperty().subscribe(() -> showStatus(System.nanoTime()));
    }

    private Node controls() {
        toggle.setId("serve-toggle");
        toggle.disableProperty().bind(model.busyProperty());
        form.setOnEnter(() -> {
            if (!model.runningProperty().get()) {
                toggle.fire();
            }
        });
        MenuButton policy = Ui.named(new MenuButton(), "The policy that answers. The others run beside it as shadows");
        policy.setId("serve-policy");
        policy.setMnemonicParsing(false);
        policy.textProperty().bind(model.servingProperty());
        session.document()
                .scenarioProperty()
                .subscribe(scenario -> policy.getItems()
                        .setAll(scenario.allPolicies().stream()
                                .map(each -> Ui.item(each.name(), () -> model.serve(each.name())))
                                .toList()));
        ToggleButton more = Ui.rigid(new ToggleButton("Options"));
        more.selectedProperty().subscribe(open -> Ui.reveal(form, open));
        Button save = Ui.rigid(Ui.button("Save log…", model::saveLog));
        save.disableProperty().bind(model.serviceProperty().map(Optional::isEmpty));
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
                Ui.named(save, "Saves every request so far as a native log, which replays to the same decisions"));
    }

    private HBox statusRow() {
        address.setId("serve-address");
        totals.setId("serve-totals");
        Button copy = Ui.iconButton(
                Feather.COPY,
                "Copy a curl command",
                () -> model.serviceProperty()
                        .get()
                        .ifPresent(service ->
                                session.copy("curl -i -H 'X-API-Key: alice' " + service.url(), "a curl command")));
        client.setMnemonicParsing(false);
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
        // Laid out by its row alone, so that a new count does not lay out the whole window.
        totals.setPrefWidth(0);
        totals.setMaxWidth(Double.MAX_VALUE);
        return Ui.row(Ui.rigid(address), copy, Ui.growing(totals), client, span);
    }

    private static String last(long nanos) {
        return "Last " + Durations.label(nanos);
    }

    private void follow(Optional<String> name) {
        client.setText(name.map(Words::printable).orElse(MOST_REJECTED));
        model.serviceProperty().get().ifPresent(service -> service.monitor().follow(name));
    }

    private static Node intro() {
        return Ui.card(
                Ui.label("Put a policy in front of real requests", "card-title"),
                Ui.paragraph(
                        "Start serves the chosen policy on this machine, and answers any path with 200 or 429. The other"
                                + " policies run beside it as shadows, and edits to the cards apply at once."),
                Ui.paragraph("curl -i -H 'X-API-Key: alice' http://127.0.0.1:8080/", "code"),
                Ui.paragraph(
                        "The client is the X-API-Key header, or without it the address. The k6 test sends this"
                                + " scenario's traffic. Under Options, a Redis shares the limit between several servers.",
                        "muted"));
    }

    private void toggle() {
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

    public ServeViewModel model() {
        return model;
    }

    @Override
    public Node node() {
        return root;
    }

    @Override
    public void shown(boolean inFront) {
        if (inFront) {
            frames.start();
        } else {
            frames.stop();
        }
    }

    @Override
    public boolean mayClose() {
        return model.mayDropLog();
    }

    @Override
    public void close() {
        frames.stop();
        model.close();
    }
}
