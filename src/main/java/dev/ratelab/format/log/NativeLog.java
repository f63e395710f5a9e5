package dev.ratelab.format.log;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.ratelab.model.Call;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Instants;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Limits;
import dev.ratelab.model.Numbers;
import dev.ratelab.traffic.Log;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BinaryOperator;

/** The native log: CSV with a header. */
final class NativeLog {
    private record Row(long nanos, int caller, int call, int cost, long durationNanos) {}

    private NativeLog() {}

    static Log read(Path file) throws IOException {
        List<Row> rows = new ArrayList<>();
        Map<Log.Caller, Integer> callers = new LinkedHashMap<>();
        Map<Call, Integer> calls = new LinkedHashMap<>();
        List<String> header = List.of();
        try (CsvReader<CsvRecord> csv =
                CsvReader.builder().detectBomHeader(true).ofCsvRecord(file)) {
            for (CsvRecord record : csv) {
                if (header.isEmpty()) {
                    header = record.getFields().stream()
                            .map(name -> name.strip().toLowerCase(Locale.ROOT).replace("timestamp", "time"))
                            .toList();
                    continue;
                }
                List<String> names = header;
                BinaryOperator<String> cell = (name, otherwise) -> names.contains(name)
                                && !record.getField(names.indexOf(name)).isBlank()
                        ? record.getField(names.indexOf(name)).strip()
                        : otherwise;
                rows.add(InputException.within(
                        file + ": line " + record.getStartingLineNumber(),
                        () -> new Row(
                                names.contains("offset_ms")
                                        ? nanos(cell.apply("offset_ms", ""))
                                        : Traffic.epochNanos(Instants.parse(cell.apply("time", ""))),
                                callers.computeIfAbsent(
                                        new Log.Caller(
                                                cell.apply("client", cell.apply("ip", "client")),
                                                cell.apply("ip", cell.apply("client", "client")),
                                                cell.apply("tier", "")),
                                        unused -> callers.size()),
                                calls.computeIfAbsent(
                                        new Call(
                                                cell.apply("method", "GET"),
                                                cell.apply("path", "/"),
                                                new Kind.Count(0, 999)
                                                        .parse(cell.apply("status", "200"))
                                                        .intValue()),
                                        unused -> calls.size()),
                                new Kind.Count(1, Limits.COST)
                                        .parse(cell.apply("cost", "1"))
                                        .intValue(),
                                nanos(cell.apply("duration_ms", "0")))));
            }
        }
        rows.sort(Comparator.comparingLong(Row::nanos));
        return new Log(
                rows.stream().mapToLong(Row::nanos).toArray(),
                rows.stream().mapToInt(Row::caller).toArray(),
                rows.stream().mapToInt(Row::call).toArray(),
                rows.stream().mapToInt(Row::cost).toArray(),
                rows.stream().mapToLong(Row::durationNanos).toArray(),
                List.copyOf(callers.keySet()),
                List.copyOf(calls.keySet()),
                !header.contains("offset_ms"),
                header.contains("duration_ms"),
                List.of());
    }

    private static long nanos(String millis) {
        return Numbers.parse(millis).movePointRight(6).longValue();
    }
}
