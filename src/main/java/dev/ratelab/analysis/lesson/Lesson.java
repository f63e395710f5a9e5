package dev.ratelab.analysis.lesson;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Part;
import dev.ratelab.model.field.Section;
import dev.ratelab.model.field.Settings;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;

/** A scenario to teach with: a prediction to make first, steps to read, and goals that the simulation ticks off. */
public record Lesson(Settings settings) {
    public static final Param<String> TITLE =
            Param.required("title", Kinds.TEXT, "A lesson", "analysis.lesson.titleHelp");
    public static final Param<String> SUMMARY = Param.optional("summary", Kinds.TEXT, "analysis.lesson.summaryHelp");

    public static final Param<String> QUESTION =
            Param.required("question", Kinds.TEXT, "?", "analysis.lesson.questionHelp");
    public static final Param<List<String>> CHOICES =
            Param.required("choices", new Kind.ListOf<>(Kinds.TEXT), "yes, no", "analysis.lesson.choicesHelp");
    public static final Param<String> ANSWER =
            Param.required("answer", Kinds.TEXT, "yes", "analysis.lesson.answerHelp");
    public static final Param<String> BECAUSE =
            Param.required("because", Kinds.TEXT, "…", "analysis.lesson.becauseHelp");
    private static final Section PREDICTION = Section.of(
                    "analysis.lesson.predictionNoun", QUESTION, CHOICES, ANSWER, BECAUSE)
            .checkedBy(Lesson::checkPrediction);
    public static final Part.Group PREDICT = new Part.Group("predict", PREDICTION, "analysis.lesson.predictHelp");

    public static final Param<String> TEXT = Param.required("text", Kinds.TEXT, "…", "analysis.lesson.textHelp");
    public static final Param<Long> AT = Param.optional("at", Kinds.DURATION, "analysis.lesson.atHelp");
    private static final Section STEP = Section.of("analysis.lesson.stepNoun", TEXT, AT);
    public static final Part.Many STEPS = new Part.Many("steps", STEP, true, 50, "analysis.lesson.stepsHelp");

    public static final Part.Many GOALS = new Part.Many("goals", Goal.SECTION, false, 20, "analysis.lesson.goalsHelp");
    public static final Part.Group SCENARIO =
            new Part.Group("scenario", Scenario.SECTION, "analysis.lesson.scenarioHelp");
    public static final Section SECTION = Section.of(
                    "analysis.lesson.noun", TITLE, SUMMARY, PREDICT, STEPS, GOALS, SCENARIO)
            .checkedBy(settings -> new Lesson(settings).check());

    private static void checkPrediction(Settings prediction) {
        List<String> choices = prediction.get(CHOICES);
        String answer = prediction.get(ANSWER);
        if (choices.size() < 2) {
            throw InputException.of("analysis.lesson.tooFewChoices").at(CHOICES.name());
        }
        if (!choices.contains(answer)) {
            throw Words.unknown(Message.of("analysis.lesson.choice"), answer, choices)
                    .at(ANSWER.name());
        }
    }

    private void check() {
        if (!settings.has(SCENARIO) || scenario().sources().isEmpty()) {
            throw InputException.of("analysis.lesson.noScenario", SCENARIO.help())
                    .at(SCENARIO.name());
        }
        for (int i = 0; i < goals().size(); i++) {
            Goal goal = goals().get(i);
            InputException.within("goals[" + i + "]", () -> goal.checkedAgainst(scenario()));
        }
    }

    public String title() {
        return settings.get(TITLE);
    }

    public Scenario scenario() {
        Settings scenario = settings.find(SCENARIO).orElseThrow();
        return new Scenario(scenario.has(Scenario.NAME) ? scenario : scenario.with(Scenario.NAME, title()));
    }

    public Optional<Settings> prediction() {
        return settings.find(PREDICT);
    }

    public List<Settings> steps() {
        return settings.all(STEPS);
    }

    public List<Goal> goals() {
        return settings.all(GOALS).stream().map(Goal::new).toList();
    }
}
