package dev.ratelab.gui.lessons;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.lesson.Lesson;
import dev.ratelab.analysis.summary.Results;
import dev.ratelab.gui.files.FileActions;
import dev.ratelab.gui.session.Session;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.scenario.Presets;
import dev.ratelab.sim.Metric;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class LessonsTest {
    private static final String SCENARIO = Lab.json(
            "\"duration\": \"10s\"",
            "{\"name\": \"s\", \"pattern\": {\"type\": \"constant\", \"rate\": \"2/s\"}}",
            "{\"name\": \"B\", \"rules\": [{\"limiter\": " + Lab.bucket(1, "1/s") + "}]}");

    @TempDir
    Path folder;

    static List<String> ids() {
        return LessonFile.ids();
    }

    @Test
    void theIndexListsEveryFile() throws IOException {
        try (Stream<Path> files = Files.list(Path.of("lessons"))) {
            assertThat(files.map(file -> file.getFileName().toString())
                            .filter(name -> name.endsWith(".json"))
                            .map(name -> name.replace(".json", "")))
                    .containsExactlyInAnyOrderElementsOf(ids());
        }
    }

    @ParameterizedTest
    @MethodSource("ids")
    void eachGoalStartsUnmetAndCanBeMet(String id) {
        Lesson lesson = LessonFile.load(id);
        assertThat(lesson.prediction()).isPresent();
        assertThat(lesson.goals()).isNotEmpty().allSatisfy(goal -> {
            assertThat(goal.metBy(Lab.run(lesson.scenario()), lesson.scenario()))
                    .as("at the start: %s", goal.text())
                    .isFalse();
            assertThat(goal.metBy(Lab.run(goal.solved(lesson.scenario())), lesson.scenario()))
                    .as("once solved: %s", goal.text())
                    .isTrue();
        });
    }

    @ParameterizedTest
    @CsvSource({
        "boundary-burst, 0, ALLOWED, 20",
        "capacity-and-refill, 0, ALLOWED, 42",
        "token-against-leaky, 1, WAIT_MAX, 9e9",
        "exact-against-approximate, 1, PEAK, 20",
        "exact-against-approximate, 2, PEAK, 20",
        "memory, 0, STATE_PER_KEY, 8000",
        "memory, 2, STATE_PER_KEY, 24",
        "gcra, 0, OFFERED, 26",
        "rate-against-concurrency, 0, REJECTED, 0",
        "lock-out, 0, ALLOWED, 10",
        "retry-storm, 0, OFFERED, 190",
        "retry-storm, 0, LOST, 0.75",
        "multiplied-by-pods, 1, PEAK, 50"
    })
    void theFiguresThatLessonsStateAreTrue(String id, int policy, Metric metric, double stated) {
        assertThat(Lab.run(LessonFile.load(id).scenario())
                        .policies()
                        .get(policy)
                        .value(metric))
                .isEqualTo(stated);
    }

    @Test
    void aPredictionRevealsTheResultsAndAMetGoalStaysMet() {
        Session session = WindowDriver.sessionWithoutWindow(Presets.load("normal-load"));
        LessonViewModel model = new LessonViewModel(session, new FileActions(session));
        Lesson lesson = LessonFile.load("capacity-and-refill");
        model.start(lesson);
        assertThat(session.concealed.get()).isTrue();
        assertThat(model.feedback()).isEmpty();

        model.predict("a wrong guess");
        assertThat(session.concealed.get()).isFalse();
        assertThat(model.feedback().orElseThrow().english()).startsWith("The answer is: 13. ");

        session.document.edit(now -> now.withSources(List.of()));
        assertThat(model.goalStates.get()).first().isEqualTo(LessonViewModel.GoalState.BLOCKED);
        model.solve(lesson.goals().get(0));
        model.reset();
        assertThat(model.goalStates.get()).first().isEqualTo(LessonViewModel.GoalState.MET);
    }

    @Test
    @Tag("slow")
    void aStudentGoesThroughEveryLessonInTheWindow() {
        try (WindowDriver desk = WindowDriver.open("boundary-burst")) {
            for (String id : ids()) {
                Lesson lesson = LessonFile.load(id);
                desk.act(() -> desk.session.show(ViewTab.LESSONS))
                        .act(() -> ((Button) desk.stage.getScene().lookup("#start-" + id)).fire());
                assertThat(WindowDriver.get(() ->
                                desk.stage.getScene().lookup(".lanes .plot").isVisible()))
                        .as("results before the prediction")
                        .isFalse();
                String answer = lesson.prediction().orElseThrow().get(Lesson.ANSWER);
                desk.act(() -> desk.stage.getScene().getRoot().lookupAll(".answer").stream()
                        .map(Button.class::cast)
                        .filter(button -> button.getText().equals(answer))
                        .forEach(Button::fire));
                desk.rest(0);
                assertThat(desk.texts("#lesson")).anyMatch(text -> text.startsWith("Right: "));
                for (int step = 1; step < lesson.steps().size(); step++) {
                    press(desk, "#lesson-next");
                    assertThat(desk.texts("#lesson"))
                            .contains(lesson.steps().get(step).get(Lesson.TEXT));
                }
                assertThat(desk.texts(".goal.met")).isEmpty();
                while (desk.texts(".goal.met").size() < lesson.goals().size()) {
                    press(desk, desk.texts(".show-me").isEmpty() ? ".put-back" : ".show-me");
                }
            }
        }
    }

    private static void press(WindowDriver desk, String selector) {
        desk.act(() -> ((Button) desk.stage.getScene().lookup(selector)).fire());
    }

    @Test
    void aGoalAboutPoliciesIsNotMetByThinningTheTraffic() {
        Lesson lesson = LessonFile.load("capacity-and-refill");
        Results empty = Lab.run(lesson.scenario().withSources(List.of()));
        assertThat(empty.policies().get(0).rejected()).isZero();
        assertThat(lesson.goals().get(0).metBy(empty, lesson.scenario())).isFalse();
    }

    private Shell check(String fields) throws IOException {
        String scenario = SCENARIO.replaceFirst("\"version\": *1,", "");
        return Shell.run(
                "lesson",
                Files.writeString(
                        folder.resolve("mine.json"),
                        "{\"title\": \"T\", \"steps\": [{\"text\": \"a\"}], " + fields.replace('\'', '"')
                                + ", \"scenario\": " + scenario + "}"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            'goal': []                                                                                   | Did you mean "goals"
            'predict': {'question': 'q', 'choices': ['a', 'b'], 'answer': 'c', 'because': 'x'}           | predict: answer: unknown choice
            'goals': [{'text': 't', 'when': [{'policy': 'C', 'metric': 'peak', 'is': 'under 2'}]}]       | goals[0]: when[0]: unknown policy "C"
            'goals': [{'text': 't', 'when': [{'policy': 'B', 'field': 'capcity', 'is': 'under 2'}]}]     | Did you mean "capacity"
            'goals': [{'text': 't', 'when': [{'policy': 'B', 'metric': 'lost', 'is': 'under 2'}]}]       | not a percentage
            'goals': [{'text': 't', 'when': [{'policy': 'B', 'metric': 'peak', 'is': 'about 2'}]}]       | goals[0].when[0].is
            """)
    void aBrokenLessonNamesThePlaceAndCause(String fields, String message) throws IOException {
        Shell shell = check(fields);
        assertThat(shell.status()).isEqualTo(2);
        assertThat(shell.err()).contains("mine.json", message);
    }

    @Test
    void theCommandFailsAGoalThatIsAlreadyMet() throws IOException {
        Shell shell =
                check("'goals': [{'text': 't', 'when': [{'policy': 'B', 'metric': 'rejected', 'is': 'exactly 10'}]}]");
        assertThat(shell.status()).isEqualTo(1);
        assertThat(shell.out()).contains("met before anything is changed");
    }
}
