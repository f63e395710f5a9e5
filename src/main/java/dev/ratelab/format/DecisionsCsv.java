package dev.ratelab.format;

import de.siegmar.fastcsv.writer.CsvWriter;
import dev.ratelab.limiter.Limiter;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Outcome;
import dev.ratelab.model.Progress;
import dev.ratelab.policy.Gate;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Flight;
import dev.ratelab.sim.Observer;
import dev.ratelab.sim.Scenario;
import dev.ratelab.sim.Setup;
import dev.ratelab.sim.Simulation;
import dev.ratelab.traffic.Traffic;
import it.unimi.dsi.fastutil.ints.Int2LongMap;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** A row for every attempt and policy, written as the run goes. A queued attempt's row comes when it has its verdict. */
public final class DecisionsCsv implements Observer {
    private final CsvWriter csv;
    private final Gate gate;
    private final Traffic traffic;
    private final String policy;

    /** What remained when each queued attempt arrived, by ticket. */
    private final Int2LongMap remainingOnArrival = new Int2LongOpenHashMap();

    private DecisionsCsv(CsvWriter csv, Simulation simulation) {
        this.csv = csv;
        gate = simulation.gate();
        traffic = simulation.setup().traffic();
        policy = Csv.text(simulation.setup().policy().name());
    }

    public static void save(Path file, Scenario scenario, Traffic traffic, Progress progress) {
        Disk.checkNotAnInput(file, ScenarioFile.logsOf(scenario));
        Disk.save(file, out -> {
            CsvWriter csv = Csv.writer(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            csv.writeRecord(
                    "policy",
                    "id",
                    "attempt",
                    "time_ms",
                    "client",
                    "outcome",
                    "delay_ms",
                    "remaining",
                    "retry_after_ms");
            for (Policy policy : scenario.policies()) {
                Simulation simulation = new Simulation(Setup.of(scenario, traffic, policy));
                simulation.observe(new DecisionsCsv(csv, simulation));
                simulation.run(progress);
            }
            csv.flush();
        });
    }

    @Override
    public void queued(Flight flight) {
        remainingOnArrival.put(flight.ticket, gate.remaining(flight, flight.timeNanos));
    }

    @Override
    public void decided(Flight flight, long verdict, long nowNanos) {
        long remaining = remainingOnArrival.containsKey(flight.ticket)
                ? remainingOnArrival.remove(flight.ticket)
                : gate.remaining(flight, nowNanos);
        long waitNanos = verdict < 0 ? gate.retryAfterNanos(flight, nowNanos) : Durations.NEVER;
        csv.writeRecord(
                policy,
                Integer.toString(flight.id),
                Integer.toString(flight.attempt),
                Durations.millis(flight.timeNanos),
                Csv.text(traffic.clientName(flight.client)),
                Outcome.of(verdict).word(),
                verdict < 0 ? "" : Durations.millis(verdict),
                remaining < 0 ? "" : Long.toString(remaining),
                waitNanos >= Limiter.UNKNOWN ? "" : Durations.millis(waitNanos));
    }
}
