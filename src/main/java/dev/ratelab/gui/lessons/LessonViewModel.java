package dev.ratelab.gui.lessons;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.files.FileActions;
import dev.ratelab.gui.session.FinishedRun;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.model.field.Settings;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javafx.application.Platform;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Starts lessons, and keeps a student's progress in the open one: the prediction, the step and the goals that are met. */
public final class LessonViewModel {
    enum GoalState {
        OPEN,
        MET,
        /** The student has edited something that this goal does not allow them to change. */
        BLOCKED
    }

    final ObjectProperty<Optional<Lesson>> lesson = new SimpleObjectProperty<>(Optional.empty());
    final ObjectProperty<Optional<String>> predicted = new SimpleObjectProperty<>(Optional.empty());
    final IntegerProperty step = new SimpleIntegerProperty();

    /** One state for each goal of the open lesson. */
    final ObjectProperty<List<GoalState>> goalStates = new SimpleObjectProperty<>(List.of());

    private final Session session;
    private final FileActions files;

    /** A goal stays met, so that the student can undo its settings for the next goal. */
    private final Set<Goal> met = new HashSet<>();

    public LessonViewModel(Session session, FileActions files) {
        this.session = session;
        this.files = files;
        files.onLesson(this::open);
        session.document.generationProperty().subscribe((before, now) -> leave());
        session.document.scenarioProperty().subscribe(this::updateGoalStates);
        session.runner.runProperty().subscribe((before, now) -> {
            now.ifPresent(this::checkGoals);
            if (before.isEmpty() && lesson.get().isPresent() && prediction().isEmpty()) {
                // The lanes start playing every new scenario, and the lesson must move the playhead after that.
                Platform.runLater(this::begin);
            }
        });
    }

    void chooseFile() {
        List<Path> chosen = session.prompts.openFiles(Message.of("gui.lessons.list.openTitle"));
        chosen.stream().findFirst().ifPresent(file -> session.attempt(() -> open(file)));
    }

    void open(Path file) {
        start(LessonFile.read(file));
        session.document.addSourceFile(file);
    }

    void start(Lesson next) {
        if (!files.replace(next.scenario(), Optional.empty())) {
            return;
        }
        session.concealed.set(next.prediction().isPresent());
        lesson.set(Optional.of(next));
        updateGoalStates();
        session.show(ViewTab.SIMULATE);
        pauseAt(0);
    }

    /** Ends the lesson, and keeps its scenario open. */
    void leave() {
        lesson.set(Optional.empty());
        predicted.set(Optional.empty());
        step.set(0);
        met.clear();
        updateGoalStates();
        session.concealed.set(false);
    }

    void predict(String choice) {
        predicted.set(Optional.of(choice));
        session.concealed.set(false);
        begin();
    }

    boolean predictedRight() {
        return predicted.get().equals(prediction().map(prediction -> prediction.get(Lesson.ANSWER)));
    }

    /** The right answer and its reason, once the student has predicted. */
    Optional<Message> feedback() {
        String key = predictedRight() ? "gui.lessons.panel.right" : "gui.lessons.panel.wrong";
        Optional<Settings> answered = predicted.get().flatMap(choice -> prediction());
        return answered.map(asked -> Message.of(key, asked.get(Lesson.ANSWER), asked.get(Lesson.BECAUSE)));
    }

    private Optional<Settings> prediction() {
        return lesson.get().flatMap(Lesson::prediction);
    }

    /** Plays from the start, unless the first step is about one instant. */
    private void begin() {
        long firstNanos = session.run().map(run -> run.traffic().firstNanos()).orElse(0L);
        session.playback.playFromJustBefore(firstNanos);
        goTo(0);
    }

    /** Shows a step, and moves the playhead to the instant that the step is about. */
    void goTo(int index) {
        step.set(index);
        lesson.get().flatMap(open -> open.steps().get(index).find(Lesson.AT)).ifPresent(this::pauseAt);
    }

    private void pauseAt(long nanos) {
        session.playback.pause();
        session.playback.seek(nanos);
    }

    /** Puts the lesson's own scenario back. This can be undone. */
    void reset() {
        session.document.edit(edited -> original());
    }

    void solve(Goal goal) {
        session.document.edit(edited -> goal.solved(original()));
    }

    private List<Goal> goals() {
        return lesson.get().map(Lesson::goals).orElse(List.of());
    }

    private Scenario original() {
        return lesson.get().orElseThrow().scenario();
    }

    private void checkGoals(FinishedRun run) {
        goals().stream().filter(goal -> goal.metBy(run.results(), original())).forEach(met::add);
        updateGoalStates();
    }

    private void updateGoalStates() {
        goalStates.set(goals().stream().map(this::state).toList());
    }

    private GoalState state(Goal goal) {
        boolean allowed = goal.allows(session.scenario(), original());
        return met.contains(goal) ? GoalState.MET : allowed ? GoalState.OPEN : GoalState.BLOCKED;
    }
}
