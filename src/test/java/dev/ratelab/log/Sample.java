package dev.ratelab.log;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.model.InputException;
import dev.ratelab.model.Operation;
import dev.ratelab.model.Progress;
import dev.ratelab.model.field.Param;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** A log's text as a file with a source's options, and what reading it gives. */
record Sample(Source source) {
    static Sample of(Path folder, String... lines) {
        return of(folder, (String.join("\n", lines) + "\n").getBytes(StandardCharsets.UTF_8));
    }

    static Sample of(Path folder, byte[] bytes) {
        try {
            return new Sample(Source.ofLog(Files.write(folder.resolve("test.log"), bytes)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A line of the common format, on 1 March 2026 at 10:00 and some seconds. */
    static String common(String address, int second, String path, int status) {
        return "%s - - [01/Mar/2026:10:00:%02d +0000] \"GET %s HTTP/1.1\" %d 5"
                .formatted(address, second, path, status);
    }

    Sample with(Param<?> param, String text) {
        return new Sample(new Source(source.settings().withText(param, text)));
    }

    Log log() {
        return new Logs().read(source);
    }

    LogFacts facts() {
        return new Logs().inspect(source, Progress.NONE, share -> {});
    }

    <T> List<T> each(BiFunction<LogRows, Integer, T> value) {
        Log log = log();
        return IntStream.range(0, log.size())
                .mapToObj(i -> value.apply(log.rows(), log.row(i)))
                .toList();
    }

    List<String> clients() {
        return each((rows, row) -> rows.callers().get(rows.caller()[row]).client());
    }

    List<String> addresses() {
        return each((rows, row) -> rows.callers().get(rows.caller()[row]).address());
    }

    List<Operation> calls() {
        return each((rows, row) -> rows.operations().get(rows.operation()[row]));
    }

    List<Instant> times() {
        Log log = log();
        return IntStream.range(0, log.size())
                .mapToObj(i -> Instant.EPOCH.plusNanos(log.timeNanos(i)))
                .toList();
    }

    /** Milliseconds after the first request. */
    List<Long> millis() {
        List<Instant> times = times();
        return times.stream()
                .map(time -> Duration.between(times.get(0), time).toMillis())
                .toList();
    }

    void isRefused(String... words) {
        assertThatThrownBy(this::log).isInstanceOf(InputException.class).hasMessageContainingAll(words);
    }
}
