package dev.ratelab.gui.worst;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.worst.WorstCaseQuery;
import dev.ratelab.gui.session.Session;
import dev.ratelab.model.Durations;
import dev.ratelab.report.WorstCaseReport;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorstCaseViewModelTest {
    private static final String TRAFFIC = "{'cost': 2, 'pattern': {'type': 'constant', 'rate': '1/s'}}";

    @TempDir
    Path folder;

    private static WorstCaseViewModel shown(Session session) {
        WorstCaseViewModel model = new WorstCaseViewModel(session);
        model.shown(true);
        return model;
    }

    @Test
    void theSameQuestionGetsTheCommandLinesAnswer() throws IOException {
        String json = Lab.json(
                "'duration': '1m'",
                TRAFFIC,
                Lab.policy("{'type': 'leaky-bucket', 'capacity': 9, 'rate': '1/s'}"),
                Lab.policy(Lab.bucket(9, "1/s")));
        Path file = Files.writeString(folder.resolve("s.json"), json);
        WorstCaseViewModel model = shown(WindowDriver.sessionWithoutWindow(Lab.parse(json)));
        assertThat(WorstCaseReport.json(model.found.get().cases().orElseThrow()))
                .isEqualTo(Shell.run("worst-case", file, "--json").out());
        model.query.set(new WorstCaseQuery(Optional.of(7 * Durations.SECOND), Optional.of(5L)));
        assertThat(WorstCaseReport.json(model.found.get().cases().orElseThrow()))
                .isEqualTo(Shell.run("worst-case", file, "--json", "--span", "7s", "--max-cost", 5)
                        .out());
    }

    @Test
    void aLoadedWitnessShowsTheFigureUnderThePolicysChanges() {
        String policy = "{'rules': [{'limiter': %s, 'changes': [{'at': '90s', 'limiter': {'limit': 10}}]}]}"
                .formatted(Lab.window("fixed-window", 3, "1m"));
        Session session = WindowDriver.sessionWithoutWindow(Lab.scenario("'duration': '1m'", TRAFFIC, policy));
        WorstCaseViewModel model = shown(session);
        model.load(model.found.get().plots().get(0).policy().finding());
        assertThat(Lab.summary(session.scenario()).peak()).isEqualTo(20);
        assertThat(session.scenario().policies().get(0).changeNanos()).hasSize(1);
    }

    @Test
    void aPolicyPastTheLimitsDoesNotHideTheOthers() {
        String late =
                "{'name': 'late', 'rules': [{'limiter': %s, 'changes': [{'at': '3649d', 'limiter': {'limit': 2}}]}]}"
                        .formatted(Lab.window("sliding-log", 3, "1d"));
        WorstCaseViewModel model = shown(WindowDriver.sessionWithoutWindow(
                Lab.scenario("'duration': '1m'", TRAFFIC, late, Lab.policy(Lab.bucket(9, "1/h")))));
        model.query.set(model.query.get().withSpan(Optional.of(30 * Durations.DAY)));
        assertThat(model.found.get().plots()).hasSize(1);
        assertThat(model.found.get().problems()).singleElement().asString().contains("\"late\"", "10 years");
    }
}
