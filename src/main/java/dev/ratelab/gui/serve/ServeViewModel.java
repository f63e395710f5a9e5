package dev.ratelab.gui.serve;

import dev.ratelab.gui.Prompts;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.View;
import dev.ratelab.gui.Worker;
import dev.ratelab.gui.export.ExportActions;
import dev.ratelab.gui.log.LogActions;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.k6.K6Script;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.serve.Service;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.ReadOnlyBooleanWrapper;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.beans.property.ReadOnlyStringProperty;
import javafx.beans.property.ReadOnlyStringWrapper;

/** Starts and stops the server, and keeps it serving what the cards say. */
public final class ServeViewModel {
    private final Session session;
    private final Worker worker;
    private final ReadOnlyObjectWrapper<Optional<Service>> service = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyBooleanWrapper running = new ReadOnlyBooleanWrapper();
    private final ReadOnlyObjectWrapper<Optional<String>> refusal = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyStringWrapper serving = new ReadOnlyStringWrapper("");
    private int servingIndex;
    private volatile long savedRequests;

    public ServeViewModel(Session session) {
        this.session = session;
        worker = session.worker("Starting or stopping the server");
        session.document().generationProperty().addListener((unused, before, now) -> servingIndex = 0);
        session.document().scenarioProperty().subscribe(unused -> apply());
    }

    /** The running server, or the last one, whose lanes and log stay until the next starts. */
    public ReadOnlyObjectProperty<Optional<Service>> serviceProperty() {
        return service.getReadOnlyProperty();
    }

    public ReadOnlyBooleanProperty runningProperty() {
        return running.getReadOnlyProperty();
    }

    public ReadOnlyBooleanProperty busyProperty() {
        return worker.busyProperty();
    }

    /** Why the server did not start, or does not serve the last edit. */
    public ReadOnlyObjectProperty<Optional<String>> refusalProperty() {
        return refusal.getReadOnlyProperty();
    }

    /** The name of the policy that answers. */
    public ReadOnlyStringProperty servingProperty() {
        return serving.getReadOnlyProperty();
    }

    public void serve(String policy) {
        serving.set(policy);
        apply();
    }

    /** Found by name, so that it survives other cards coming and going; failing that by place, so that it survives a new name. */
    private Policy chosen() {
        List<Policy> all = session.document().scenario().allPolicies();
        int named = all.stream().map(Policy::name).toList().indexOf(serving.get());
        servingIndex = named >= 0 ? named : Math.min(servingIndex, all.size() - 1);
        serving.set(all.get(servingIndex).name());
        return all.get(servingIndex);
    }

    private void apply() {
        Policy policy = chosen();
        if (running.get()) {
            try {
                service.get().orElseThrow().change(session.document().scenario(), policy);
                refusal.set(Optional.empty());
            } catch (InputException e) {
                refusal.set(Optional.of(e.describe() + ". The last good policy is still being served"));
            }
        }
    }

    /** Starts the server with the options as they were typed. */
    public void start(Map<Param<?>, String> typed) {
        if (!mayDropLog()) {
            return;
        }
        Scenario scenario = session.document().scenario();
        Policy policy = chosen();
        worker.submit(
                0,
                progress -> unlessCancelled(
                        new Service(scenario, policy, parse(typed), EnumSet.allOf(Service.Extra.class)), progress),
                started -> {
                    service.get().ifPresent(Service::close);
                    savedRequests = 0;
                    service.set(Optional.of(started));
                    running.set(true);
                    apply();
                },
                problem -> refusal.set(Optional.of(problem.describe())));
    }

    /** A start that was cancelled must not leave a server running that nothing can stop. */
    private static Service unlessCancelled(Service started, Progress progress) {
        try {
            progress.advanced(0);
            return started;
        } catch (CancellationException e) {
            started.close();
            throw e;
        }
    }

    private static ServeOptions parse(Map<Param<?>, String> typed) {
        ServeOptions options = ServeOptions.USUAL;
        for (Map.Entry<Param<?>, String> field : typed.entrySet()) {
            ServeOptions before = options;
            options = InputException.within(field.getKey().name(), () -> before.with(field.getKey(), field.getValue()));
        }
        return options;
    }

    public void stop() {
        running.set(false);
        refusal.set(Optional.empty());
        service.get()
                .ifPresent(live -> worker.submit(
                        0,
                        progress -> {
                            live.stop();
                            return live;
                        },
                        stopped -> {},
                        session::complain));
    }

    public void saveLog() {
        saveLog(saved -> {});
    }

    /** Saves the log, and makes it the scenario's traffic, as an edit that can be undone. */
    public void replay() {
        saveLog(saved -> {
            session.lab().logs().refresh();
            if (session.attempt(
                    () -> session.document().restart(now -> LogActions.replace(now, Source.ofLog(saved))))) {
                session.viewProperty().set(View.SIMULATE);
                session.tell("Replaying " + saved + ". Undo brings the earlier traffic back.");
            }
        });
    }

    private void saveLog(Consumer<Path> then) {
        service.get()
                .ifPresent(live -> session.saveAs(
                        "Save the live run as a log",
                        "-live.csv",
                        (file, progress) -> {
                            long requests = live.totals().requests();
                            live.monitor().save(file);
                            savedRequests = requests;
                        },
                        then));
    }

    /** Whether the live run may go. Saving takes a while, so after choosing that the user asks again. */
    public boolean mayDropLog() {
        if (service.get()
                .filter(live -> live.totals().requests() > savedRequests)
                .isEmpty()) {
            return true;
        }
        Prompts.Unsaved answer = session.prompts().askAboutUnsaved("the log of the live run");
        if (answer == Prompts.Unsaved.SAVE) {
            saveLog();
        }
        return answer == Prompts.Unsaved.DISCARD;
    }

    /** Saves the scenario's traffic as a k6 test, aimed at the running server if there is one. */
    public void saveLoadTest() {
        ExportActions.saveLoadTest(
                session,
                chosen(),
                service.get().filter(unused -> running.get()).map(Service::url).orElse(K6Script.USUAL_URL));
    }

    /** Stops the server and lets go of its log, as the window closes. */
    public void close() {
        running.set(false);
        service.get().ifPresent(Service::close);
    }
}
