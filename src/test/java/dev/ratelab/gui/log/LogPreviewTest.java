package dev.ratelab.gui.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.gui.Prefs;
import dev.ratelab.gui.Prompts;
import dev.ratelab.gui.Session;
import dev.ratelab.gui.Worker;
import dev.ratelab.log.LogFacts;
import dev.ratelab.model.InputException;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.LogStyle;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogPreviewTest {
    private static final Path LOG = Path.of("src/test/resources/logs/awkward-combined.log");

    /** Work waits here until a test lets it run. */
    private final Queue<Runnable> waiting = new ArrayDeque<>();

    private final Session session = new Session(
            Presets.load("boundary-burst"), new Worker.Threads(waiting::add, Runnable::run), Prefs.inMemory(), (Prompts)
                    java.lang.reflect.Proxy.newProxyInstance(
                            Prompts.class.getClassLoader(), new Class<?>[] {Prompts.class}, (proxy, method, args) -> {
                                throw new AssertionError("the user was asked: " + method.getName());
                            }));
    private final LogPreview preview =
            new LogPreview(session, session.worker("Reading"), Source.ofLog(LOG), LogActions::replace);

    private void settle() {
        while (!waiting.isEmpty()) {
            waiting.remove().run();
        }
    }

    @Test
    void theOptionsAndTheAttackGoIntoTheScenarioAsOneEdit() {
        Scenario before = session.document().scenario();
        settle();
        assertThat(preview.factsProperty().get()).map(LogFacts::requests).contains(6);
        preview.set(LogOptions.STATUSES, "2xx");
        preview.attacksProperty().set(true);
        preview.setAttack("rate", "7/s");
        preview.accept();
        assertThat(preview.finishedProperty().get())
                .as("the filter is still being applied")
                .isFalse();
        settle();

        Scenario scenario = session.document().scenario();
        assertThat(preview.finishedProperty().get()).isTrue();
        assertThat(scenario.name()).isEqualTo("awkward-combined.log");
        assertThat(ScenarioFile.write(scenario))
                .contains("\"2xx\"", "\"rate\": \"7/s\"", "\"abusive\": true")
                .doesNotContain("description", "\"duration\"");
        assertThat(session.lab()
                        .run()
                        .orElseThrow()
                        .results()
                        .lanes()
                        .get(0)
                        .groups()
                        .get("legitimate")
                        .requests())
                .isEqualTo(4);
        session.document().undo();
        assertThat(session.document().scenario()).isEqualTo(before);
    }

    @Test
    void aLogThatCannotBeReadOrIsCancelledChangesNothing() {
        preview.set(LogOptions.KEY, "remote_adr");
        preview.accept();
        settle();
        assertThat(preview.problemProperty().get().orElseThrow()).hasMessageContaining("Did you mean \"remote_addr\"");
        assertThatThrownBy(() -> preview.setAttack("clients", "0")).isInstanceOf(InputException.class);
        preview.set(LogOptions.KEY, "");
        preview.accept();
        preview.cancel();
        settle();
        assertThat(session.document().unsaved().get()).isFalse();
    }

    @Test
    void aLogInAJsonFileIsNotTakenForAScenario(@TempDir Path folder) throws IOException {
        for (LogStyle style : List.of(LogStyle.K6_JSON, LogStyle.CADDY, LogStyle.HAR)) {
            assertThat(ScenarioFile.looksLikeOne(style.write(folder.resolve("a.json"), LogStyle.hits(1, 3, 3, 3))))
                    .isFalse();
        }
        assertThat(ScenarioFile.looksLikeOne(Path.of("presets/access-log.json")))
                .isTrue();
    }
}
