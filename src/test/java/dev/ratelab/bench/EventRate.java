package dev.ratelab.bench;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.testing.Lab;

/** A run with retries and a backend against the same first attempts with neither. */
final class EventRate implements Benchmark {
    private static final String RETRY = "'retry': {'backoff': 'full-jitter', 'attempts': 4, 'timeout': '2s'},";
    private static final String BACKEND = ", 'backend': {'workers': 200, 'time': '20ms', 'timeout': '1s'}";

    @Override
    public String name() {
        return "events";
    }

    @Override
    public String summary() {
        return "retries and a backend, against a plain run";
    }

    @Override
    public void run(Bench bench) throws Exception {
        RunSetup plain = setup(500, "", "");
        RunSetup reacting = setup(500, RETRY, BACKEND);
        Summary[] last = new Summary[2];
        double[] seconds = bench.lowestRound(
                () -> last[0] = SummaryCollector.run(reacting, Durations.SECOND, Progress.NONE),
                () -> last[1] = SummaryCollector.run(plain, Durations.SECOND, Progress.NONE));
        double plainNanos = 1e9 * seconds[1] / last[1].offered();
        bench.report("per attempt", 1e9 * seconds[0] / last[0].offered(), "plain", plainNanos, "ns");
        // Each attempt that is let through is one more event: its response.
        long events = last[0].offered() + last[0].allowed();
        bench.report("per event (arrival or response)", 1e9 * seconds[0] / events, "plain", plainNanos, "ns");
        for (int length : new int[] {50, 500}) {
            Simulation simulation = new Simulation(setup(length, RETRY, BACKEND));
            simulation.runUntil(length * Durations.SECOND, Simulation.ALL, Progress.NONE);
            bench.note(
                    "state after " + simulation.arrivals() + " attempts", "%s", Numbers.bytes(simulation.heapBytes()));
        }
    }

    private static RunSetup setup(int seconds, String retry, String backend) {
        return Lab.setup(Lab.scenario(
                "'duration': '%ds'".formatted(seconds) + backend,
                "{'clients': 1000, %s 'pattern': {'type': 'poisson', 'rate': '10000/s'}}".formatted(retry),
                Lab.policy(Lab.bucket(10, "9/s"))));
    }
}
