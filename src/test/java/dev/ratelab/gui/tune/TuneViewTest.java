package dev.ratelab.gui.tune;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.tune.study.TunedRule;
import dev.ratelab.gui.session.ViewTab;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.field.Spec;
import dev.ratelab.policy.Policy;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.FaultInputs;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javafx.scene.control.Label;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TuneViewTest {
    @TempDir
    Path folder;

    private static WindowDriver open(Scenario scenario) {
        return WindowDriver.open(scenario, 1280, 720).show(ViewTab.TUNE);
    }

    private static Scenario burstOf23() {
        return Lab.scenario(
                "'duration': '2m'",
                "{'pattern': {'type': 'bursts', 'at': ['0s', '1m'], 'size': 23}}",
                Lab.policy(Lab.bucket(5, "1/s")));
    }

    private static Spec<Algorithm> limiter(WindowDriver driver) {
        return new TunedRule(driver.scenario(), 0, 0).limiter();
    }

    @Test
    void recommendsAppliesAndUndoes() throws IOException {
        try (WindowDriver driver = open(burstOf23())) {
            driver.type("#tune-range-2", "1/s,2/s");
            assertThat(driver.texts("#tune-answer"))
                    .contains("capacity 25, refill 1/s", "capacity 23, refill 1/s", "It misses the goals.");

            driver.click("#recommended #apply-advice");
            assertThat(limiter(driver).describe()).isEqualTo("capacity 25, refill 1/s");
            assertThat(driver.texts("#tune-answer")).contains("It meets the goals.");
            driver.menu("#menu-undo");
            assertThat(driver.scenario()).isEqualTo(burstOf23());

            driver.files.addAll(List.of(folder.resolve("grid.csv"), folder.resolve("map.svg")));
            driver.click("#save-grid").click("#save-tuning-chart");
            assertThat(Files.readAllLines(folder.resolve("grid.csv"))).hasSize(1 + 64 * 2);
            assertThat(Files.readString(folder.resolve("map.svg"))).contains("smallest capacity that rejects nothing");
        }
    }

    @Test
    void aClickAppliesTheCellThatTheReadingNames() {
        try (WindowDriver driver = open(burstOf23())) {
            driver.click("#heat-map");
            String reading = driver.find(".map-reading", Label.class).getText();
            assertThat(driver.scenario()).isNotEqualTo(burstOf23());
            assertThat(reading).startsWith(limiter(driver).describe() + "\n");

            Spec<Algorithm> clicked = limiter(driver);
            driver.robot.type(KeyCode.UP, KeyCode.ENTER);
            driver.settle();
            assertThat(limiter(driver).settings().get(TokenBucket.CAPACITY))
                    .isGreaterThan(clicked.settings().get(TokenBucket.CAPACITY));
        }
    }

    @Test
    void showsWhoSetsTheAnswerAndAppliesTheAnswerWithoutThem() {
        try (WindowDriver driver = open(ScenarioFile.read(FaultInputs.FOLDER.resolve("by-address.json"))
                .onLog(FaultInputs.FOLDER.resolve("with-attack.log")))) {
            assertThat(driver.texts("#without-heavy-clients"))
                    .anyMatch(text -> text.startsWith("203.0.113.9 sends 600 requests (40%)"));
            driver.click("#without-heavy-clients .link");
            assertThat(limiter(driver).settings().text(TokenBucket.REFILL)).isEqualTo("0.1/s");
        }
    }

    @Test
    void aGoalThatCanNoLongerBeMeasuredIsNotDropped() {
        String traffic =
                "{'pattern': {'type': 'bursts', 'at': '0s', 'size': 2}}, {'abusive': %s, 'pattern': {'type': 'bursts', 'at': '0s', 'size': 30}}";
        try (WindowDriver driver = open(Lab.scenario("", traffic.formatted(true), Lab.policy(Lab.bucket(5, "1/s"))))) {
            driver.type("#goal-abuseAdmitted", "10%");
            driver.act(() -> driver.session.document.edit(
                    unused -> Lab.scenario("", traffic.formatted(false), Lab.policy(Lab.bucket(5, "1/s")))));
            assertThat(driver.texts(".root"))
                    .anyMatch(text -> text.contains("no source is marked"))
                    .doesNotContain("It meets the goals.");
        }
    }

    @Test
    void saysWhatIsWrongAndWhatConflicts() {
        try (WindowDriver driver = open(burstOf23())) {
            driver.type("#tune-range-1", "50..2");
            assertThat(driver.texts(".tune-query")).contains("The range 50..2 is reversed; write 2..50");
            driver.type("#goal-backendRate", "10/s");
            assertThat(driver.texts("#tune-answer"))
                    .anyMatch(text -> text.startsWith("No setting in the range has both"));
        }
    }

    @Test
    void comparesAlgorithmsAndProposesALimitForTheBackend() {
        try (WindowDriver driver = open(Lab.scenario(
                "'duration': '9s', 'backend': {'workers': 4, 'time': '10ms'}",
                "{'pattern': {'type': 'poisson', 'rate': '2/s'}}",
                Lab.policy(Lab.bucket(5, "1/s"))))) {
            driver.click("#tune-algorithms");
            assertThat(driver.texts("#tune-answer"))
                    .contains("TOKEN BUCKET", "FIXED WINDOW", "SLIDING LOG", "SLIDING COUNTER");
            driver.click("#tune-backend").click("#backend-limit #apply-advice");
            assertThat(driver.scenario().policies()).extracting(Policy::name).endsWith("Backend limit");
        }
    }
}
