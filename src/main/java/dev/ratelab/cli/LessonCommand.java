package dev.ratelab.cli;

import dev.ratelab.analysis.Results;
import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.log.Logs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.report.Table;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "lesson")
final class LessonCommand implements Callable<Integer> {
    @Mixin
    private Terminal terminal;

    @Parameters(arity = "0..1", paramLabel = "LESSON")
    private @Nullable Path file;

    @Option(names = "--source")
    private boolean source;

    @Override
    public Integer call() {
        if (file == null) {
            terminal.print(Table.of(LessonFile.ids())
                    .text("lesson", id -> id)
                    .text("title", id -> LessonFile.load(id).title())
                    .build()
                    .plain());
            return Cli.DONE;
        }
        if (source) {
            terminal.print(LessonFile.source(file.toString()));
            return Cli.DONE;
        }
        Lesson lesson = !Files.exists(file) && LessonFile.ids().contains(file.toString())
                ? LessonFile.load(file.toString())
                : LessonFile.read(file);
        List<String> faults = InputException.within(
                file.toString(),
                () -> lesson.goals().stream()
                        .map(goal -> fault(goal, lesson.scenario()))
                        .toList());
        print(lesson.title());
        lesson.prediction().ifPresent(prediction -> {
            print("Predict: " + prediction.get(Lesson.QUESTION) + " ("
                    + String.join(" / ", prediction.get(Lesson.CHOICES)) + ")");
            print("Answer: " + prediction.get(Lesson.ANSWER) + ". " + prediction.get(Lesson.BECAUSE));
        });
        for (int i = 0; i < lesson.steps().size(); i++) {
            print((i + 1) + ". " + lesson.steps().get(i).get(Lesson.TEXT));
        }
        for (int i = 0; i < faults.size(); i++) {
            Goal goal = lesson.goals().get(i);
            print("Goal: " + goal.text() + " ["
                    + (!faults.get(i).isEmpty()
                            ? "FAILED: " + faults.get(i)
                            : goal.hasSolution()
                                    ? "starts unmet; its solution meets it"
                                    : "starts unmet; no solution to try")
                    + "]");
        }
        return faults.stream().allMatch(String::isEmpty) ? Cli.DONE : Cli.NOT_MET;
    }

    private void print(String paragraph) {
        terminal.print(WordUtils.wrap(Words.printable(paragraph), 100, "\n", false) + "\n\n");
    }

    /** What is wrong with a goal, or nothing. */
    private static String fault(Goal goal, Scenario start) {
        if (goal.metBy(run(start), start)) {
            return "it is met before anything is changed";
        }
        return goal.hasSolution() && !goal.metBy(run(goal.solved(start)), start) ? "its solution does not meet it" : "";
    }

    private static Results run(Scenario scenario) {
        return Results.of(scenario, new Traffic(scenario.recipe(), new Logs()), Progress.NONE);
    }
}
