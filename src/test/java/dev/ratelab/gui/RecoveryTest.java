package dev.ratelab.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.format.Disk;
import dev.ratelab.format.Presets;
import dev.ratelab.format.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Desk;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecoveryTest {
    /** No process has this id. */
    private static final long CRASHED = 999_999_999;

    @TempDir
    Path folder;

    @Test
    void unsavedWorkComesBackAfterACrashAndNotAfterAClose() {
        Scenario edited;
        try (Desk desk = Desk.open("boundary-burst")) {
            Desk.get(() -> new Recovery(desk.session, folder, CRASHED));
            desk.type("Token bucket", "capacity", "17").await(() -> Files.exists(folder.resolve(CRASHED + ".json")));
            edited = desk.scenario();
        }
        try (Desk desk = Desk.open("normal-load")) {
            Recovery recovery = Desk.get(() ->
                    new Recovery(desk.session, folder, ProcessHandle.current().pid()));
            desk.act(recovery::restore);
            assertThat(desk.scenario()).isEqualTo(edited);
            assertThat(desk.stage.getTitle()).startsWith("•");
            desk.act(recovery::close);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void theWorkOfAWindowThatIsStillOpenIsLeftAlone() {
        Disk.save(folder.resolve(ProcessHandle.current().pid() + ".json"), ScenarioFile.write(Presets.load("tiers")));
        try (Desk desk = Desk.open("normal-load")) {
            desk.act(() -> new Recovery(desk.session, folder, CRASHED).restore());
            assertThat(desk.scenario()).isEqualTo(Presets.load("normal-load"));
        }
    }
}
