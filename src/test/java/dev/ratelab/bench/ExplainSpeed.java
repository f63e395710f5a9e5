package dev.ratelab.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.analysis.summary.SummaryCollector;
import dev.ratelab.model.Durations;
import dev.ratelab.model.Progress;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.testing.Lab;
import dev.ratelab.text.Counted;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** One explanation against the run that it is about. */
final class ExplainSpeed implements Benchmark {
    private static final int REQUESTS = 10_000_000;
    private static final int EXPLANATIONS = 20;
    private static final long CHECKPOINT_BYTES = 100_000_000;

    @Override
    public String name() {
        return "explain";
    }

    @Override
    public String summary() {
        return "explaining one request of ten million";
    }

    @Override
    public void run(Bench bench) throws Exception {
        for (int clients : new int[] {10_000, 1_000_000}) {
            RunSetup setup = Lab.setup(Lab.parse(scenario(clients)));
            Checkpoints checkpoints = Recording.of(setup, Durations.SECOND, CHECKPOINT_BYTES, Progress.NONE)
                    .checkpoints();
            SplittableRandom random = new SplittableRandom(1);
            double[] seconds = bench.lowestRound(
                    () -> assertThat(random.ints(EXPLANATIONS, 0, REQUESTS - 10_000))
                            .allMatch(id -> Explainer.ofRequest(checkpoints, id, 0, Progress.NONE)
                                    .isPresent()),
                    () -> SummaryCollector.run(setup, Durations.SECOND, Progress.NONE));
            bench.report(
                    "from checkpoints, " + Counted.CLIENTS.of(clients).text(),
                    1000 * seconds[0] / EXPLANATIONS,
                    "the run",
                    1000 * seconds[1],
                    "ms");
        }
        Path file = bench.write("explain.json", scenario(10_000));
        bench.compare(
                "ratelab explain, a request near the end",
                bench.ratelab("explain", file, "--request", REQUESTS - 10_000),
                "ratelab run",
                bench.ratelab("run", file));
    }

    private static String scenario(int clients) {
        return Lab.json(
                "'duration': '100s'",
                "{'clients': %d, 'pattern': {'type': 'poisson', 'rate': '%d/100s'}}".formatted(clients, REQUESTS),
                Lab.policy(Lab.bucket(10, "8/s")));
    }
}
