package dev.ratelab.gui;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.io.Disk;
import dev.ratelab.scenario.LessonFile;
import dev.ratelab.scenario.Presets;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.WindowDriver;
import dev.ratelab.text.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The window saves nothing over a file that its scenario came from. */
class KeptInputsTest {
    @TempDir
    Path folder;

    static Stream<Arguments> sources() {
        return Stream.of(
                Arguments.of("lesson.json", LessonFile.source("gcra")),
                Arguments.of("policy.json", Lab.json("", "", Lab.policy(Lab.bucket(5, "1/s")))),
                Arguments.of(
                        "nginx.conf",
                        "limit_req_zone $binary_remote_addr zone=a:1m rate=5r/s; server { limit_req zone=a; }"));
    }

    private static void assertRefused(WindowDriver desk, Path file, Runnable save) {
        desk.files.add(file);
        desk.act(() -> desk.session.notice.set(Optional.empty()))
                .act(save)
                .await(() -> desk.session.notice.get().isPresent());
        assertThat(WindowDriver.get(
                        () -> desk.session.notice.get().orElseThrow().text().english()))
                .contains("is an input");
    }

    private static void assertNoOutputReplaces(WindowDriver desk, Path file) {
        assertRefused(desk, file, () -> desk.session.saveAs(Message.NONE, ".txt", (to, progress) -> Disk.save(to, "")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("sources")
    void notOverALessonAPolicyFileOrAConfig(String name, String text) throws IOException {
        Path file = Files.writeString(folder.resolve(name), text);
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            desk.act(() -> desk.main.files.open(List.of(file))).settle();
            assertNoOutputReplaces(desk, file);
            assertRefused(desk, file, () -> desk.main.files.saveAs());
        }
        assertThat(file).hasContent(text);
    }

    @Test
    void notOverItsOwnFileOrItsLog() throws IOException {
        Path log = Files.writeString(folder.resolve("log.csv"), "offset_ms\n0\n");
        Path file = folder.resolve("s.json");
        ScenarioFile.save(Presets.load("sudden-burst").onLog(log), file);
        try (WindowDriver desk = WindowDriver.open("normal-load")) {
            desk.act(() -> desk.main.files.open(List.of(file))).settle();
            assertNoOutputReplaces(desk, Files.createLink(folder.resolve("link.json"), file));
            assertNoOutputReplaces(desk, log);
            assertRefused(desk, log, () -> desk.main.files.saveAs());
        }
    }
}
