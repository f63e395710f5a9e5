package dev.ratelab.product.k6;

import dev.ratelab.export.CodeTemplate;
import dev.ratelab.export.LoadTestTarget;
import dev.ratelab.export.TemplateValues;
import dev.ratelab.limiter.Shape;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.model.net.CallerIdentity;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import it.unimi.dsi.fastutil.longs.LongPriorityQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.text.WordUtils;

/**
 * Writes a k6 load test. k6's own executors can follow few of the traffic patterns, so the script holds a timetable of
 * the simulated attempts. At its end, it prints the predicted counts beside those that the server gave.
 */
public final class K6Target implements LoadTestTarget {
    private static final int MOST_REQUESTS = 500_000;
    private static final int MOST_USERS = 500;
    private static final int SPARE_USERS = 4;
    private static final int NOTE_WIDTH = 110;

    /** The longest that a test waits for the clock to reach the right place in a window. */
    private static final long LONGEST_ALIGNMENT_NANOS = 2 * Durations.MINUTE;

    /** How long a response is assumed to take besides its delay. The number of k6 users follows from it. */
    private static final long RESPONSE_NANOS = 20 * Durations.MILLISECOND;

    private static final Pattern UNSAFE_IN_A_PATH = Pattern.compile("[\\p{Cc} #]|%(?!\\p{XDigit}{2})");

    /** One row of the timetable. */
    private record Row(long startNanos, int ordinal, int caller, int operation, int cost, long durationNanos) {
        long endNanos() {
            return startNanos + durationNanos;
        }
    }

    @Override
    public String id() {
        return "k6";
    }

    @Override
    public String extension() {
        return "js";
    }

    @Override
    public LoadTest write(Scenario scenario, Traffic traffic, Policy policy, String url, Progress progress) {
        checkSize(traffic.expected());
        // The test server has no backend behind it.
        Simulation simulation = new Simulation(RunSetup.of(traffic, policy, Optional.empty()));
        List<Row> rows = attempts(simulation, progress);
        long windowNanos = longestClockWindowNanos(policy);
        boolean aligns = windowNanos <= LONGEST_ALIGNMENT_NANOS;
        long endNanos = rows.stream().mapToLong(Row::endNanos).max().orElseThrow();
        long longestNanos = rows.stream().mapToLong(Row::durationNanos).max().orElseThrow();
        List<Message> notes = notes(traffic, policy, aligns);
        List<String> noteLines = notes.stream()
                .flatMap(note -> WordUtils.wrap(note.english(), NOTE_WIDTH).lines())
                .toList();
        CallerIdentity identity = Identify.atTestServer(policy);
        TemplateValues values = timetable(rows, traffic, Policy.pseudonyms(scenario.allPolicies()))
                .put("scenario", Words.quote(scenario.name()))
                .put("policy", Words.quote(policy.name()))
                .put("noteLines", noteLines)
                .put("clientHeader", identity.clientHeader().map(HeaderName::name))
                .put("tierHeader", identity.tierHeader().map(HeaderName::name))
                .put("url", checked(url))
                .put("users", users(rows))
                .put("maxSeconds", Headers.seconds(endNanos + (aligns ? windowNanos : 0)) + 60)
                .put("timeoutSeconds", Headers.seconds(longestNanos) + 30)
                .put("windowMillis", Durations.millis(aligns ? windowNanos : Durations.MILLISECOND))
                .put("zeroMillis", Durations.millis(traffic.startEpochNanos()));
        for (Outcome outcome : Outcome.values()) {
            values.put(outcome.word(), simulation.count(outcome));
        }
        return new LoadTest(CodeTemplate.of(K6Target.class, "k6").render(values), notes);
    }

    /** Runs the simulation, and returns its attempts in the order in which they were sent. */
    private static List<Row> attempts(Simulation simulation, Progress progress) {
        List<Row> rows = new ArrayList<>();
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
                long durationNanos = RESPONSE_NANOS + Math.max(verdict, nowNanos - attempt.timeNanos);
                rows.add(new Row(
                        attempt.timeNanos,
                        attempt.ordinal,
                        attempt.caller,
                        attempt.operation,
                        attempt.cost,
                        durationNanos));
                checkSize(rows.size());
            }
        });
        simulation.run(progress);
        if (rows.isEmpty()) {
            throw InputException.of("product.k6.export.noRequests");
        }
        rows.sort(Comparator.comparingInt(Row::ordinal));
        return rows;
    }

    /** The timetable, and the lists of callers and operations that its rows point into. */
    private static TemplateValues timetable(List<Row> rows, Traffic traffic, UnaryOperator<String> pseudonyms) {
        Map<Integer, Integer> callerIndexes = new LinkedHashMap<>();
        Map<Integer, Integer> operationIndexes = new LinkedHashMap<>();
        String timetable = rows.stream()
                .map(row -> Durations.millis(row.startNanos() - row.startNanos() % 1000)
                        + " " + callerIndexes.computeIfAbsent(row.caller(), unused -> callerIndexes.size())
                        + " " + operationIndexes.computeIfAbsent(row.operation(), unused -> operationIndexes.size())
                        + " " + row.cost())
                .collect(Collectors.joining("\n"));
        List<List<String>> callers = callerIndexes.keySet().stream()
                .map(caller -> List.of(
                        headerText(traffic.clientName(traffic.client(caller), pseudonyms)),
                        headerText(traffic.origin(caller).toString()),
                        headerText(traffic.tier(caller))))
                .toList();
        List<List<String>> operations = operationIndexes.keySet().stream()
                .map(traffic.operations()::get)
                .map(operation -> List.of(operation.method(), safePath(operation.path())))
                .toList();
        return new TemplateValues()
                .put("timetable", timetable)
                .put("callers", callers)
                .put("operations", operations);
    }

    private static void checkSize(long requests) {
        if (requests > MOST_REQUESTS) {
            throw InputException.of("product.k6.export.tooManyRequests", Counted.REQUESTS.of(MOST_REQUESTS));
        }
    }

    private static String checked(String url) {
        if (!url.matches("https?://[^\\s/?#@]+(/[^\\s?#]*)?")) {
            throw InputException.of("product.k6.export.badUrl", DEFAULT_URL);
        }
        return url.replaceFirst("/+$", "");
    }

    /** The test must start at the same place in this window as the scenario did, or the window's edges fall elsewhere. */
    private static long longestClockWindowNanos(Policy policy) {
        long longestNanos = Durations.MILLISECOND;
        for (Rule rule : policy.activeRules()) {
            if (rule.shape() instanceof Shape.Window window && window.followsClock()) {
                longestNanos = Math.max(longestNanos, window.lengthNanos());
            }
        }
        return longestNanos;
    }

    private static List<Message> notes(Traffic traffic, Policy policy, boolean aligns) {
        List<Message> notes = new ArrayList<>();
        if (traffic.reacts()) {
            notes.add(Message.of("product.k6.export.fixedTimetable"));
        }
        if (!policy.last().equals(policy)) {
            notes.add(Message.of("product.k6.export.policyChanges"));
        }
        if (!aligns) {
            notes.add(Message.of("product.k6.export.notAligned"));
        }
        if (policy.activeRules().stream().anyMatch(Rule::lendsPermits)) {
            notes.add(Message.of("product.k6.export.concurrency"));
        }
        if (policy.activeRules().stream().anyMatch(rule -> rule.refund() != Rule.Refund.NONE)) {
            notes.add(Message.of("product.k6.export.refunds"));
        }
        return notes;
    }

    /** A k6 user has one request open at a time, so the test needs as many users as there are requests open at once. */
    private static int users(List<Row> rows) {
        LongPriorityQueue endNanos = new LongHeapPriorityQueue();
        int mostOpen = 0;
        for (Row row : rows) {
            while (!endNanos.isEmpty() && endNanos.firstLong() <= row.startNanos()) {
                endNanos.dequeueLong();
            }
            endNanos.enqueue(row.endNanos());
            mostOpen = Math.max(mostOpen, endNanos.size());
        }
        return Math.min(Math.min(MOST_USERS, rows.size()), mostOpen + SPARE_USERS);
    }

    private static String headerText(String text) {
        return Words.printable(text).strip();
    }

    /** A log's path can be any text. Without a slash in front, "@host/" would send the request to another host. */
    private static String safePath(String path) {
        return UNSAFE_IN_A_PATH
                .matcher(path.startsWith("/") ? path : "/" + path)
                .replaceAll(unsafe -> String.format(
                        Locale.ROOT, "%%%02X", (int) unsafe.group().charAt(0)));
    }
}
