package dev.ratelab.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Percentage.withPercentage;

import dev.ratelab.analysis.summary.Results;
import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.limiter.TextbookSettings;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.PolicyModel.Law;
import dev.ratelab.policy.PolicyModel.Request;
import dev.ratelab.policy.PolicyModel.Row;
import dev.ratelab.report.DecisionsCsv;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random layered policies on random logs, against {@link PolicyModel}. */
class WholePolicyTest {
    private static final int SEEDS = 200;
    private static final long SPAN_NANOS = 2 * Durations.SECOND;

    /** Spellings of addresses, and what each is keyed as. */
    private static final Map<String, String> ADDRESSES = new TreeMap<>(Map.of(
            "192.0.2.1", "first",
            "::ffff:192.0.2.1", "first",
            "10.1.2.3", "private",
            "2001:db8:0:1::1", "one /56",
            "2001:DB8:0:ff:0:0:0:2", "one /56",
            "2001:db8:0:100::1", "another /56",
            "unknown", "text"));

    private static final Map<String, Predicate<Row>> MATCHES = new TreeMap<>(Map.of(
            "{}", row -> true,
            "{ }", row -> true,
            "{'path': '/api/*'}", row -> row.path().startsWith("/api/"),
            "{'path': '*/b', 'tier': 'free'}",
                    row -> row.path().startsWith("/api/b") && row.tier().equals("free"),
            "{'client': 'a*'}", row -> row.client().startsWith("a")));

    private static final Map<String, Function<Row, String>> KEYS = new TreeMap<>(Map.of(
            "'client'", Row::client,
            "'global'", row -> "",
            "'ip'", row -> ADDRESSES.get(row.ip()),
            "['client', 'path']", row -> row.client() + row.path().replace("?q=1", ""),
            "['ip', 'client']", row -> row.client() + ADDRESSES.get(row.ip())));

    @TempDir
    Path folder;

    private final Set<String> seen = new TreeSet<>();

    @Test
    void everyDecisionAndTotalAgreesWithTheModel() throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            Pick pick = new Pick(seed, false);
            List<Row> rows = rows(pick);
            List<Law> laws = new ArrayList<>();
            List<String> rules = new ArrayList<>();
            for (long left = pick.between(1, 3); left > 0; left--) {
                rules.add(rule(pick, laws));
            }
            boolean allows = pick.oneIn(4);
            int nodes = pick.oneIn(4) ? 2 : 1;
            String policy = "{%s 'cluster': {'nodes': %d}, 'rules': %s}"
                    .formatted(allows ? "'allow': ['bob', '10.0.0.0/8']," : "", nodes, rules);
            Predicate<Row> allowed =
                    row -> allows && (row.client().equals("bob") || row.ip().startsWith("10."));
            try {
                compare(
                        Lab.scenario("'peakSpan': '2s'", "", policy).onLog(write(rows, seed)),
                        new PolicyModel(laws, allowed, nodes, rows));
            } catch (AssertionError e) {
                throw new AssertionError("seed " + seed + ", " + policy + ": " + e.getMessage(), e);
            }
        }
        assertThat(seen).containsExactly("allowed", "delayed", "pushed out", "rejected");
    }

    private void compare(Scenario scenario, PolicyModel model) throws IOException {
        Results results = Lab.run(scenario);
        Path out = folder.resolve("decisions.csv");
        DecisionsCsv.save(out, scenario, results.traffic(), Progress.NONE);
        Map<Integer, List<String>> lines = Files.readAllLines(out).stream()
                .skip(1)
                .map(line -> List.of(line.split(",", -1)))
                .collect(Collectors.toMap(cells -> Integer.parseInt(cells.get(1)), cells -> cells.subList(5, 9)));
        for (Request request : model.requests) {
            String outcome = request.verdict < 0 ? "rejected" : request.verdict > 0 ? "delayed" : "allowed";
            seen.add(request.pushedOut ? "pushed out" : outcome);
            assertThat(lines.get(request.row.id()))
                    .as("%s", request.row)
                    .startsWith(
                            outcome,
                            request.verdict < 0 ? "" : millis(request.verdict),
                            request.remaining.isEmpty() ? "" : Long.toString(request.remaining.getAsLong()));
            if (!request.pushedOut) {
                assertThat(lines.get(request.row.id()).get(3))
                        .as("wait of %s", request.row)
                        .isEqualTo(
                                request.retryAfterNanos.isEmpty() ? "" : millis(request.retryAfterNanos.getAsLong()));
            }
        }
        compareTotals(results.lanes().get(0), model);
    }

    private static void compareTotals(Summary summary, PolicyModel model) {
        long[] waits = model.requests.stream()
                .mapToLong(request -> request.verdict)
                .filter(verdict -> verdict >= 0)
                .sorted()
                .toArray();
        assertThat(summary.offered()).isEqualTo(model.requests.size());
        assertThat(summary.fate().served()).isEqualTo(waits.length);
        assertThat(summary.delayed())
                .isEqualTo(Arrays.stream(waits).filter(wait -> wait > 0).count());
        assertThat(summary.peak()).isEqualTo(model.peak(SPAN_NANOS, Row::client));
        assertThat(summary.peakOfAll()).isEqualTo(model.peak(SPAN_NANOS, row -> ""));
        assertThat(summary.rules().stream()
                        .mapToLong(Summary.RuleCount::matched)
                        .toArray())
                .isEqualTo(model.matched);
        assertThat(summary.rules().stream()
                        .mapToLong(Summary.RuleCount::refused)
                        .toArray())
                .isEqualTo(model.hadNoRoom);
        summary.cohorts()
                .forEach(cohort -> assertThat(cohort.fate().lost())
                        .isEqualTo(model.requests.stream()
                                .filter(request -> request.verdict < 0
                                        && request.row.tier().equals(cohort.tier()))
                                .count()));
        if (waits.length > 0) {
            IntToLongFunction percentile = percent -> waits[(percent * waits.length + 99) / 100 - 1];
            assertThat(summary.waits().p50Nanos()).isCloseTo(percentile.applyAsLong(50), withPercentage(0.1));
            assertThat(summary.waits().p90Nanos()).isCloseTo(percentile.applyAsLong(90), withPercentage(0.1));
            assertThat(summary.waits().p99Nanos()).isCloseTo(percentile.applyAsLong(99), withPercentage(0.1));
            assertThat(summary.waits().maxNanos()).isEqualTo(percentile.applyAsLong(100));
        }
    }

    private static String millis(long nanos) {
        return BigDecimal.valueOf(nanos, 6).stripTrailingZeros().toPlainString();
    }

    /** Adds a random rule's meaning to the list, and returns its JSON. */
    private static String rule(Pick pick, List<Law> laws) {
        String type = pick.oneOf(
                "fixed-window", "concurrency", any(pick, TextbookSettings.TYPES), any(pick, TextbookSettings.TYPES));
        String queue = type.equals("concurrency") && laws.stream().noneMatch(law -> law.queue() > 0)
                ? ", 'queue': " + pick.between(0, 3) + pick.maybe("order", "newest")
                : "";
        String limiter = "{'type': '%s', %s%s}".formatted(type, TextbookSettings.of(type, pick), queue);
        String match = any(pick, MATCHES.keySet());
        String key = pick.oneIn(3) ? "'client'" : any(pick, KEYS.keySet());
        String refund = type.equals("fixed-window") ? pick.oneOf("none", "successful", "failed") : "none";
        boolean dryRun = pick.oneIn(6);
        laws.add(new Law(
                Lab.scenario("", "", Lab.policy(limiter))
                        .policies()
                        .get(0)
                        .rules()
                        .get(0)
                        .limiter(),
                MATCHES.get(match),
                KEYS.get(key),
                dryRun,
                status -> refund.equals(status < 400 ? "successful" : "failed")));
        return "{'match': %s, 'key': %s, 'refund': '%s', 'dryRun': %s, 'limiter': %s}"
                .formatted(match, key, refund, dryRun, limiter);
    }

    private static String any(Pick pick, Collection<String> choices) {
        return pick.oneOf(choices.toArray(String[]::new));
    }

    /** Times and durations on a coarse grid, so that arrivals, responses and window edges often coincide. */
    private static List<Row> rows(Pick pick) {
        long gridNanos = 250 * Durations.MILLISECOND;
        List<Row> rows = new ArrayList<>();
        long nanos = 0;
        for (int id = 0; id < 40; id++) {
            nanos += pick.oneIn(2) ? 0 : pick.between(0, 3) * gridNanos;
            rows.add(new Row(
                    id,
                    nanos,
                    pick.oneOf("alice", "alice", "ann", "bob"),
                    any(pick, ADDRESSES.keySet()),
                    pick.oneOf("free", "pro"),
                    pick.oneOf("/", "/api/a", "/api/b", "/api/b?q=1"),
                    pick.oneIn(4) ? pick.between(2, 4) : 1,
                    Integer.parseInt(pick.oneOf("200", "399", "400")),
                    pick.between(0, 8) * gridNanos));
        }
        return rows;
    }

    private Path write(List<Row> rows, int seed) throws IOException {
        return Files.writeString(
                folder.resolve(seed + ".csv"),
                rows.stream()
                        .map(row -> "%s,%s,%s,%s,%s,%d,%d,%s\n"
                                .formatted(
                                        millis(row.nanos()),
                                        row.client(),
                                        row.ip(),
                                        row.tier(),
                                        row.path(),
                                        row.cost(),
                                        row.status(),
                                        millis(row.takesNanos())))
                        .collect(
                                Collectors.joining("", "offset_ms,client,ip,tier,path,cost,status,duration_ms\n", "")));
    }
}
