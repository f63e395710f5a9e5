package dev.ratelab.gui.log;

import dev.ratelab.gui.Session;
import dev.ratelab.gui.Worker;
import dev.ratelab.log.LogFacts;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.SettingsPath;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Attack;
import dev.ratelab.traffic.Source;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.SimpleBooleanProperty;

/** A log that is about to be replayed: the options as they stand, and what the log holds under them. */
public final class LogPreview {
    private static final int STEPS = 1000;

    /** Puts the log, and the attack if there is one, in a scenario. */
    @FunctionalInterface
    interface Placement {
        Scenario place(Scenario scenario, Source log);
    }

    private final Session session;
    private final Worker worker;
    private final Placement placement;
    private final ReadOnlyObjectWrapper<Optional<LogFacts>> facts = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyObjectWrapper<Optional<InputException>> problem =
            new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyBooleanWrapper finished = new ReadOnlyBooleanWrapper();
    private final BooleanProperty attacks = new SimpleBooleanProperty();
    private final Map<String, String> attack = new LinkedHashMap<>(Map.of("rate", "50/s"));
    private Source log;
    private boolean loading;
    private boolean accepted;
    private volatile double share;

    LogPreview(Session session, Worker worker, Source log, Placement placement) {
        this.session = session;
        this.worker = worker;
        this.log = log;
        this.placement = placement;
        load();
    }

    private void load() {
        Source wanted = log;
        loading = true;
        share = 0;
        worker.submit(
                STEPS,
                progress -> session.lab().logs().inspect(wanted, requests -> progress.advanced(0), next -> {
                    progress.advanced((long) (STEPS * next) - (long) (STEPS * share));
                    share = next;
                }),
                found -> loaded(wanted, Optional.of(found), Optional.empty()),
                bad -> loaded(wanted, Optional.empty(), Optional.of(bad)));
    }

    private void loaded(Source wanted, Optional<LogFacts> found, Optional<InputException> bad) {
        if (wanted.equals(log)) {
            loading = false;
            facts.set(found);
            problem.set(bad);
            if (accepted) {
                accept();
            }
        }
    }

    Source log() {
        return log;
    }

    /** Throws if the text is no value of the option. */
    public void set(Param<?> option, String text) {
        Settings next = log.settings().withText(option, text);
        if (option.usualText().equals(Optional.of(next.text(option)))) {
            next = next.without(option);
        }
        if (!next.equals(log.settings())) {
            log = new Source(next);
            load();
        }
    }

    /** Whether synthetic traffic is laid over the log. */
    public BooleanProperty attacksProperty() {
        return attacks;
    }

    String attack(String field) {
        return attack.getOrDefault(field, "");
    }

    /** Throws if the attack would be impossible. */
    public void setAttack(String field, String text) {
        Map<String, String> next = new LinkedHashMap<>(attack);
        next.put(field, text);
        Attack.of(next);
        attack.put(field, text);
    }

    public ReadOnlyObjectProperty<Optional<LogFacts>> factsProperty() {
        return facts.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Optional<InputException>> problemProperty() {
        return problem.getReadOnlyProperty();
    }

    ReadOnlyBooleanProperty busyProperty() {
        return worker.busyProperty();
    }

    /** How much of the log has been read, from 0 to 1. */
    double share() {
        return share;
    }

    /** Becomes true once the log is in the scenario. */
    public ReadOnlyBooleanProperty finishedProperty() {
        return finished.getReadOnlyProperty();
    }

    /** Puts the log in the scenario, as soon as it is known to be readable with the present options. */
    public void accept() {
        accepted = loading;
        if (!loading && facts.get().isPresent()) {
            finished.set(session.attempt(() -> session.document().restart(this::placed)));
        }
    }

    private Scenario placed(Scenario scenario) {
        Scenario withLog = placement.place(scenario, log);
        return !attacks.get()
                ? withLog
                : withLog.change(
                        Scenario.ROOT,
                        root -> SettingsPath.withItems(
                                root,
                                Scenario.TRAFFIC,
                                sources -> sources.add(Attack.of(attack).settings())));
    }

    public void cancel() {
        accepted = false;
        worker.stop();
    }
}
