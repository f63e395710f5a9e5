package dev.ratelab.cli;

import dev.ratelab.analysis.summary.Summary;
import dev.ratelab.cli.option.PolicyOption;
import dev.ratelab.cli.option.ScenarioInput;
import dev.ratelab.cli.option.Terminal;
import dev.ratelab.io.Disk;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.policy.Policy;
import dev.ratelab.report.Table;
import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.serve.LiveLane;
import dev.ratelab.serve.RateLimitServer;
import dev.ratelab.serve.ServeOptions;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Counted;
import dev.ratelab.text.Message;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "serve")
final class ServeCommand implements Runnable {
    private static final long LOOK_EVERY_MILLIS = 200;

    private static final Map<Param<?>, String> LABELS = Map.of(
            ServeOptions.HOST, "ADDRESS",
            ServeOptions.TRUST_PROXY, "RANGE",
            ServeOptions.WORK, "TIME",
            ServeOptions.REDIS, "URI",
            ServeOptions.REDIS_TIMEOUT, "TIME",
            ServeOptions.REDIS_FAIL, "closed|open",
            ServeOptions.REDIS_PREFIX, "TEXT");

    @Parameters(paramLabel = "SCENARIO")
    private Path file;

    @Mixin
    private PolicyOption.One policy;

    @Option(names = "--shadows")
    private boolean shadows;

    @Option(names = "--save", paramLabel = "OUT.csv")
    private @Nullable Path log;

    @Option(names = "--watch")
    private boolean watch;

    @Mixin
    private Terminal terminal;

    @SuppressWarnings("NullAway.Init") // picocli sets it, through declare.
    private CommandLine.Model.CommandSpec spec;

    /** Adds an option for each of the server's declared settings. */
    @CommandLine.Spec
    void declare(CommandLine.Model.CommandSpec command) {
        spec = command;
        for (Param<?> param : ServeOptions.ALL) {
            Message usual = param.defaultText()
                    .map(text -> Message.of("cli.serve.optionDefault", text))
                    .orElse(Message.NONE);
            Class<?> type = param.kind() instanceof Kind.Flag ? boolean.class : String.class;
            command.addOption(OptionSpec.builder("--" + param.name())
                    .type(param.equals(ServeOptions.TRUST_PROXY) ? List.class : type)
                    .paramLabel(LABELS.getOrDefault(param, "N"))
                    .description(Message.sentences(List.of(param.help(), usual)).text())
                    .build());
        }
    }

    @Override
    public void run() {
        ServeOptions options = ServeOptions.parse(this::textOf, "--");
        Scenario scenario = ScenarioInput.read(file);
        Set<RateLimitServer.Extra> extras = EnumSet.noneOf(RateLimitServer.Extra.class);
        if (shadows) {
            extras.add(RateLimitServer.Extra.SHADOWS);
        }
        if (log != null) {
            // Check this now. If saving failed at the end, the run would be lost.
            Disk.checkOutputs(List.of(log), ScenarioFile.inputsOf(scenario, file));
            extras.add(RateLimitServer.Extra.LOG);
        }
        Policy served = policy.of(scenario);
        try (Interruption interruption = new Interruption(spec.commandLine());
                RateLimitServer service = new RateLimitServer(scenario, served, options, extras)) {
            String name = Words.quote(served.name());
            terminal.say(options.settings()
                    .find(ServeOptions.REDIS)
                    .map(redis -> Message.of("cli.serve.servingFromRedis", name, service.url(), redis.toString()))
                    .orElse(Message.of("cli.serve.servingFromMemory", name, service.url())));
            service.notes().forEach(terminal::note);
            watchUntilStopped(service, interruption);
            service.stop();
            report(service);
            interruption.finished();
        }
    }

    private String textOf(Param<?> param) {
        OptionSpec option = spec.findOption(param.name());
        if (param.kind() instanceof Kind.Flag) {
            return Boolean.TRUE.equals(option.getValue()) ? "true" : "";
        }
        String text = String.join(",", option.originalStringValues());
        if (!option.originalStringValues().isEmpty() && text.isBlank()) {
            throw InputException.of("cli.serve.needsValue");
        } else if (!text.isEmpty()
                && param.name().startsWith("redis-")
                && textOf(ServeOptions.REDIS).isEmpty()) {
            throw InputException.of("cli.serve.needsRedis");
        }
        return text;
    }

    private void watchUntilStopped(RateLimitServer service, Interruption interruption) {
        Optional<Message> shown = Optional.empty();
        long modified = file.toFile().lastModified();
        do {
            Optional<Message> problem = service.problem();
            if (!problem.equals(shown)) {
                problem.ifPresentOrElse(terminal::warn, () -> terminal.say(Message.of("cli.serve.recovered")));
                shown = problem;
            }
            if (watch && file.toFile().lastModified() != modified) {
                modified = file.toFile().lastModified();
                reload(service);
            }
        } while (!interruption.await(LOOK_EVERY_MILLIS));
    }

    private void reload(RateLimitServer service) {
        try {
            Scenario scenario = ScenarioInput.read(file);
            service.change(scenario, policy.of(scenario));
            terminal.say(Message.of("cli.serve.applied", file.toString()));
        } catch (InputException e) {
            terminal.warn(Message.of("cli.serve.editRefused", e.problem()));
        }
    }

    private void report(RateLimitServer service) {
        RateLimitServer.Totals totals = service.totals();
        terminal.println(Message.of(
                totals.undecided() == 0 ? "cli.serve.totals" : "cli.serve.totalsWithUndecided",
                Counted.REQUESTS.of(totals.requests()),
                totals.allowed(),
                totals.delayed(),
                totals.rejected(),
                totals.undecided()));
        if (shadows) {
            List<Summary> lanes = service.monitor().picture(Durations.SECOND, 1).lanes().stream()
                    .map(LiveLane::summary)
                    .toList();
            terminal.print(Table.of(lanes)
                    .text(Message.of("cli.serve.policy"), Summary::name)
                    .text(
                            Message.of("cli.serve.role"),
                            lane -> Message.of(
                                    lane.equals(lanes.get(0)) ? "cli.serve.roleServing" : "cli.serve.roleShadow"))
                    .count(Message.of("cli.serve.allowed"), Summary::allowed)
                    .count(Message.of("cli.serve.delayed"), Summary::delayed)
                    .count(Message.of("cli.serve.rejected"), Summary::rejected)
                    .build()
                    .plain());
        }
        if (log != null) {
            service.monitor().save(log);
            terminal.say(Message.of("cli.serve.saved", log.toString()));
        }
    }
}
