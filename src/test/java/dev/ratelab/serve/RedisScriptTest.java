package dev.ratelab.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.model.Address;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Operation;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.redis.RedisScript;
import dev.ratelab.runtime.ActiveRule;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.RedisProcess;
import dev.ratelab.testing.Shell;
import dev.ratelab.testing.Web;
import dev.ratelab.traffic.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** The Lua script in a real Redis against the Java limiters, with the time as an argument. */
class RedisScriptTest {
    private static RedisProcess process;
    private static Jedis redis;

    @BeforeAll
    static void start() {
        process = new RedisProcess();
        redis = process.client();
    }

    @AfterAll
    static void stop() {
        if (process != null) {
            redis.close();
            process.close();
        }
    }

    @BeforeEach
    void empty() {
        redis.flushAll();
    }

    private static long micros(long nanos) {
        return nanos == Durations.NEVER ? -1 : (nanos + 999) / 1000;
    }

    /** Compares the verdict, the delay, the wait, the room and the reset of every request. */
    private static void assertAgrees(Policy policy, long startEpochNanos, List<Hit> hits) {
        RedisScript script = RedisScript.of(policy, startEpochNanos);
        assertThat(redis.scriptLoad(script.text())).isEqualTo(script.sha());
        LiveGate gate = new LiveGate(policy, ServeOptions.USUAL, startEpochNanos, 1);
        for (Hit hit : hits) {
            long nowMicros = (startEpochNanos + hit.nanos()) / 1000;
            List<String> keys = new ArrayList<>();
            List<String> args = new ArrayList<>(List.of("" + hit.visitor().cost(), "" + nowMicros));
            for (int i = 0; i < policy.rules().size(); i++) {
                if (gate.key(i, hit.visitor()) != null) {
                    keys.add(script.keyPrefix("test", i) + gate.key(i, hit.visitor()));
                    args.add("" + (i + 1));
                }
            }
            RedisScript.Reply reply = RedisScript.Reply.of(redis.evalsha(script.sha(), keys, args));
            gate.offer(hit.visitor(), hit.nanos(), (by, visit, verdict, nanos) -> {
                ActiveRule tightest = by.gate().tightest(visit, nanos);
                long resetNanos = tightest == null
                        ? 0
                        : tightest.limiter()
                                .resetNanos(
                                        tightest.slot(visit),
                                        nanos,
                                        tightest.rule().gauge().full());
                assertThat(reply)
                        .as("%s at %d ns under %s", hit.visitor(), nanos, policy)
                        .isEqualTo(new RedisScript.Reply(
                                verdict < 0 ? -1 : micros(verdict),
                                verdict < 0 ? micros(by.gate().waitNanos(visit, nanos)) : 0,
                                tightest == null ? 0 : by.gate().layers().indexOf(tightest) + 1,
                                by.gate().remaining(visit, nanos),
                                micros(resetNanos),
                                nowMicros));
            });
        }
    }

    /** Every case but those of limiters that live in one process, named here so that none is dropped unseen. */
    static Stream<Path> sharedCases() throws IOException {
        return LiveGateTest.cases()
                .filter(file -> !file.getFileName()
                        .toString()
                        .matches("(aspnet|guava|nginx|resilience4j|cluster-local|express-rate-limit-skip).*"));
    }

    @ParameterizedTest
    @MethodSource("sharedCases")
    void agreesOnEveryRequestOfTheCases(Path file) {
        Scenario scenario = ScenarioFile.read(file);
        Traffic traffic = Lab.traffic(scenario);
        RequestBlock all = new RequestBlock((int) traffic.expected());
        traffic.stream().fill(all);
        assertThat(all.size).isPositive();
        assertAgrees(
                scenario.policies().get(0),
                traffic.startEpochNanos(),
                IntStream.range(0, all.size)
                        .mapToObj(row -> new Hit(all.timeNanos[row], LiveGateTest.visitor(traffic, all, row), null))
                        .toList());
    }

    private static String randomRule(Random random, long size, long periodMicros) {
        String period = periodMicros / 1000 + "." + String.format(Locale.ROOT, "%03d", periodMicros % 1000) + "ms";
        String rate = (size / 2 + 1 + random.nextInt(7)) + (random.nextInt(4) == 0 ? ".5/" : "/") + period;
        String counted = "'countRejected': " + random.nextBoolean();
        String initial = random.nextBoolean() ? "" : ", 'initial': " + size * random.nextInt(4) / 2;
        String limiter = switch (random.nextInt(9)) {
            case 0 ->
                Lab.window(
                        "fixed-window",
                        size,
                        period,
                        counted,
                        "'anchor': '" + (random.nextBoolean() ? "clock'" : "first-request'"));
            case 1 ->
                Lab.window("fixed-window", size, period, counted, "'block': '" + (periodMicros / 1500 + 1) + "ms'");
            case 2 -> Lab.window("sliding-log", size, period, counted);
            case 3 -> Lab.window("sliding-counter", size, period);
            case 4 -> Lab.window("sliding-segments", size, period, "'segments': " + (1 + random.nextInt(13)));
            case 5 -> "{'type': 'token-bucket', 'capacity': %d, 'refill': '%s'%s}".formatted(size, rate, initial);
            case 6 ->
                "{'type': 'token-bucket', 'capacity': %d, 'refill': '%s', 'refillMode': 'interval'%s%s}"
                        .formatted(size, rate, initial, random.nextBoolean() ? "" : ", 'firstRefill': '3ms'");
            case 7 -> "{'type': 'leaky-bucket', 'capacity': %d, 'rate': '%s'}".formatted(size, rate);
            default -> "{'type': 'gcra', 'burst': %d, 'rate': '%s'}".formatted(size, rate);
        };
        return "{'key': '%s', 'dryRun': %b, 'limiter': %s}"
                .formatted(random.nextInt(3) == 0 ? "global" : "client", random.nextInt(8) == 0, limiter);
    }

    /** Half the policies have quotas whose products are far past what a double holds. */
    @Test
    void agreesOnRandomLayeredPolicies() {
        Random random = new Random(8);
        for (int round = 0; round < 150; round++) {
            boolean huge = round % 2 == 1;
            long size = 1 + random.nextLong(huge ? 2_000_000_000L : 12);
            long periodMicros = 1000 + random.nextLong(huge ? 30 * 86_400_000_000L : 50_000);
            String rules = Stream.generate(() -> randomRule(random, size, periodMicros))
                    .limit(1 + random.nextInt(3))
                    .collect(Collectors.joining(","));
            Policy policy = Web.policies("{'name': 'p%d', 'charge': '%s', 'rules': [%s]}"
                            .formatted(round, random.nextInt(4) == 0 ? "in-order" : "together", rules))
                    .policies()
                    .get(0);
            List<Hit> hits = new ArrayList<>();
            long nanos = 0;
            for (int i = 0; i < 80; i++) {
                nanos += 1000
                        * (random.nextInt(3) == 0
                                ? 0
                                : random.nextLong(random.nextInt(20) == 0 ? 3 * periodMicros : periodMicros / 6));
                int cost = (int) (1 + random.nextLong(size / 3 + 2));
                hits.add(new Hit(
                        nanos,
                        new LiveRequest("c" + random.nextInt(2), Address.v4(1), "", "", Operation.DEFAULT, cost),
                        null));
            }
            assertAgrees(policy, 1_767_225_600_123_456_000L, hits);
        }
    }

    private static long lifeMillis(String limiter) {
        RedisScript script =
                RedisScript.of(Web.policies(Lab.policy(limiter)).policies().get(0), 0);
        RedisScript.Reply reply = RedisScript.Reply.of(redis.eval(script.text(), List.of(limiter), List.of("2")));
        long expiry = redis.pexpireTime(limiter);
        return expiry < 0 ? expiry : expiry - (reply.nowMicros() + 999) / 1000;
    }

    @Test
    void aKeyExpiresExactlyWhenItCanChangeNoDecision() {
        long hour = 3_600_000;
        assertThat(lifeMillis(Lab.bucket(10, "1/h"))).isEqualTo(2 * hour);
        assertThat(lifeMillis(Lab.window("sliding-log", 5, "1h"))).isEqualTo(hour);
        assertThat(lifeMillis(Lab.window("fixed-window", 5, "1h", "'anchor': 'first-request'")))
                .isEqualTo(hour);
        assertThat(lifeMillis(Lab.window("fixed-window", 1, "1h", "'block': '5h'")))
                .isEqualTo(5 * hour);
        assertThat(lifeMillis(Lab.window("sliding-counter", 5, "1h"))).isBetween(hour, 2 * hour);
        assertThat(lifeMillis("{'type': 'token-bucket', 'capacity': 3, 'refill': '1/h', 'initial': 9}"))
                .isEqualTo(-1);
        assertThat(lifeMillis("{'type': 'token-bucket', 'capacity': 3, 'refill': '1/h', 'refillMode': 'interval'}"))
                .isEqualTo(-1);
    }

    @Test
    void theExportIsTheServersScriptAndItsExampleSharesTheServersKeys(@TempDir Path folder) throws IOException {
        String policy = "{'rules': [{'limiter': %s}, {'key': ['ip', 'path', 'method'], 'limiter': %s}]}"
                .formatted(Lab.bucket(2, "1/h"), Lab.bucket(9, "1/h"));
        Path file = folder.resolve("policy.json");
        ScenarioFile.save(Web.policies(policy), file);
        String exported = Shell.run("export", file, "--to", "redis").out();
        List<String> keys = Pattern.compile("'(ratelab:[^']*)'")
                .matcher(exported)
                .results()
                .map(found -> found.group(1))
                .toList();
        try (Service service =
                Web.serve(policy, "redis", process.uri(), "redis-timeout", "20s", "trust-proxy", "127.0.0.1")) {
            assertThat(redis.scriptExists(redis.scriptLoad(exported))).isTrue();
            assertThat(exported)
                    .endsWith(RedisScript.of(Web.policies(policy).policies().get(0), 0)
                            .text());
            assertThat(RedisScript.Reply.of(redis.eval(exported, keys, List.of("1")))
                            .remaining())
                    .isEqualTo(1);
            assertThat(Web.statuses(2, service.url(), "X-API-Key", "alice", "X-Forwarded-For", "192.0.2.1"))
                    .containsExactly(200, 429);
        }
        assertThat(redis.keys("*")).hasSize(2).containsExactlyInAnyOrderElementsOf(keys);
    }
}
