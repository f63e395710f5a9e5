package dev.ratelab.cli;

import dev.ratelab.analysis.lesson.Goal;
import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.analysis.summary.Results;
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
import org.apache.commons.text.WordUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "lesson")
final class LessonCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "LESSON")
    private @Nullable Path file;

    @Option(names = "--source")
    private boolean source;

    @Override
    void run() {
        if (file == null) {
            Table.OfItems<String> list = Table.of(LessonFile.ids()).text("cli.lesson.column", id -> id);
            print(list.text(
                            "cli.commands.titleColumn",
                            id -> LessonFile.load(id).title())
                    .plain());
        } else if (source) {
            print(LessonFile.source(file.toString()));
        } else {
            boolean builtIn = !Files.exists(file) && LessonFile.ids().contains(file.toString());
            printAndCheck(builtIn ? LessonFile.load(file.toString()) : LessonFile.read(file), file.toString());
        }
    }

    private void printAndCheck(Lesson lesson, String name) {
        List<Message> checks = lesson.goals().stream()
                .map(goal -> InputException.within(name, () -> check(goal, lesson.scenario())))
                .toList();
        print(Message.verbatim(lesson.title()));
        lesson.prediction().ifPresent(prediction -> {
            String choices = String.join(" / ", prediction.get(Lesson.CHOICES));
            print(Message.of("cli.lesson.predict", prediction.get(Lesson.QUESTION), choices));
            print(Message.of("cli.lesson.answer", prediction.get(Lesson.ANSWER), prediction.get(Lesson.BECAUSE)));
        });
        for (int i = 0; i < lesson.steps().size(); i++) {
            print(Message.of("cli.lesson.step", i + 1, lesson.steps().get(i).get(Lesson.TEXT)));
        }
        for (int i = 0; i < checks.size(); i++) {
            print(Message.of("cli.lesson.goal", lesson.goals().get(i).text(), checks.get(i)));
        }
    }

    private void print(Message paragraph) {
        print(WordUtils.wrap(Words.printable(paragraph.text()), 100, "\n", false) + "\n\n");
    }

    /** Says how the goal's check went. A goal must not be met at the start, and its solution must meet it. */
    private Message check(Goal goal, Scenario start) {
        boolean alreadyMet = goal.metBy(results(start), start);
        if (alreadyMet || (goal.hasSolution() && !goal.metBy(results(goal.solved(start)), start))) {
            exitStatus = Cli.NOT_MET;
            return Message.of(alreadyMet ? "cli.lesson.alreadyMet" : "cli.lesson.notSolved");
        }
        return Message.of(goal.hasSolution() ? "cli.lesson.solved" : "cli.lesson.noSolution");
    }

    private static Results results(Scenario scenario) {
        return Results.of(scenario, new Traffic(scenario.recipe(), new Logs()), Progress.NONE);
    }
}
