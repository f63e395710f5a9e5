package dev.ratelab.gui.lanes;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javafx.beans.binding.Bindings;
import javafx.beans.value.ObservableValue;

/** What is said above the lanes: what the scenario shows, why it cannot run, and anything else that the user should know. */
final class BannerViewModel {
    private static final int MOST_NOTES = 3;

    /** Each text is {@link Message#NONE} if there is nothing to say. */
    record Content(Message problem, Message description, List<Message> notes, Message following) {
        static final Content EMPTY = new Content(Message.NONE, Message.NONE, List.of(), Message.NONE);
    }

    private final Session session;
    private final ObservableValue<Boolean> inLesson;
    private final ObservableValue<Content> content;

    BannerViewModel(Session session, ObservableValue<Boolean> inLesson) {
        this.session = session;
        this.inLesson = inLesson;
        content = Bindings.createObjectBinding(
                () -> new Content(
                        problem(),
                        description(),
                        session.runner().run().map(BannerViewModel::notes).orElse(List.of()),
                        following()),
                session.runner().runProperty(),
                session.runner().problemProperty(),
                session.clientProperty(),
                session.concealedProperty(),
                session.appearance().largeProperty(),
                inLesson);
    }

    ObservableValue<Content> content() {
        return content;
    }

    private Message problem() {
        String key =
                session.runner().run().isPresent() ? "gui.lanes.banner.problemWithOldRun" : "gui.lanes.banner.problem";
        return session.runner()
                .problemProperty()
                .get()
                .map(problem -> Message.of(key, problem.problem()))
                .orElse(Message.NONE);
    }

    /** A lesson has its own text, and large text leaves no room for a description. */
    private Message description() {
        if (session.concealedProperty().get()) {
            return Message.of("gui.lanes.banner.concealed");
        }
        return session.runner()
                .run()
                .flatMap(run -> run.scenario().settings().find(Scenario.DESCRIPTION))
                .filter(unused -> !inLesson.getValue()
                        && !session.appearance().largeProperty().get())
                .map(Message::verbatim)
                .orElse(Message.NONE);
    }

    private static List<Message> notes(FinishedRun run) {
        List<Message> notes = new ArrayList<>();
        if (run.recordings().isEmpty()) {
            notes.add(Message.of("gui.lanes.banner.allHidden"));
        } else if (run.requestsPerPass() == 0) {
            notes.add(Message.of("gui.lanes.banner.noRequests"));
        }
        Results results = run.results();
        List<Message> findings = Stream.concat(
                        results.checks().stream()
                                .filter(check -> !check.met())
                                .map(check -> Message.of("gui.lanes.banner.notMet", check.description())),
                        results.notes().stream().map(remark -> Message.of("gui.lanes.banner.note", remark)))
                .toList();
        findings.stream().limit(MOST_NOTES).forEach(notes::add);
        if (findings.size() > MOST_NOTES) {
            notes.add(Message.of("gui.lanes.banner.moreNotes", findings.size() - MOST_NOTES));
        }
        return notes;
    }

    private Message following() {
        return session.clientProperty()
                .get()
                .map(client -> Message.of("gui.lanes.banner.following", client))
                .orElse(Message.NONE);
    }
}
