package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each limit is named by a process whose heap and time are far too little for doing the work first. */
@Tag("slow")
class LimitsTest {
    private static final String BUCKET = Lab.policy(Lab.bucket(1, "1/s"));
    private static final String HOUR = "'duration': '1h'";
    private static final String SMALL = "-Xmx64m";

    @TempDir
    Path folder;

    private static String steady(String rate, String fields) {
        return "{%s 'pattern': {'type': 'constant', 'rate': '%s'}}".formatted(fields, rate);
    }

    private static Arguments past(String said, String fields, String traffic, String... policies) {
        return Arguments.of(said, Lab.json(fields, traffic, policies));
    }

    static Stream<Arguments> scenarios() {
        String many = steady("1/s", "'clients': 6000000,");
        String slow = steady("1/s", "");
        String log = Lab.policy(Lab.window("sliding-log", 1_000_000_000, "1d"));
        return Stream.of(
                past("limit of 2,000,000,000", HOUR, steady("600000/s", ""), BUCKET),
                past(
                        "limit of 2,000,000,000",
                        HOUR,
                        steady("10000/s", "'retry': {'backoff': 'immediate', 'attempts': 1000},"),
                        BUCKET),
                past(
                        "limit of 2,000,000,000",
                        "'duration': '30d'",
                        "{'pattern': {'type': 'threads', 'threads': 20, 'rampUp': '0s', 'think': '1ms'}}",
                        BUCKET),
                past("limit of 10,000,000 keys", HOUR, many + "," + many, BUCKET),
                past("limit of 32", HOUR, slow, Collections.nCopies(33, BUCKET).toArray(String[]::new)),
                past("limit of 10 years", "'duration': '3654d'", slow, BUCKET),
                past("limit of 10 MB", HOUR + " ".repeat(10_000_000), slow, BUCKET),
                past("reduce the sliding log", HOUR, steady("100000/s", "'clients': 5000,"), log, log, log, log),
                past(
                        "reduce the queues",
                        HOUR,
                        steady("100000/s", "'duration': '1h',"),
                        Lab.policy("{'type': 'concurrency', 'limit': 1, 'queue': 1000000000}")));
    }

    private static void assertStopped(String heap, String said, Object... args) throws Exception {
        Shell shell = Shell.inNewProcess(List.of(heap, "-XX:ActiveProcessorCount=4"), args);
        shell.assertRefused(said);
        assertThat(shell.err()).hasLineCount(1).contains(args[1].toString());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("scenarios")
    void aScenarioPastALimit(String said, String json) throws Exception {
        assertStopped(SMALL, said, "run", Files.writeString(folder.resolve("big.json"), json));
    }

    @Test
    void aBacklogThatIsServedAtOnceEverySecondTakesOnlyItsOwnRoom() throws Exception {
        String json = Lab.json(
                "'duration': '130s', 'peakSpan': '1ms'",
                steady("100000/s", ""),
                Lab.policy(
                        "{'type': 'resilience4j', 'limitForPeriod': 90000, 'limitRefreshPeriod': '1s', 'timeoutDuration': '1s'}"));
        Path file = Files.writeString(folder.resolve("backlog.json"), json);
        assertThat(Shell.inNewProcess(List.of(SMALL), "run", file).out()).contains("13,000,000");
    }

    @Test
    void usersWhoStopInTimeAreNotRefusedForTheirPace() {
        String users =
                "{'pattern': {'type': 'threads', 'threads': 2, 'loops': 5100000, 'rampUp': '0s', 'think': '1ms'}}";
        assertThat(Lab.summary(Lab.scenario("'duration': '3000d'", users, BUCKET))
                        .offered())
                .isEqualTo(10_200_000);
    }

    @Test
    void keysThatTurnUpDuringTheRun() throws Exception {
        String cluster = "{'cluster': {'nodes': 4}," + BUCKET.substring(1);
        String json = Lab.json(HOUR, steady("100000/s", "'clients': 3000001,"), cluster);
        assertStopped("-Xmx1g", "limit of 10,000,000", "run", Files.writeString(folder.resolve("big.json"), json));
    }

    @Test
    void aLogLineThatIsLargerThanTheHeap() throws Exception {
        assertStopped(SMALL, "line 3: is longer than the limit of 1 MB", "inspect", log("x".repeat(1_000_000), 200));
    }

    @Test
    void aLogOfTooManyRequests() throws Exception {
        Path log = log("0\n".repeat(1_000_000), 51);
        assertStopped("-Xmx2g", "limit of 50,000,000 requests", "inspect", log);
        assertStopped(SMALL, "heap; read fewer", "inspect", log);
    }

    /** A header, a row, and then so many copies of the text. Gzip files can be joined, so it is packed only once. */
    private Path log(String text, int copies) throws IOException {
        Path file = folder.resolve("big.csv.gz");
        byte[] packed = gzip(text);
        try (OutputStream out = Files.newOutputStream(file)) {
            out.write(gzip("offset_ms\n0\n"));
            for (int i = 0; i < copies; i++) {
                out.write(packed);
            }
        }
        return file;
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
        }
        return bytes.toByteArray();
    }
}
