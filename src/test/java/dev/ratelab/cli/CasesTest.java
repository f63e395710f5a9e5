package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every folder of recorded and worked cases, through {@code run --decisions}. */
class CasesTest {
    @TempDir
    Path folder;

    static List<Path> cases() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/test/resources/cases"))) {
            return files.filter(file -> file.toString().endsWith(".json"))
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("cases")
    void everyDecisionIsAsExpected(Path scenario) throws IOException {
        Path out = folder.resolve("decisions.csv");
        Shell run = Shell.run("run", scenario, "--decisions", out);
        assertThat(run.status()).as(run.err()).isZero();

        List<NamedCsvRecord> actual = sorted(out, "id");
        List<NamedCsvRecord> expected = sorted(Path.of(scenario.toString().replaceFirst("json$", "csv")), "offset_ms");
        assertThat(actual).hasSameSizeAs(expected).isNotEmpty();
        for (int id = 0; id < actual.size(); id++) {
            for (String column : expected.get(id).getHeader()) {
                if (column.startsWith("expect_")) {
                    assertThat(plain(actual.get(id).getField(column.substring("expect_".length()))))
                            .as("%s of request %d", column, id)
                            .isEqualTo(plain(expected.get(id).getField(column)));
                }
            }
        }
    }

    private static List<NamedCsvRecord> sorted(Path file, String column) throws IOException {
        try (CsvReader<NamedCsvRecord> csv = CsvReader.builder().ofNamedCsvRecord(file)) {
            return csv.stream()
                    .sorted(Comparator.comparing(row -> new BigDecimal(row.getField(column))))
                    .toList();
        }
    }

    private static String plain(String cell) {
        return cell.matches("[\\d.]+")
                ? new BigDecimal(cell).stripTrailingZeros().toPlainString()
                : cell;
    }
}
