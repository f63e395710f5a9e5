package dev.ratelab.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Operation;
import dev.ratelab.traffic.replay.LogOptions;
import dev.ratelab.traffic.replay.LogRows;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The native log, as the contract states it and as spreadsheets save it. */
class SpreadsheetTest {
    @TempDir
    Path folder;

    @Test
    void missingColumnsHaveTheirDefaults() {
        Sample sample = Sample.of(folder, "OFFSET_MS,Ip,user,duration", "2.000001,10.0.0.1:80,ann,soon", "0,10.0.0.2");
        assertThat(sample.each((rows, row) -> rows.timeNanos()[row])).containsExactly(0L, 2_000_001L);
        assertThat(sample.clients()).containsExactly("10.0.0.2", "10.0.0.1:80").isEqualTo(sample.addresses());
        assertThat(sample.calls()).containsOnly(new Operation("GET", "/", 200));
        assertThat(sample.each(LogRows::costOf)).containsOnly(1);
        assertThat(sample.log().hasDurations()).isFalse();
        assertThat(sample.log().notes()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "offset_ms,client,cost\n1500.5,\"Zoë \"\"Z\"\"\",1000\n2000,b,1\n",
                "\ufeffRequests;;\r\n;;\r\nOffset (ms);Client;COST\r\n1500,5;\"Zoë \"\"Z\"\"\";1.000\r\n;;\r\n2000;b;1",
                "sep=;\noffset_ms;client;cost\n1.500,50;Zoë \"Z\";1000,00\n2.000;b;1\n",
                "offset_ms\tclient\tcost\r1 500,5\t Zoë \"Z\" \t1000\r2000\tb\t1\r",
                ",offset_ms,client,cost,\n,\"1,500.5\",\"Zoë \"\"Z\"\"\",\"1,000\",\n,offset_ms,client,cost,\n,2E+03,b,1.0,\n"
            })
    void untidyFilesReadAsTheCleanOneDoes(String text) {
        Sample sample = Sample.of(folder, text.getBytes(StandardCharsets.UTF_8));
        assertThat(sample.each((rows, row) -> rows.timeNanos()[row])).containsExactly(1_500_500_000L, 2_000_000_000L);
        assertThat(sample.clients()).containsExactly("Zoë \"Z\"", "b");
        assertThat(sample.each(LogRows::costOf)).containsExactly(1000, 1);
        assertThat(sample.facts().skipped()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-14T15:04:05.5Z",
                "2026-03-14 17:04:05,500+02:00",
                "2026/3/14 15:04:05.500 UTC",
                "2026-03-14 10:04:05.5 -0500 EST",
                "14.03.2026 15:04:05,5",
                "14/03/26 15:04:05.5",
                "3/14/2026 3:04:05.5 PM",
                "March 14th, 2026 at 3:04:05.5\u202fp.m.",
                "14-Mar-2026 15:04:05.5",
                "Sat, 14 Mar 2026 15:04:05.5 GMT",
                "Mar 14, 2026 @ 15:04:05.500",
                "1773500645.5",
                "1773500645500",
                "1773500645500000",
                "1773500645500000000"
            })
    void datesHaveManySpellings(String time) {
        assertThat(Sample.of(folder, "time;client", time + ";a").times())
                .containsExactly(Instant.parse("2026-03-14T15:04:05.5Z"));
    }

    @Test
    void longDurationsAreExact() {
        Sample sample = Sample.of(folder, "offset_ms,duration_ms", "0,3000", "1,", "2,86400000.000001");
        assertThat(sample.each(LogRows::durationNanosOf)).containsExactly(3_000_000_000L, 0L, 86_400_000_000_001L);
    }

    @Test
    void theDateMayHaveAColumnOfItsOwn() {
        assertThat(Sample.of(folder, "Date,Time,Client", "2026-03-14,12:04:05 AM,a")
                        .times())
                .containsExactly(Instant.parse("2026-03-14T00:04:05Z"));
    }

    @Test
    void anAmbiguousDateNeedsALaterOneOrTheOption() {
        Sample sample = Sample.of(folder, "time,client", "01/03/2026 10:00:00,a");
        sample.isRefused("line 2", "01/03/2026", "ambiguous", "--date-order");
        assertThat(sample.with(LogOptions.DATE_ORDER, "month-first").times())
                .containsExactly(Instant.parse("2026-01-03T10:00:00Z"));
        assertThat(Sample.of(folder, "time,client", "01/03/2026 10:00:00,a", "13/03/2026 10:00:00,a")
                        .times())
                .startsWith(Instant.parse("2026-03-01T10:00:00Z"));
    }

    @Test
    void anAmbiguousNumberNeedsAnotherOrTheOption() {
        Sample sample = Sample.of(folder, "offset_ms;client", "0;a", "1.500;a");
        sample.isRefused("line 3", "1.500", "--decimal-mark");
        assertThat(sample.with(LogOptions.DECIMAL_MARK, "comma").millis()).containsExactly(0L, 1500L);
        assertThat(sample.with(LogOptions.DECIMAL_MARK, "point").millis()).containsExactly(0L, 1L);
        assertThat(Sample.of(folder, "offset_ms;client", "1.500;a", "0.25;a").millis())
                .containsExactly(0L, 1L);
    }

    @Test
    void aZoneAppliesOnlyWhereNoneIsWrittenAndFollowsTheClocksBack() {
        Sample sample = Sample.of(folder, "time", "2026-10-25 00:40:00Z", "2026-10-25 02:59:00", "2026-10-25 02:01:00")
                .with(LogOptions.ZONE, "Europe/Berlin");
        assertThat(sample.times())
                .extracting(Instant::toString)
                .containsExactly("2026-10-25T00:40:00Z", "2026-10-25T00:59:00Z", "2026-10-25T01:01:00Z");
    }

    @Test
    void badRowsAreCountedWithTheirNumbersAndCauses() {
        LogFacts facts = Sample.of(
                        folder,
                        "offset_ms,client,cost",
                        "0,\"two\nlines\",1",
                        "1,\"open,1",
                        "soon,a,1",
                        "",
                        "2,a,1.5",
                        "3,5,a,1",
                        "4,a",
                        "5,a,1",
                        "6,\"b\",1")
                .facts();
        assertThat(facts.requests()).isEqualTo(5);
        assertThat(facts.notes())
                .anyMatch(note ->
                        note.english().contains("rounded up") && note.english().contains("line 7, with \"1.5\""));
        assertThat(facts.firstSkipped())
                .extracting(line -> line.describe().english())
                .satisfiesExactly(
                        line -> assertThat(line).contains("line 4", "quote"),
                        line -> assertThat(line).contains("line 5", "offset_ms \"soon\"", "not a number"),
                        line -> assertThat(line).contains("line 8", "4 cells"));
    }

    @Test
    void whatASpreadsheetHasLostIsNamed() {
        Sample.of(folder, "time,client", "1.77236E+12,a").isRefused("rounded by a spreadsheet");
        Sample.of(folder, "time,client", "46082.41667,a").isRefused("format a spreadsheet's column");
        Sample.of(folder, "offset_ms,client,client", "0,a,b").isRefused("two columns named \"client\"");
        Sample.of(folder, "when,who", "0,a").isRefused("no time column", "when, who");
        assertThat(Sample.of(folder, "time,client", "2026-03-01 10:00,a").log().notes())
                .anyMatch(note -> note.english().startsWith("no time has seconds"));
    }

    @Test
    void theSpellingOfTimesMayChangeWithinAFile() {
        Sample sample = Sample.of(
                folder,
                "time;client",
                "2026-03-14T10:00:05,25+01:00;a",
                "2026-03-14T10:00:06+01:00;a",
                "2026-03-14T10:00:07+00:00;a",
                "2026-03-14T10:00:08.123456Z;a",
                "Sun, 15 Mar 2026 1:00:00 PM;a",
                "Mon, 16 Mar 2026 12:00:00 AM;a",
                "2026-03-17;a");
        assertThat(sample.times())
                .extracting(Instant::toString)
                .containsExactly(
                        "2026-03-14T09:00:05.250Z",
                        "2026-03-14T09:00:06Z",
                        "2026-03-14T10:00:07Z",
                        "2026-03-14T10:00:08.123456Z",
                        "2026-03-15T13:00:00Z",
                        "2026-03-16T00:00:00Z",
                        "2026-03-17T00:00:00Z");
    }

    @Test
    void aCellMayBeLongPaddedOrHoldALineBreak() {
        String longName = "x".repeat(20_000);
        Sample sample =
                Sample.of(folder, "offset_ms,client", "0, \"a, b\" ", "1,c\rd", "2,\"e\n\nf\"", "3," + longName);
        assertThat(sample.clients()).containsExactly("a, b", "c\rd", "e\n\nf", longName);
    }

    @Test
    void aMinuteThatComesBackKeepsItsOwnOffset() {
        Sample sample = Sample.of(
                folder,
                "time",
                "2026-03-14T10:00:01+01:00",
                "2026-03-14T10:01:02+01:00",
                "2026-03-14T10:00:03.5+01:00",
                "2026-03-14T10:00:04+00:00");
        assertThat(sample.times())
                .extracting(Instant::toString)
                .containsExactly(
                        "2026-03-14T09:00:01Z",
                        "2026-03-14T09:00:03.500Z",
                        "2026-03-14T09:01:02Z",
                        "2026-03-14T10:00:04Z");
    }
}
