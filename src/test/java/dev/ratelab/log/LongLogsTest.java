package dev.ratelab.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.Log;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs long enough to be split in many batches, on several threads. */
class LongLogsTest {
    private static final int LINES = 40_000;

    @TempDir
    Path folder;

    private static List<String> lines() {
        return IntStream.range(0, LINES)
                .mapToObj(i -> Sample.common("10.0.0." + i % 7, i * 60 / LINES, "/" + i, 200))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void everyLineComesOnceAndInOrderThoughTheLastHasNoEnd(String lineEnd) {
        Sample sample = Sample.of(folder, String.join(lineEnd, lines()).getBytes(StandardCharsets.UTF_8));

        assertThat(sample.calls().stream()
                        .map(Operation::path)
                        .toList()
                        .equals(IntStream.range(0, LINES).mapToObj(i -> "/" + i).toList()))
                .isTrue();
    }

    @Test
    void unreadableLinesKeepTheirNumbersAfterBlankAndLongOnes() {
        List<String> lines = lines();
        lines.set(9_999, "");
        lines.set(10_000, Sample.common("10.0.0.1", 15, "/" + "x".repeat(800_000), 200));
        lines.set(19_999, "broken");
        lines.set(LINES - 1, "cut off");

        Log log = Sample.of(folder, lines.toArray(String[]::new)).log();

        assertThat(log.size()).isEqualTo(LINES - 3);
        assertThat(log.notes().get(0).english()).contains("2 unreadable lines", "line 20000", "line 40000");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void aLinePastTheLimitIsRefusedByItsNumber(int times) {
        List<String> lines = lines();
        lines.set(29_999, "x".repeat(times * InputLimits.LOG_LINE_BYTES + 1));

        Sample.of(folder, lines.toArray(String[]::new)).isRefused("line 30000", "longer than the limit of 1 MB");
    }
}
