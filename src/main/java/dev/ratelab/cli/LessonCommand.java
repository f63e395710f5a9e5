package dev.ratelab.cli;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.analysis.summary.Results;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.log.Logs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.report.Table;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
                    .text(Message.of("cli.lesson.column"), id -> id)
                    .text(
                            Message.of("cli.commands.titleColumn"),
                            id -> LessonFile.load(id).title())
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
        List<Optional<Message>> faults = InputException.within(
                file.toString(),
                () -> lesson.goals().stream()
                        .map(goal -> fault(goal, lesson.scenario()))
                        .toList());
        print(Message.verbatim(lesson.title()));
        lesson.prediction().ifPresent(prediction -> {
            print(Message.of(
                    "cli.lesson.predict",
                    prediction.get(Lesson.QUESTION),
                    String.join(" / ", prediction.get(Lesson.CHOICES))));
            print(Message.of("cli.lesson.answer", prediction.get(Lesson.ANSWER), prediction.get(Lesson.BECAUSE)));
        });
        for (int i = 0; i < lesson.steps().size(); i++) {
            print(Message.of("cli.lesson.step", i + 1, lesson.steps().get(i).get(Lesson.TEXT)));
        }
        for (int i = 0; i < faults.size(); i++) {
            Goal goal = lesson.goals().get(i);
            Message passed = Message.of(goal.hasSolution() ? "cli.lesson.solved" : "cli.lesson.noSolution");
            print(Message.of("cli.lesson.goal", goal.text(), faults.get(i).orElse(passed)));
        }
        return faults.stream().allMatch(Optional::isEmpty) ? Cli.DONE : Cli.NOT_MET;
    }

    private void print(Message paragraph) {
        terminal.print(WordUtils.wrap(Words.printable(paragraph.text()), 100, "\n", false) + "\n\n");
    }

    /** What is wrong with a goal, if anything. */
    private static Optional<Message> fault(Goal goal, Scenario start) {
        if (goal.metBy(run(start), start)) {
            return Optional.of(Message.of("cli.lesson.alreadyMet"));
        }
        boolean unsolved = goal.hasSolution() && !goal.metBy(run(goal.solved(start)), start);
        return unsolved ? Optional.of(Message.of("cli.lesson.notSolved")) : Optional.empty();
    }

    private static Results run(Scenario scenario) {
        return Results.of(scenario, new Traffic(scenario.recipe(), new Logs()), Progress.NONE);
    }
}
