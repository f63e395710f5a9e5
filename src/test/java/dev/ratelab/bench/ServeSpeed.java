package dev.ratelab.bench;

import dev.ratelab.serve.Front;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.serve.Service;
import dev.ratelab.sim.Scenario;
import dev.ratelab.testing.Lab;
import dev.ratelab.testing.RedisProcess;
import dev.ratelab.testing.Web;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** The server under wrk on loopback, against the same Jetty answering 200 with no limiter. */
final class ServeSpeed implements Benchmark {

    private static final String ROOMY = Lab.bucket(1_000_000_000, "1000000/s");

    /** Builds its requests ahead, so that wrk's own work stays small. */
    private static final String MANY_KEYS = """
            local requests, at = {}, 0
            init = function()
              for i = 1, 100000 do requests[i] = wrk.format("GET", "/items/" .. i % 50, {["X-API-Key"] = "key-" .. i}) end
            end
            request = function() at = at % #requests + 1; return requests[at] end
            """;

    @Override
    public String name() {
        return "serve";
    }

    @Override
    public String summary() {
        return "requests a second under wrk, and commands sent to Redis";
    }

    private static Service serve(String policy, ServeOptions options) {
        Scenario scenario = Web.policies(policy);
        return new Service(scenario, scenario.policies().get(0), options, Set.of());
    }

    @Override
    public void run(Bench bench) throws Exception {
        ServeOptions options = ServeOptions.USUAL.with(ServeOptions.PORT, "0");
        List<String> keys = List.of("-s", bench.write("keys.lua", MANY_KEYS).toString());
        String layered =
                "{'rules': [{'limiter': %s}, {'key': 'global', 'limiter': %s}, {'key': 'ip', 'match': {'path': '/items/*'}, 'limiter': %s}]}"
                        .formatted(
                                Lab.window("sliding-counter", 1000, "1m"),
                                ROOMY,
                                Lab.window("fixed-window", 1_000_000_000, "1m"));
        Handler plain = new Handler.Abstract.NonBlocking() {
            @Override
            public boolean handle(Request request, Response response, Callback done) {
                Front.send(response, 200, Front.ALLOWED, done);
                return true;
            }
        };
        try (Front bare = new Front(options, plain);
                Service allows = serve(Lab.policy(ROOMY), options);
                Service silent = serve("{'headers': 'none', 'rules': [{'limiter': " + ROOMY + "}]}", options);
                Service rejects = serve(Lab.policy(Lab.bucket(1, "1/h")), options);
                Service three = serve(layered, options);
                RedisProcess redis = new RedisProcess();
                Service shared = serve(
                        layered,
                        options.with(ServeOptions.REDIS, redis.uri()).with(ServeOptions.REDIS_TIMEOUT, "2s"))) {
            // Java compiles Jetty for half a minute, on a core that wrk would otherwise have.
            for (int round = 0; round < 3; round++) {
                for (String url :
                        List.of(bare.url(), allows.url(), silent.url(), rejects.url(), three.url(), shared.url())) {
                    wrk(bench, url, 2, round == 1 ? keys : List.of());
                }
            }
            compare(bench, "token bucket, all allowed", allows, bare, List.of());
            compare(bench, "the same without rate-limit headers", silent, bare, List.of());
            compare(bench, "token bucket, all rejected", rejects, bare, List.of());
            compare(bench, "three rules, 100,000 keys", three, bare, keys);
            compare(bench, "the same through Redis", shared, bare, keys);
            shared.stop();
            bench.note(
                    "round trips to Redis",
                    "%8.3f EVALSHA a request, %d SCRIPT LOAD, %d undecided",
                    (double) redis.calls("evalsha") / shared.totals().requests(),
                    redis.calls("script|load"),
                    shared.totals().undecided());
        }
    }

    /** Short turns, each against the baseline's next to it, because the machine's own speed drifts by more than the gap. */
    private static void compare(Bench bench, String label, Service subject, Front bare, List<String> more)
            throws Exception {
        List<double[]> pairs = new ArrayList<>();
        for (int round = 0; round < 4 * Bench.ROUNDS + 1; round++) {
            pairs.add(new double[] {wrk(bench, subject.url(), 1, more), wrk(bench, bare.url(), 1, more)});
        }
        pairs.sort(Comparator.comparingDouble(pair -> pair[0] / pair[1]));
        double[] median = pairs.get(pairs.size() / 2);
        bench.note(label, "%,8.0f /s  %7.2f×  no limiter: %,.0f /s", median[0], median[0] / median[1], median[1]);
    }

    private static double wrk(Bench bench, String url, int seconds, List<String> more) throws Exception {
        bench.process(Stream.concat(Stream.of("wrk", "-t1", "-c32", "-d" + seconds + "s"), more.stream()), url)
                .run();
        return Double.parseDouble(Pattern.compile("Requests/sec:\\s*([\\d.]+)")
                .matcher(bench.output())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }
}
