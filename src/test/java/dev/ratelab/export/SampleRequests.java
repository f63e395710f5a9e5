package dev.ratelab.export;

import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Policy;
import dev.ratelab.product.Exports;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Pick;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests to send both to real software and through a model. */
public record SampleRequests(List<Row> all) {
    /** Awkward for every language that a config is written in. */
    static final String ODD_NAME = "x\\\"; } */ \\\\u000a ${a} #{b} `c` @fields@ \\n é";

    static final String ODD_CLIENT = "a\"b\\$c(;'";

    public record Row(
            long millis, String client, String ip, String method, String path, String tier, int cost, int status) {}

    /** Seeded requests from a few clients, a random gap of up to this long apart. */
    public static SampleRequests random(int count, int longestGapMillis, String... paths) {
        Pick pick = new Pick(count, false);
        List<Row> all = new ArrayList<>();
        for (long millis = 0; all.size() < count; millis += pick.oneIn(3) ? 0 : pick.between(0, longestGapMillis)) {
            all.add(new Row(
                    millis,
                    pick.oneOf("ann", "ann", "Ann", "bob", "bot-1", "ops", ODD_CLIENT),
                    pick.oneOf(
                            "10.1.2.3",
                            "192.0.2.7",
                            "192.0.2.9",
                            "198.51.100.1",
                            "2001:db8:0:1::1",
                            "2001:db8:0:2::1",
                            "2001:db8:1::1",
                            "2001:db9::1"),
                    pick.oneOf("GET", "GET", "POST"),
                    pick.oneOf(paths),
                    pick.oneOf("free", "pro"),
                    pick.oneIn(5) ? 2 : 1,
                    pick.oneIn(3) ? 401 : 200));
        }
        return new SampleRequests(all);
    }

    /** On the paths that {@link #policy} tells apart. */
    public static SampleRequests mixed(int count, int longestGapMillis) {
        return random(
                count,
                longestGapMillis,
                "/",
                "/login",
                "/LOGIN/",
                "/api/a",
                "/api/b.json",
                "/api/bxjson",
                "/api/open/x",
                "/api/open/keys",
                "/a+b$");
    }

    /** A policy with every kind of key, match and exemption, which takes its rules' limiters from these in turn. */
    public static Policy policy(String fields, String... limiters) {
        List<String> scopes = List.of(
                "'name': '%s', 'key': 'ip', 'match': {'path': '/login', 'method': 'POST'}".formatted(ODD_NAME),
                "'match': {'path': '/api/*', 'tier': 'free'}, 'except': [{'path': '/api/open/keys', 'keep': true}, {'path': '/api/open/*'}]",
                "'key': ['ip', 'path'], 'match': {'path': '*.json'}",
                "'key': 'global', 'match': {'client': 'bot-*'}, 'except': [{'ip': ['192.0.2.0/24'], 'method': 'GET'}]",
                "'key': ['client', 'method'], 'match': {'path': '/a+b$'}");
        String rules = IntStream.range(0, scopes.size())
                .mapToObj(i -> "{" + scopes.get(i) + ", 'limiter': " + limiters[i % limiters.length] + "}")
                .collect(Collectors.joining(", "));
        Policy policy = Lab.scenario("", "", "{'name': '%s', %s 'rules': [%s]}".formatted(ODD_NAME, fields, rules))
                .policies()
                .get(0);
        return new Policy(policy.settings()
                .with(
                        Policy.ALLOW,
                        Stream.of("10.0.0.0/8", "2001:db9::/32", "ops", ODD_CLIENT)
                                .map(AllowlistEntry::parse)
                                .toList()));
    }

    /** With the headers that the tests send, and believing the tests about addresses where the target can. */
    public static Export export(String target, Policy policy) {
        Settings identify = Settings.NONE
                .withText(Identify.CLIENT, "header:X-Client-Id")
                .withText(Identify.TIER, "header:X-Tier")
                .withText(Identify.TRUSTED_PROXIES, target.equals("aspnetcoreratelimit") ? "" : "127.0.0.1");
        return Exports.export(
                Exports.find(target),
                new Policy(policy.settings().with(Policy.IDENTIFY, identify)),
                Traffic.epochNanos(Traffic.DEFAULT_START));
    }

    public Scenario scenario(Policy policy, Path folder) throws IOException {
        Path log = folder.resolve("requests.csv");
        try (CsvWriter csv = CsvWriter.builder().build(log)) {
            csv.writeRecord("offset_ms", "client", "ip", "method", "path", "tier", "cost", "status");
            all.forEach(request -> csv.writeRecord(
                    request.millis + "",
                    request.client,
                    request.ip,
                    request.method,
                    request.path,
                    request.tier,
                    request.cost + "",
                    request.status + ""));
        }
        return Scenario.of(List.of(policy)).onLog(log);
    }

    /** The policy's verdicts. They include both passes and refusals, or agreeing with them would show little. */
    public List<Long> verdicts(Policy policy, Path folder) throws IOException {
        List<Long> verdicts = Lab.decisions(scenario(policy, folder)).stream()
                .sorted(Comparator.comparingInt(Lab.Decision::id))
                .map(Lab.Decision::verdict)
                .toList();
        assertThat(verdicts).contains(0L, Outcome.REFUSED);
        return verdicts;
    }

    public List<Boolean> refusals(Policy policy, Path folder) throws IOException {
        return verdicts(policy, folder).stream().map(verdict -> verdict < 0).toList();
    }
}
