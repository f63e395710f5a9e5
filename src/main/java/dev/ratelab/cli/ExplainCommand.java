package dev.ratelab.cli;

import dev.ratelab.analysis.ParallelTasks;
import dev.ratelab.analysis.replay.Checkpoints;
import dev.ratelab.analysis.replay.Explainer;
import dev.ratelab.analysis.replay.Explanation;
import dev.ratelab.analysis.replay.Recording;
import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Progress;
import dev.ratelab.model.RequestBlock;
import dev.ratelab.model.Words;
import dev.ratelab.report.ExplanationText;
import dev.ratelab.sim.RunSetup;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Traffic;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "explain")
final class ExplainCommand implements Runnable {
    /** What to look for. */
    enum Next {
        REJECTION,
        DISAGREEMENT
    }

    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Option(names = "--request", paramLabel = "ID")
    private @Nullable Integer request;

    @Option(names = "--attempt", paramLabel = "N")
    private int attempt;

    @Option(names = "--next", paramLabel = "WHAT")
    private @Nullable Next next;

    @Option(names = "--client", paramLabel = "NAME")
    private @Nullable String client;

    @Mixin
    private PolicyOption.Only policy;

    @Override
    public void run() {
        if (request == null && next == null && client == null) {
            throw InputException.of("cli.commands.nothingToExplain");
        }
        int from = Objects.requireNonNullElse(request, 0);
        if (from < 0 || attempt < 0) {
            throw InputException.of("cli.commands.negativeId");
        }
        Scenario scenario = input.scenario();
        terminal.print(ExplanationText.write(input.withTraffic(scenario, traffic -> explain(scenario, traffic, from))));
    }

    private List<Explanation> explain(Scenario scenario, Traffic traffic, int from) {
        List<RunSetup> setups = policy.of(scenario).stream()
                .map(each -> RunSetup.of(scenario, traffic, each))
                .toList();
        Progress progress = terminal.progress(traffic.expected() * setups.size());
        int id = next == null && client == null ? from : find(traffic, setups, from, progress);
        List<Optional<Explanation>> found = ParallelTasks.map(
                setups, progress, (setup, own) -> Explainer.ofRequest(Checkpoints.none(setup), id, attempt, own));
        if (found.stream().allMatch(Optional::isEmpty)) {
            String key = attempt == 0 ? "cli.commands.noSuchRequest" : "cli.commands.noSuchAttempt";
            throw InputException.of(key, Integer.toString(id), traffic.expected(), attempt);
        }
        return found.stream().flatMap(Optional::stream).toList();
    }

    private int find(Traffic traffic, List<RunSetup> setups, int from, Progress progress) {
        Next wanted = Objects.requireNonNullElse(next, Next.REJECTION);
        Optional<BitSet> own = Optional.ofNullable(client).map(name -> idsOf(name, traffic));
        List<Recording> recordings =
                ParallelTasks.map(setups, progress, (setup, part) -> Recording.of(setup, 1, 0, part));
        IntFunction<OptionalInt> search = id -> wanted == Next.REJECTION
                ? Recording.nextRejection(recordings, id)
                : Recording.nextDisagreement(recordings, id);
        OptionalInt id = search.apply(from);
        while (id.isPresent() && own.isPresent() && !own.get().get(id.getAsInt())) {
            int later = own.get().nextSetBit(id.getAsInt());
            id = later < 0 ? OptionalInt.empty() : search.apply(later);
        }
        return id.orElseThrow(() -> notFound(wanted == Next.REJECTION, Integer.toString(from)));
    }

    private InputException notFound(boolean rejection, String from) {
        return client == null
                ? InputException.of(rejection ? "cli.commands.noRejection" : "cli.commands.noDisagreement", from)
                : InputException.of(
                        rejection ? "cli.commands.noRejectionOfClient" : "cli.commands.noDisagreementOfClient",
                        from,
                        Words.quote(client));
    }

    private static BitSet idsOf(String name, Traffic traffic) {
        int wanted = traffic.findClient(name)
                .orElseThrow(() -> InputException.of("cli.commands.noSuchClient", Words.quote(name)));
        BitSet ids = new BitSet();
        int id = 0;
        for (RequestBlock block : traffic.blocks()) {
            for (int row = 0; row < block.size; row++, id++) {
                ids.set(id, block.client[row] == wanted);
            }
        }
        return ids;
    }
}
