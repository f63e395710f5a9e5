package dev.ratelab.product.k6;

import dev.ratelab.export.Literals;
import dev.ratelab.io.Bundled;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.window.FixedWindow;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.longs.LongHeapPriorityQueue;
import it.unimi.dsi.fastutil.longs.LongPriorityQueue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/**
 * A k6 load test that sends a scenario's traffic. It holds a timetable of the simulated attempts, because k6's own
 * executors can follow few of the patterns, and prints what was predicted beside what the server answered.
 */
public record K6Script(String text, List<String> notes) {
    public static final String ID = "k6";
    public static final String USUAL_URL = "http://127.0.0.1:8080";

    private static final int MOST_REQUESTS = 500_000;
    private static final long LONGEST_ALIGNMENT_NANOS = 2 * Durations.MINUTE;
    private static final int MOST_USERS = 500;

    /** What a response is taken to need besides its delay, in working out how many users must be ready. */
    private static final long RESPONSE_NANOS = 20 * Durations.MILLISECOND;

    private record Sent(long nanos, int ordinal, int caller, int call, int cost, long takesNanos) {}

    public static K6Script of(Scenario scenario, Traffic traffic, Policy policy, String url, Progress progress) {
        UnaryOperator<String> pseudonyms = Policy.pseudonyms(scenario.allPolicies());

        CallerIdentity identity = Identify.atTestServer(policy);
        checkSize(traffic.expected());
        // The server has no backend behind it.
        Simulation simulation = new Simulation(RunSetup.of(traffic, policy, Optional.empty()));
        List<Sent> sent = new ArrayList<>();
        simulation.observe(new Observer() {
            @Override
            public void decided(SimulatedAttempt flight, long verdict, long nowNanos) {
                long takesNanos = RESPONSE_NANOS + Math.max(verdict, nowNanos - flight.timeNanos);
                sent.add(new Sent(
                        flight.timeNanos, flight.ordinal, flight.caller, flight.call, flight.cost, takesNanos));
                checkSize(sent.size());
            }
        });
        simulation.run(progress);
        if (sent.isEmpty()) {
            throw new InputException("the traffic has no requests to send");
        }
        sent.sort(Comparator.comparingInt(Sent::ordinal));
        Map<Integer, Integer> callers = new LinkedHashMap<>();
        Map<Integer, Integer> calls = new LinkedHashMap<>();
        String timetable = sent.stream()
                .map(each -> Durations.millis(each.nanos() - each.nanos() % 1000) + " "
                        + callers.computeIfAbsent(each.caller(), unused -> callers.size()) + " "
                        + calls.computeIfAbsent(each.call(), unused -> calls.size()) + " " + each.cost())
                .collect(Collectors.joining("\n"));
        long windowNanos = clockWindowNanos(policy);
        boolean aligns = windowNanos <= LONGEST_ALIGNMENT_NANOS;
        List<String> notes = notes(traffic, policy, aligns);
        long endNanos = sent.stream()
                .mapToLong(each -> each.nanos() + each.takesNanos())
                .max()
                .orElseThrow();
        long longestNanos = sent.stream().mapToLong(Sent::takesNanos).max().orElseThrow();
        Map<String, String> values = new HashMap<>();
        values.put("title", Literals.comment(Words.quote(scenario.name())));
        values.put("policy", Literals.comment(Words.quote(policy.name())));
        values.put(
                "notes",
                notes.stream()
                        .flatMap(note -> WordUtils.wrap(note, 110).lines())
                        .map(line -> "// " + line + "\n")
                        .collect(Collectors.joining()));
        values.put(
                "clientHeader",
                identity.clientHeader()
                        .map(header -> "'" + header.name() + "': client, ")
                        .orElse(""));
        values.put("tierHeader", identity.tierHeader().orElseThrow().name());
        values.put("url", Literals.string(checked(url)));
        Stream.of(Outcome.values())
                .forEach(outcome -> values.put(outcome.word(), Long.toString(simulation.count(outcome))));
        values.put("users", Integer.toString(users(sent)));
        values.put("seconds", Long.toString(Headers.seconds(endNanos + (aligns ? windowNanos : 0)) + 60));
        values.put("timeout", Long.toString(Headers.seconds(longestNanos) + 30));
        values.put("window", Durations.millis(aligns ? windowNanos : Durations.MILLISECOND));
        values.put("zero", Durations.millis(traffic.startEpochNanos()));
        values.put(
                "callers",
                rows(
                        callers.keySet(),
                        caller -> Stream.of(
                                headerText(traffic.clientName(traffic.client(caller), pseudonyms)),
                                headerText(traffic.origin(caller).toString()),
                                headerText(traffic.tier(caller)))));
        values.put(
                "calls",
                rows(
                        calls.keySet(),
                        call -> Stream.of(
                                traffic.calls().get(call).method(),
                                path(traffic.calls().get(call).path()))));
        values.put("timetable", timetable);
        return new K6Script(Literals.fill(Bundled.text("dev/ratelab/product/k6/k6.js"), values), notes);
    }

    private static void checkSize(long requests) {
        if (requests > MOST_REQUESTS) {
            throw new InputException("a k6 test holds at most " + Words.count(MOST_REQUESTS, "request")
                    + "; shorten the duration or lower a rate");
        }
    }

    private static String checked(String url) {
        if (!url.matches("https?://[^\\s/?#@]+(/[^\\s?#]*)?")) {
            throw new InputException("the URL must be one such as " + USUAL_URL + ", without a login or a query");
        }
        return url.replaceFirst("/+$", "");
    }

    /** The longest window that follows the clock, which the test must start in step with. */
    private static long clockWindowNanos(Policy policy) {
        return policy.activeRules().stream()
                .map(Rule::limiter)
                .filter(limiter -> limiter.type().approximatesLog()
                        || (limiter.type() instanceof FixedWindow
                                && limiter.settings().get(FixedWindow.ANCHOR) == FixedWindow.Anchor.CLOCK))
                .mapToLong(limiter -> limiter.settings().get(Algorithm.WINDOW))
                .max()
                .orElse(Durations.MILLISECOND);
    }

    private static List<String> notes(Traffic traffic, Policy policy, boolean aligns) {
        List<String> notes = new ArrayList<>();
        if (traffic.reacts()) {
            notes.add(
                    "Retries and users' next requests are sent when the simulation sent them, whatever the server answers.");
        }
        if (!aligns) {
            notes.add(
                    "The test does not wait for the policy's window to line up with the scenario's, so edges will fall elsewhere.");
        }
        if (policy.activeRules().stream().anyMatch(Rule::lendsPermits)) {
            notes.add("Serve with --work set to the time that a request takes, or the concurrency rule never fills.");
        }
        if (policy.activeRules().stream().anyMatch(rule -> rule.refund() != Rule.Refund.NONE)) {
            notes.add("The server's route always succeeds, so refunds differ where the scenario's requests fail.");
        }
        return notes;
    }

    /** The most requests that are open at once, and a few to spare. */
    private static int users(List<Sent> sent) {
        LongPriorityQueue open = new LongHeapPriorityQueue();
        int most = 0;
        for (Sent each : sent) {
            while (!open.isEmpty() && open.firstLong() <= each.nanos()) {
                open.dequeueLong();
            }
            open.enqueue(each.nanos() + each.takesNanos());
            most = Math.max(most, open.size());
        }
        return Math.min(Math.min(MOST_USERS, sent.size()), most + 4);
    }

    private static String rows(Set<Integer> ids, IntFunction<Stream<String>> cells) {
        return ids.stream()
                .map(id -> cells.apply(id).map(Literals::string).collect(Collectors.joining(", ", "    [", "],\n")))
                .collect(Collectors.joining());
    }

    private static String headerText(String text) {
        return Words.printable(text).strip();
    }

    /** A log's path may be anything. Without its slash, "@host/" would send the request somewhere else. */
    private static String path(String path) {
        return Pattern.compile("[\\p{Cc} #]|%(?!\\p{XDigit}{2})")
                .matcher(path.startsWith("/") ? path : "/" + path)
                .replaceAll(odd ->
                        String.format(Locale.ROOT, "%%%02X", (int) odd.group().charAt(0)));
    }
}
