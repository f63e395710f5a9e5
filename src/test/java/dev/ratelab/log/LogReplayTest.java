package dev.ratelab.log;

import static dev.ratelab.log.Sample.common;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelab.testing.LogStyle;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.Traffic;
import dev.ratelab.traffic.replay.Log;
import dev.ratelab.traffic.replay.LogOptions;
import dev.ratelab.traffic.replay.LogRows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens between a log's rows and the traffic: spreading, filters, scale, notes and remembering. */
class LogReplayTest {
    @TempDir
    Path folder;

    private Sample mixed() {
        return Sample.of(
                folder,
                common("a", 0, "/api/x", 200),
                common("b", 2, "/api/health", 200),
                common("c", 0, "/logo.png", 404),
                common("d", 4, "/api/y", 429),
                common("e", 0, "/api/x", 500),
                common("f", 0, "/api/x", 204));
    }

    @Test
    void wholeSecondsAreSpreadInOrderUnlessAllAtOnceIsAsked() {
        Sample sample = mixed();
        assertThat(sample.clients()).containsExactly("a", "c", "e", "f", "b", "d");
        assertThat(sample.millis()).containsExactly(0L, 250L, 500L, 750L, 2000L, 4000L);
        assertThat(sample.log().notes()).anyMatch(note -> note.english().contains("spread evenly"));
        Sample atOnce = sample.with(LogOptions.WHOLE_SECONDS, "at-once");
        assertThat(atOnce.millis()).containsExactly(0L, 0L, 0L, 0L, 2000L, 4000L);
        assertThat(atOnce.log().notes()).anyMatch(note -> note.english().contains("at once"));
    }

    @Test
    void finerTimesAndOffsetsAreUsedAsWritten() {
        assertThat(Sample.of(folder, "time", "1772359200", "1772359200", "1772359200.5")
                        .with(LogOptions.WHOLE_SECONDS, "at-once")
                        .millis())
                .containsExactly(0L, 0L, 500L);
        assertThat(Sample.of(folder, "offset_ms", "1000", "1000").millis()).containsExactly(0L, 0L);
    }

    @Test
    void filtersKeepWhatTheyName() {
        Sample sample = mixed();
        assertThat(sample.with(LogOptions.PATHS, "/api/*, !*/health").clients()).containsExactly("a", "e", "f", "d");
        assertThat(sample.with(LogOptions.STATUSES, "2xx, 404, !204").clients()).containsExactly("a", "c", "b");
        assertThat(sample.with(LogOptions.SINCE, "2s").clients()).containsExactly("b", "d");
        assertThat(sample.with(LogOptions.SINCE, "2026-03-01 10:00:01")
                        .with(LogOptions.BEFORE, "4s")
                        .clients())
                .containsExactly("b");
        assertThat(sample.with(LogOptions.BEFORE, "2026-03-01 12:00:01")
                        .with(LogOptions.ZONE, "+02:00")
                        .clients())
                .hasSize(4);
        assertThatThrownBy(sample.with(LogOptions.STATUSES, "3xx")::facts)
                .hasMessageContaining("none of the log's 6 requests");
    }

    @Test
    void filteredClientsAreNotInTheTraffic() {
        Traffic traffic = new Traffic(
                new Traffic.Recipe(
                        List.of(mixed().with(LogOptions.SINCE, "1s").source()), 1, Optional.empty(), Optional.empty()),
                new Logs());
        assertThat(IntStream.range(0, traffic.clients()).mapToObj(traffic::clientName))
                .containsExactly("b", "d");
        assertThat(traffic.readingNotes()).anyMatch(note -> note.english().contains("leave out 4 of 6 requests"));
    }

    @Test
    void scaleMultipliesTheRate() {
        assertThat(mixed().with(LogOptions.SCALE, "2").millis()).containsExactly(0L, 125L, 250L, 375L, 1000L, 2000L);
    }

    @Test
    void aProxyAndEarlier429sArePointedOut() {
        Sample sample = Sample.of(
                folder,
                IntStream.range(0, 20)
                        .mapToObj(i -> common(i == 0 ? "10.0.0.2" : "10.0.0.1", i, "/", i < 3 ? 429 : 200)
                                + " \"-\" \"-\" \"198.51.100." + i % 4 + ":5000, 10.0.0.9\"")
                        .toArray(String[]::new));
        assertThat(sample.log().notes())
                .anyMatch(note -> note.english().contains("10.0.0.1 sends 95%")
                        && note.english().contains("proxy"))
                .anyMatch(note -> note.english().contains("3 requests with status 429"));
        Sample forwarded = sample.with(LogOptions.KEY, "forwarded").with(LogOptions.STATUSES, "!429");
        assertThat(forwarded.addresses()).containsOnly("198.51.100.0", "198.51.100.1", "198.51.100.2", "198.51.100.3");
        assertThat(forwarded.log().notes())
                .noneMatch(note ->
                        note.english().contains("proxy") || note.english().contains("429"));
        sample.with(LogOptions.KEY, "user").isRefused("no request has a value for \"user\"");
    }

    @Test
    void aLogIsParsedOnceUntilItChangesAndIsRefreshed() throws IOException {
        Sample sample = mixed();
        Logs logs = new Logs();
        LogRows rows = logs.read(sample.source()).rows();
        logs.refresh();
        Files.writeString(folder.resolve("test.log"), common("g", 9, "/", 200), StandardOpenOption.APPEND);
        assertThat(logs.read(sample.with(LogOptions.SCALE, "3")
                                .with(LogOptions.PATHS, "/api/*")
                                .source())
                        .rows())
                .isSameAs(rows);
        logs.refresh();
        assertThat(logs.read(sample.source()).size()).isEqualTo(7);
    }

    @Test
    void loadingReportsProgressAndCanBeCancelled() throws IOException {
        Source source =
                Source.ofLog(LogStyle.COMBINED.write(folder.resolve("log"), LogStyle.requests(1, 20_000, 9, 9)));
        Logs logs = new Logs();
        Log.Reader cancelling = logs.with(requests -> {
            if (requests > 0) {
                throw new CancellationException();
            }
        });
        assertThatThrownBy(() -> cancelling.read(source)).isInstanceOf(CancellationException.class);
        List<Double> shares = new ArrayList<>();
        AtomicLong reported = new AtomicLong();
        assertThat(logs.inspect(source, reported::addAndGet, shares::add).requests())
                .isEqualTo(20_000);
        assertThat(reported).hasValue(20_000);
        assertThat(shares).isSorted().endsWith(1.0).hasSizeGreaterThan(3);
    }
}
