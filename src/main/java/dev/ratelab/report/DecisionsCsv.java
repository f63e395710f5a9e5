package dev.ratelab.report;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.io.Disk;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.runtime.PolicyRuntime;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.SimulatedAttempt;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/**
 * A row for every attempt and policy. A queued attempt's row comes when it has its verdict. While the run fills one block of rows, another core writes the previous block.
 */
public final class DecisionsCsv implements Observer {
    private static final int BLOCK = DecisionRows.NUMBERS_EACH << 14;

    private final PolicyRuntime runtime;
    private final DecisionRows rows;

    /** What remained when each queued attempt arrived, by ticket. */
    private final Int2LongMap remainingOnArrival = new Int2LongOpenHashMap();

    private long[] gathering = new long[BLOCK];
    private long[] handedOver = new long[BLOCK];
    private int filled;
    private CompletableFuture<Void> writing = CompletableFuture.completedFuture(null);

    private DecisionsCsv(OutputStream out, Simulation simulation) {
        runtime = simulation.runtime();
        rows = new DecisionRows(out, simulation.setup());
    }

    public static void save(Path file, Scenario scenario, Traffic traffic, Progress progress) {
        Disk.checkNotAnInput(file, ScenarioFile.logsOf(scenario));
        Disk.save(file, out -> {
            out.write(DecisionRows.HEADER.getBytes(StandardCharsets.UTF_8));
            for (Policy policy : scenario.policies()) {
                Simulation simulation = new Simulation(RunSetup.of(scenario, traffic, policy));
                DecisionsCsv csv = new DecisionsCsv(out, simulation);
                simulation.observe(csv);
                try {
                    simulation.run(progress);
                    csv.handOver();
                } finally {
                    ParallelTasks.await(csv.writing);
                }
            }
        });
    }

    @Override
    public void queued(SimulatedAttempt attempt) {
        remainingOnArrival.put(attempt.ticket, runtime.remaining(attempt, attempt.timeNanos));
    }

    @Override
    public void decided(SimulatedAttempt attempt, long verdict, long nowNanos) {
        long waitNanos = verdict < 0 ? runtime.retryAfterNanos(attempt, nowNanos) : Durations.NEVER;
        gathering[filled++] = attempt.id;
        gathering[filled++] = attempt.attempt;
        gathering[filled++] = attempt.timeNanos;
        gathering[filled++] = attempt.client;
        gathering[filled++] = verdict;
        gathering[filled++] = remainingOnArrival.containsKey(attempt.ticket)
                ? remainingOnArrival.remove(attempt.ticket)
                : runtime.remaining(attempt, nowNanos);
        gathering[filled++] = waitNanos < Limiter.UNKNOWN ? waitNanos : -1;
        if (filled == BLOCK) {
            handOver();
        }
    }

    private void handOver() {
        ParallelTasks.await(writing);
        long[] block = gathering;
        int length = filled;
        writing = CompletableFuture.runAsync(() -> rows.write(block, length));
        gathering = handedOver;
        handedOver = block;
        filled = 0;
    }
}
