package dev.ratelab.gui.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.io.Disk;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.WindowDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class CrashRecoveryTest {
    /** No process has this id. */
    private static final long CRASHED = 999_999_999;

    @TempDir
    Path folder;

    @Test
    void unsavedWorkComesBackAfterACrashAndNotAfterAClose() {
        Scenario edited;
        try (WindowDriver desk = WindowDriver.open("boundary-burst")) {
            WindowDriver.get(() -> new CrashRecovery(desk.session, folder, CRASHED));
            desk.type("Token bucket", "capacity", "17").await(() -> Files.exists(folder.resolve(CRASHED + ".json")));
            edited = desk.scenario();
        }
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            CrashRecovery recovery = WindowDriver.get(() -> new CrashRecovery(
                    desk.session, folder, ProcessHandle.current().pid()));
            desk.act(recovery::restore);
            assertThat(desk.scenario()).isEqualTo(edited);
            assertThat(desk.stage.getTitle()).startsWith("•");
            desk.act(recovery::close);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void workOnAFileComesBackAsAnEditOfThatFile(boolean startedOnIt) throws IOException {
        Path file = Files.writeString(folder.resolve("mine.json"), ScenarioFile.write(Presets.load("boundary-burst")));
        Scenario edited;
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            WindowDriver.get(() -> new CrashRecovery(desk.session, folder, CRASHED));
            desk.act(() -> desk.main.files.open(List.of(file))).settle();
            desk.type("Token bucket", "capacity", "17")
                    .await(() -> Files.exists(folder.resolve(CRASHED + ".json.origin")));
            edited = desk.scenario();
        }
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            CrashRecovery recovery = WindowDriver.get(() -> new CrashRecovery(desk.session, folder, CRASHED + 1));
            desk.act(recovery::restoreForOpenFile);
            assertThat(desk.scenario()).isEqualTo(Presets.load("normal-load"));
            desk.act(() -> desk.main.files.open(startedOnIt ? List.of(file) : List.of()));
            desk.act(startedOnIt ? recovery::restoreForOpenFile : recovery::restore);
            desk.act(() -> desk.main.files.save()).act(recovery::close);
            assertThat(ScenarioFile.read(file)).isEqualTo(edited);
            assertThat(folder.toFile().list()).containsExactly("mine.json");
        }
    }

    @Test
    void workComesBackThoughALaterProcessHasItsNumber() throws IOException {
        Path copy = folder.resolve(ProcessHandle.current().pid() + ".json");
        Disk.save(copy, ScenarioFile.write(Presets.load("tiers")));
        Files.setLastModifiedTime(copy, FileTime.fromMillis(0));
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            CrashRecovery recovery = WindowDriver.get(() -> new CrashRecovery(desk.session, folder, CRASHED));
            desk.act(recovery::restore).act(recovery::close);
            assertThat(desk.scenario()).isEqualTo(Presets.load("tiers"));
        }
    }

    @Test
    void theWorkOfAWindowThatIsStillOpenIsLeftAlone() {
        Disk.save(folder.resolve(ProcessHandle.current().pid() + ".json"), ScenarioFile.write(Presets.load("tiers")));
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            desk.act(() -> new CrashRecovery(desk.session, folder, CRASHED).restore());
            assertThat(desk.scenario()).isEqualTo(Presets.load("normal-load"));
        }
    }
}
