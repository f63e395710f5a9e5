package dev.ratelab.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.testing.Lab;
import dev.ratelab.testing.Shell;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever is wrong, the answer is exit 2 and a line with the file, the place and the cause. */
class BadInputTest {
    private static final String SOURCE = "{'pattern': {'type': 'constant', 'rate': '1/s'}}";
    private static final String BUCKET = Lab.bucket(1, "1/s");
    private static final String POLICY = Lab.policy(BUCKET);
    private static final String MINUTE = "'duration': '1m'";

    @TempDir
    Path folder;

    private static Arguments bad(String json, String... said) {
        return Arguments.of(List.of(said), json);
    }

    private static String limiter(String fields) {
        return Lab.json(MINUTE, SOURCE, Lab.policy("{" + fields + "}"));
    }

    private static String rule(String fields) {
        return Lab.json(MINUTE, SOURCE, "{'rules': [{" + fields + ", 'limiter': " + BUCKET + "}]}");
    }

    private static String source(String fields) {
        return Lab.json(MINUTE, "{" + fields + "," + SOURCE.substring(1), POLICY);
    }

    private static String pattern(String fields) {
        return Lab.json(MINUTE, "{'pattern': {" + fields + "}}", POLICY);
    }

    private static String top(String fields) {
        return Lab.json(fields, SOURCE, POLICY);
    }

    static Stream<Arguments> files() {
        String queue = "{'type': 'concurrency', 'limit': 1, 'queue': 1}";
        return Stream.of(
                bad("", "empty"),
                bad(" \n", "empty"),
                bad("{\n\"policies\": [", "line 2", "not valid JSON"),
                bad("{} {}", "line 1", "More text"),
                bad("\0\1\2binary", "not valid JSON"),
                bad("[".repeat(100_000), "not valid JSON"),
                bad("{“name”: 1}", "line 1", "('“')"),
                bad("{\"Logging\": {}}", "is not a scenario", "ratelab import"),
                bad("{\"title\": \"A\", \"steps\": []}", "is a lesson"),
                bad("[]", "must be an object"),
                bad("null", "must be an object"),
                bad("{}", "policies", "is missing"),
                bad(top("'seed': 1, 'seed': 2"), "line 1", "seed"),
                bad(top("'version': 2"), "version", "reads version 1"),
                bad(top("'duratoin': '1m'"), "duratoin", "Did you mean \"duration\""),
                bad(top("'duration': 60"), "duration", "a number and a unit"),
                bad(top("'duration': '-1s'"), "duration", "negative"),
                bad(top("'duration': '0s'"), "duration", "longer than zero"),
                bad(top("'duration': '11y'"), "duration", "10 years"),
                bad(top("'duration': null"), "duration", "not null"),
                bad(top(""), "duration", "never ends"),
                bad(top(MINUTE + ", 'start': 'yesterday'"), "start", "not a date"),
                bad(top(MINUTE + ", 'seed': 1e999999999"), "seed", "not a number"),
                bad(top(MINUTE + ", 'backend': {'workers': 0}"), "backend.workers", "at least 1"),
                bad(top(MINUTE + ", 'expect': [{'metric': 'lost', 'is': 'under 1'}]"), "expect[0]", "percentage"),
                bad(
                        top(MINUTE + ", 'expect': [{'policy': 'Token buckt', 'metric': 'lost', 'is': '< 1%'}]"),
                        "expect[0].policy",
                        "Did you mean \"Token bucket\""),
                bad(
                        limiter("'type': 'token-buckt'"),
                        "policies[0].rules[0].limiter.type",
                        "Did you mean \"token-bucket\""),
                bad(limiter("'type': 'token-bucket', 'capacity': 1"), "limiter.refill", "is missing"),
                bad(limiter("'type': 'gcra', 'burst': 0, 'rate': '1/s'"), "limiter.burst", "at least 1"),
                bad(limiter("'type': 'gcra', 'burst': 1.5, 'rate': '1/s'"), "limiter.burst", "whole number"),
                bad(limiter("'type': 'gcra', 'burst': 1e30, 'rate': '1/s'"), "limiter.burst", "past the limit"),
                bad(limiter("'type': 'gcra', 'burst': 1, 'rate': '0/s'"), "limiter.rate", "above zero"),
                bad(limiter("'type': 'gcra', 'burst': 1, 'rate': '1/0s'"), "limiter.rate", "above zero"),
                bad(limiter("'type': 'gcra', 'burst': 1, 'rate': '1/fortnight'"), "limiter.rate", "unknown unit"),
                bad(
                        limiter("'type': 'leaky-bucket', 'capacity': 1, 'rate': '1/s', 'mode': 'metre'"),
                        "limiter.mode",
                        "Did you mean \"meter\""),
                bad(limiter("'type': 'leaky-bucket', 'capacity': 9999, 'rate': '1/d'"), "limiter", "10 years"),
                bad(
                        limiter("'type': 'token-bucket', 'capacity': 1, 'refill': '1/s', 'firstRefill': '1s'"),
                        "limiter",
                        "interval"),
                bad(rule("'refund': 'failed'"), "rules[0]", "fixed-window"),
                bad(rule("'key': ['client', 'paht']"), "rules[0].key", "Did you mean \"path\""),
                bad(rule("'match': {'path': 'login'}"), "match.path", "begin it with /"),
                bad(Lab.json(MINUTE, SOURCE, Lab.policy(queue, queue)), "policies[0]", "only one rule with a queue"),
                bad(
                        Lab.json(MINUTE, SOURCE, "{'allow': ['10.0.0.0/33']," + POLICY.substring(1)),
                        "policies[0].allow",
                        "0 to 32"),
                bad(
                        Lab.json(MINUTE, SOURCE, "{'allow': ['10.0.0.256']," + POLICY.substring(1)),
                        "policies[0].allow",
                        "not an address"),
                bad(
                        Lab.json(MINUTE, SOURCE, Collections.nCopies(33, POLICY).toArray(String[]::new)),
                        "policies",
                        "limit of 32"),
                bad(Lab.json(MINUTE, "", POLICY), "has no traffic"),
                bad(Lab.json("", "{'log': 'absent.csv'}", POLICY), "absent.csv", "no such file"),
                bad(source("'clients': 10000001"), "traffic[0].clients", "10,000,000"),
                bad(source("'cost': ['1 (50%)', '2 (20%)']"), "cost", "70%"),
                bad(source("'addresses': '192.0.2/24'"), "traffic[0].addresses", "not an address"),
                bad(source("'retry': {'backoff': 'fixed', 'attempts': 1000000}"), "retry.attempts", "1,000"),
                bad(
                        source("'cost': 2, 'retry': {'backoff': 'fixed', 'attempts': 1000, 'base': '1y'}"),
                        "retries",
                        "10 years"),
                bad(pattern("'type': 'poison', 'rate': '1/s'"), "traffic[0].pattern.type", "Did you mean \"poisson\""),
                bad(pattern("'type': 'poisson', 'rate': '1000000000/s'"), "2,000,000,000"),
                bad(pattern("'type': 'bursts', 'size': 1"), "traffic[0].pattern", "\"at\""),
                bad(top("'description': '" + "x".repeat(10_000_000) + "'"), "10 MB"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("files")
    void aBadFile(List<String> said, String json) throws IOException {
        Path file = Files.writeString(folder.resolve("bad.json"), json);
        Shell run = Shell.run("run", file);
        run.assertRefused(said.toArray(String[]::new));
        assertThat(run.err()).contains(file.toString()).hasLineCount(1);
    }

    @Test
    void badUsage() {
        Shell.run("run").assertRefused("SCENARIO");
        Shell.run("run", "").assertRefused("SCENARIO", "name is empty");
        Shell.run("run", "boundary-burst", "--seed", "1.5").assertRefused("--seed", "not a whole number");
        Shell.run("explain", "boundary-burst", "--request", Long.MAX_VALUE).assertRefused("--request", "too large");
        Shell.run("rnu").assertRefused("Did you mean \"run\"");
        Shell.run("run", "boundary-burst", "--jsno").assertRefused("--jsno");
        Shell.run("run", "boundary-brust").assertRefused("Did you mean \"boundary-burst\"");
        Shell.run("run", folder.resolve("absent.json")).assertRefused("absent.json", "no such file");
        Shell.run("run", folder).assertRefused(folder.toString(), "cannot be read");
        Shell.run("explain", "boundary-burst", "--request", 999).assertRefused("no request 999");
        Shell.run("export", "boundary-burst", "--to", "json", "--policy", "Fixd window")
                .assertRefused("Did you mean \"Fixed window\"");
    }

    @Test
    void anOutputThatCannotOrMustNotBeWritten() throws IOException {
        Path file = Files.writeString(folder.resolve("s.json"), top(MINUTE));
        Shell.run("run", file, "--decisions", folder.resolve("absent/out.csv"))
                .assertRefused("out.csv", "no such file or folder");
        Shell.run("run", file, "--decisions", file).assertRefused("is an input");
        assertThat(file).hasContent(top(MINUTE));
    }

    @Test
    void aFileOfAnotherKindOrEncoding() throws IOException {
        Path log = Files.writeString(folder.resolve("l.csv"), "offset_ms\n1\n");
        Shell.run("run", log).assertRefused(log + ": is not a scenario", "--log");
        Path file = Files.writeString(folder.resolve("s.json"), top(MINUTE));
        Shell.run("lesson", file).assertRefused(file + ": is a scenario", "ratelab run");
        Files.writeString(file, top("'name': 'Café'"), StandardCharsets.ISO_8859_1);
        Shell.run("run", file).assertRefused("line 1", "save the file as UTF-8");
    }

    @Test
    void theAdviceOnARedisUriIsNotTakenForAPassword() {
        Shell.run("serve", "boundary-burst", "--redis", "nonsense").assertRefused("redis://[user");
    }

    @Test
    void aRunWithEverythingHiddenSaysSo() throws IOException {
        String hidden = "{'hidden': true,";
        Path file = Files.writeString(
                folder.resolve("s.json"), Lab.json(MINUTE, hidden + SOURCE.substring(1), hidden + POLICY.substring(1)));
        assertThat(Shell.run("run", file).err()).contains("every policy is hidden", "every source is hidden");
    }

    @Test
    void aConcurrencyRuleNeedsDurations() throws IOException {
        Path log = Files.writeString(folder.resolve("l.csv"), "offset_ms\n1\n");
        Shell.run("run", "all-algorithms", "--log", log).assertRefused("duration_ms", "l.csv");
    }
}
