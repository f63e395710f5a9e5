package dev.ratelab.gui.lessons;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.gui.FileActions;
import dev.ratelab.gui.Run;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.View;
import dev.ratelab.scenario.LessonFile;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import javafx.application.Platform;
import javafx.beans.property.ReadOnlyIntegerProperty;
import javafx.beans.property.ReadOnlyIntegerWrapper;
import javafx.beans.property.ReadOnlyObjectProperty;
import javafx.beans.property.ReadOnlyObjectWrapper;
import javafx.collections.FXCollections;
import javafx.collections.ObservableSet;

/** A student's way through the lesson that is open: the prediction, the step reached and the goals met. */
public final class Course {
    private final Session session;
    private final FileActions files;
    private final ReadOnlyObjectWrapper<Optional<Lesson>> lesson = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyObjectWrapper<Optional<String>> predicted = new ReadOnlyObjectWrapper<>(Optional.empty());
    private final ReadOnlyIntegerWrapper step = new ReadOnlyIntegerWrapper();

    /** A goal stays met once it has been, so that the next can undo it. */
    private final ObservableSet<Goal> met = FXCollections.observableSet(new HashSet<>());

    public Course(Session session, FileActions files) {
        this.session = session;
        this.files = files;
        session.document().generationProperty().addListener((unused, before, now) -> leave());
        session.lab().runProperty().addListener((unused, before, now) -> {
            now.ifPresent(this::tick);
            if (before.isEmpty()
                    && lesson.get().filter(open -> open.prediction().isEmpty()).isPresent()) {
                // After the lanes, which start every new scenario playing.
                Platform.runLater(this::begin);
            }
        });
    }

    public ReadOnlyObjectProperty<Optional<Lesson>> lessonProperty() {
        return lesson.getReadOnlyProperty();
    }

    public ReadOnlyObjectProperty<Optional<String>> predictedProperty() {
        return predicted.getReadOnlyProperty();
    }

    public ReadOnlyIntegerProperty stepProperty() {
        return step.getReadOnlyProperty();
    }

    public ObservableSet<Goal> met() {
        return met;
    }

    public void open(Path file) {
        start(LessonFile.read(file));
        session.document().drawOn(file);
    }

    public void start(Lesson next) {
        if (!files.replace(next.scenario(), Optional.empty())) {
            return;
        }
        session.concealedProperty().set(next.prediction().isPresent());
        lesson.set(Optional.of(next));
        session.viewProperty().set(View.SIMULATE);
        session.playback().pause();
        session.playback().seek(0);
    }

    /** Ends the lesson, and keeps its scenario open. */
    public void leave() {
        lesson.set(Optional.empty());
        predicted.set(Optional.empty());
        step.set(0);
        met.clear();
        session.concealedProperty().set(false);
    }

    public void predict(String choice) {
        predicted.set(Optional.of(choice));
        session.concealedProperty().set(false);
        begin();
    }

    /** Plays from the start, unless the first step is about one moment. */
    private void begin() {
        session.playback()
                .playFromJustBefore(session.lab()
                        .run()
                        .map(run -> run.traffic().firstNanos())
                        .orElse(0L));
        goTo(0);
    }

    /** Shows a step, and moves the playhead to where it is about. */
    public void goTo(int index) {
        step.set(index);
        lesson.get().flatMap(open -> open.steps().get(index).find(Lesson.AT)).ifPresent(nanos -> {
            session.playback().pause();
            session.playback().seek(nanos);
        });
    }

    /** Puts the lesson's own scenario back, undoably. */
    public void reset() {
        lesson.get().ifPresent(open -> session.document().edit(unused -> open.scenario()));
    }

    public void solve(Goal goal) {
        lesson.get().ifPresent(open -> session.document().edit(unused -> goal.solved(open.scenario())));
    }

    private void tick(Run run) {
        lesson.get()
                .ifPresent(open -> open.goals().stream()
                        .filter(goal -> goal.metBy(run.results(), open.scenario()))
                        .forEach(met::add));
    }
}
