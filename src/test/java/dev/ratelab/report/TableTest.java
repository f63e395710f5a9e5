package dev.ratelab.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.text.Message;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TableTest {
    private record Row(String name, boolean abusive, Optional<String> tier, List<Double> waitNanos) {}

    private static final Table TABLE = Table.of(List.of(
                    new Row("=cmd", true, Optional.of("free"), List.of(12e6, 3e6)),
                    new Row("a\u001bb", false, Optional.empty(), List.of(Double.NaN))))
            .text("report.columns.client", Row::name)
            .text(
                    "report.columns.kind",
                    row -> Message.of(row.abusive() ? "report.tables.abusive" : "report.tables.legitimate"))
            .text("report.columns.tier", Row::tier)
            .range(
                    "report.columns.p99",
                    NumberStyle.NANOS,
                    row -> row.waitNanos().stream().mapToDouble(value -> value).toArray());

    @Test
    void peopleGetUnitsRangesAndDashes() {
        assertThat(TABLE.plain()).isEqualTo("""
                client  kind        tier            p99
                =cmd    abusive     free  3 ms to 12 ms
                a b     legitimate  –                 –
                """);
    }

    @Test
    void aSpreadsheetGetsPlainNumbersAColumnForEachEndAndEmptyCells() {
        assertThat(TABLE.csv().lines())
                .containsExactly(
                        "client,kind,tier,p99 (ms),p99 if at once (ms)",
                        "'=cmd,abusive,free,12,3",
                        "a\u001bb,legitimate,,,");
    }
}
