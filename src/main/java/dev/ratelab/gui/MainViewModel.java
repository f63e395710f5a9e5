package dev.ratelab.gui;

import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import java.util.Optional;
import java.util.Set;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.BooleanBinding;
import javafx.beans.property.BooleanProperty;
import javafx.beans.value.ObservableValue;

/** What the frame around the views decides: its title, which tabs can be chosen, and when a view has nothing to show. */
final class MainViewModel {
    /** In a narrower window, the cards would leave too little room for a wide view. */
    private static final double ROOMY_WIDTH = 1080;

    private final Session session;
    private final ObservableValue<Message> title;

    /** Whether the cards were folded for lack of room, and not by the user. */
    private boolean foldedForRoom;

    /** Why a view has nothing to show, and what the user can do about it. */
    record EmptyState(Cause cause, Message title, Message advice) {}

    enum Cause {
        RUN_FAILED,
        POLICIES_HIDDEN,
        NO_REQUESTS
    }

    MainViewModel(Session session) {
        this.session = session;
        BooleanBinding unsaved = session.document.unsaved();
        title = Bindings.createObjectBinding(
                () -> Message.of(unsaved.get() ? "gui.window.titleUnsaved" : "gui.window.title", scenarioName()),
                unsaved,
                session.document.scenarioProperty());
        session.appearance.cardsFolded.subscribe(folded -> foldedForRoom &= folded);
    }

    ObservableValue<Message> title() {
        return title;
    }

    String scenarioName() {
        return Words.printable(session.scenario().name());
    }

    /** While a lesson waits for a prediction, the tabs that would show the answer cannot be chosen. */
    boolean canShow(ViewTab tab) {
        return !session.concealed.get() || tab == ViewTab.SIMULATE || tab == ViewTab.LESSONS;
    }

    void show(ViewTab tab) {
        session.show(canShow(tab) ? tab : ViewTab.SIMULATE);
    }

    /** Shows the lanes before the action, so that the user sees its effect. A lesson's prediction must come first. */
    void inLanes(Runnable action) {
        session.show(ViewTab.SIMULATE);
        if (!session.concealed.get()) {
            action.run();
        }
    }

    boolean isNarrow(double windowWidth) {
        return windowWidth > 0 && windowWidth / session.appearance.scale() < ROOMY_WIDTH;
    }

    /** Folds the cards when a view lacks room, and unfolds them afterwards unless the user had folded them. */
    void setCramped(boolean cramped) {
        BooleanProperty folded = session.appearance.cardsFolded;
        if (cramped ? !folded.get() : foldedForRoom) {
            folded.set(cramped);
            foldedForRoom = cramped;
        }
    }

    /** Empty if a view with these needs can be shown. */
    Optional<EmptyState> emptyState(Set<View.Need> needs) {
        Optional<InputException> problem = session.runner.problemProperty().get();
        if (problem.isPresent() && !needs.isEmpty()) {
            return Optional.of(new EmptyState(
                    Cause.RUN_FAILED,
                    Message.of("gui.window.notRun"),
                    Message.of("gui.window.notRunAdvice", problem.get().problem())));
        }
        Optional<FinishedRun> run = session.run();
        if (needs.contains(View.Need.POLICY)
                && run.isPresent()
                && run.get().policies().isEmpty()) {
            return Optional.of(new EmptyState(
                    Cause.POLICIES_HIDDEN,
                    Message.of("gui.window.allHidden"),
                    Message.of("gui.window.allHiddenAdvice")));
        }
        return run.filter(now ->
                        needs.contains(View.Need.REQUESTS) && !now.recordings().isEmpty() && now.requestsPerPass() == 0)
                .map(now -> new EmptyState(
                        Cause.NO_REQUESTS,
                        Message.of("gui.window.noRequests"),
                        Message.of("gui.window.noRequestsAdvice")));
    }
}
