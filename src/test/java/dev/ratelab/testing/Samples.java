package dev.ratelab.testing;

import dev.ratelab.sim.Scenario;
import java.util.List;
import org.junit.jupiter.api.Named;

/** Scenarios that between them take every path through the simulation, each long enough for several checkpoints. */
public final class Samples {
    private static final String STEADY = "{'clients': 7, 'pattern': {'type': 'poisson', 'rate': '150/s'}}";
    private static final String MIXED = """
            {'name': 'a', 'clients': 5, 'skew': 1, 'tier': 'free', 'cost': [1, '3 (20%)'], 'pattern': {'type': 'poisson', 'rate': '80/s'}},
            {'name': 'b', 'abusive': true, 'failures': '30%', 'endpoints': ['/x', '/y'], 'pattern': {'type': 'daily', 'rate': '50/s', 'swing': '90%', 'period': '20s'}},
            {'name': 'c', 'clients': 2, 'pattern': {'type': 'bursts', 'size': 40, 'every': '2s'}}""";
    private static final String RETRYING = """
            {'clients': 6, 'retry': {'backoff': 'decorrelated-jitter', 'base': '200ms', 'timeout': '400ms'},
             'pattern': {'type': 'poisson', 'rate': '60/s'}}""";
    private static final String USERS = """
            {'clients': 4, 'retry': {'backoff': 'retry-after'},
             'pattern': {'type': 'users', 'stages': ['20s to 40', '80s to 10'], 'think': '100ms', 'spacing': 'random'}}""";
    private static final String BACKEND =
            ", 'backend': {'workers': 3, 'time': '60ms', 'queue': 20, 'timeout': '300ms'}";
    private static final String LEAKY = "{'type': 'leaky-bucket', 'capacity': 12, 'rate': '11/700ms'}";
    private static final String QUEUE = "{'type': 'concurrency', 'limit': 3, 'queue': 3, 'order': 'newest'}";

    private Samples() {}

    public static List<Named<Scenario>> all() {
        return List.of(
                sample("one bucket", "", STEADY, Lab.policy(Lab.bucket(10, "15/s"))),
                sample("waits", "", MIXED, Lab.policy(LEAKY)),
                sample("layers", "", MIXED, Lab.policy(Lab.window("sliding-log", 30, "2s"), LEAKY)),
                sample("a queue", "", MIXED, Lab.policy(QUEUE, Lab.window("sliding-counter", 60, "2s"))),
                sample(
                        "sparse keys",
                        "",
                        MIXED,
                        "{'cluster': {'nodes': 9000, 'balance': 'random'}, 'rules': [{'key': ['client', 'path'], 'refund': 'successful', 'limiter': %s}]}"
                                .formatted(Lab.window("fixed-window", 2, "1m"))),
                sample("retries and a backend", BACKEND, RETRYING, Lab.policy(LEAKY)),
                sample(
                        "users among open traffic",
                        BACKEND,
                        USERS + "," + RETRYING,
                        Lab.policy(Lab.bucket(10, "12/s"), QUEUE)));
    }

    private static Named<Scenario> sample(String name, String backend, String traffic, String policy) {
        return Named.of(name, Lab.scenario("'duration': '100s', 'peakSpan': '2s'" + backend, traffic, policy));
    }
}
