package dev.ratelab.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.InputException;
import dev.ratelab.testing.LogStyle;
import dev.ratelab.traffic.replay.LogOptions;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Any bytes give a result or an {@link InputException}. */
@Tag("slow")
@Timeout(120)
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 250);
    private static final List<String> PIECES = List.of(
            "\"",
            "\\",
            "\n",
            "\r",
            ",",
            ";",
            " ",
            "\t",
            "[",
            "]",
            "{",
            "}",
            ":",
            "-",
            ".",
            "/",
            "#",
            "\0",
            "\"\"",
            "é",
            "#Fields: ",
            "99999999999999999999",
            "1e99",
            "null",
            "\\u",
            "s",
            "://",
            "?");

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void damagedLogs(LogStyle style) throws IOException {
        Random random = new Random(style.name().hashCode());
        byte[] whole = Files.readAllBytes(style.write(folder.resolve("whole"), LogStyle.requests(3, 4, 20, 5)));
        int read = 0;
        for (int round = 0; round < ROUNDS; round++) {
            Sample sample = Sample.of(folder, damaged(whole, random))
                    .with(LogOptions.LOG_FORMAT, style == LogStyle.NGINX_FORMAT ? LogStyle.LOG_FORMAT : "")
                    .with(
                            LogOptions.KEY,
                            List.of("", "", "", "user", "forwarded").get(random.nextInt(5)));
            read += readsOrRefuses(sample) ? 1 : 0;
        }
        assertThat(read).as("the damage leaves some logs readable").isPositive();
    }

    @Test
    void noise() {
        Random random = new Random(1);
        for (int round = 0; round < ROUNDS; round++) {
            byte[] bytes = new byte[random.nextInt(300)];
            random.nextBytes(bytes);
            assertThat(readsOrRefuses(Sample.of(folder, bytes))).isFalse();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"", "a\",\"b\n", "[", "{\"a\":", "\\\"", ",", "\n", " - [", "1:"})
    void longRunsOfOnePiece(String piece) {
        String run = piece.repeat(900_000 / piece.length());
        assertThat(readsOrRefuses(Sample.of(folder, run))).isFalse();
        assertThat(readsOrRefuses(Sample.of(folder, "time,client", run))).isFalse();
    }

    private static boolean readsOrRefuses(Sample sample) {
        try {
            assertThat(sample.times())
                    .isNotEmpty()
                    .isSorted()
                    .hasSize(sample.facts().requests());
            return true;
        } catch (InputException e) {
            assertThat(e.getMessage()).contains("test.log").hasSizeLessThan(4000);
            return false;
        }
    }

    private static byte[] damaged(byte[] whole, Random random) {
        StringBuilder text = new StringBuilder(new String(whole, StandardCharsets.ISO_8859_1));
        for (int edits = 1 + random.nextInt(6); edits > 0 && !text.isEmpty(); edits--) {
            int at = random.nextInt(text.length());
            int end = Math.min(text.length(), at + random.nextInt(random.nextBoolean() ? 3 : 60));
            switch (random.nextInt(5)) {
                case 0 -> text.delete(at, end);
                case 1 -> text.setCharAt(at, (char) random.nextInt(256));
                case 2 -> text.insert(random.nextInt(text.length()), text.substring(at, end));
                default -> text.replace(at, end, PIECES.get(random.nextInt(PIECES.size())));
            }
        }
        return text.toString().getBytes(StandardCharsets.ISO_8859_1);
    }
}
