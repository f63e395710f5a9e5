package dev.ratelab.cli;

import dev.ratelab.log.Logs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.policy.Identify;
import dev.ratelab.sim.Scenario;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.replay.LogOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say how a log is read and replayed. Each sets the source's field of the same name. */
public final class LogFlags {
    /** The fields that have an option, and what the help calls the option's value. */
    private static final List<Map.Entry<Param<?>, String>> FIELDS = List.of(
            Map.entry(LogOptions.KEY, "KEY"),
            Map.entry(LogOptions.PATHS, "LIST"),
            Map.entry(LogOptions.STATUSES, "LIST"),
            Map.entry(LogOptions.SINCE, "TIME"),
            Map.entry(LogOptions.BEFORE, "TIME"),
            Map.entry(LogOptions.SCALE, "N"),
            Map.entry(LogOptions.WHOLE_SECONDS, "HOW"),
            Map.entry(LogOptions.LOG_FORMAT, "FORMAT"),
            Map.entry(LogOptions.COLUMNS, "LIST"),
            Map.entry(LogOptions.ZONE, "ZONE"),
            Map.entry(LogOptions.DATE_ORDER, "ORDER"),
            Map.entry(LogOptions.DECIMAL_MARK, "MARK"),
            Map.entry(LogOptions.ENCODING, "NAME"));

    private final Map<Param<?>, OptionSpec> options = new LinkedHashMap<>();

    @Spec
    void addOptions(CommandSpec command) {
        for (Map.Entry<Param<?>, String> field : FIELDS) {
            String name =
                    "--" + field.getKey().name().replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
            OptionSpec option = OptionSpec.builder(name)
                    .paramLabel(field.getValue())
                    .type(String.class)
                    .build();
            options.put(field.getKey(), option);
            command.addOption(option);
        }
    }

    @Option(names = "--trust-proxy", paramLabel = "RANGE")
    private List<String> proxies = new ArrayList<>();

    @Option(names = "--show-keys")
    private boolean showsKeys;

    public Logs reader() {
        Logs logs = new Logs();
        logs.showKeys(showsKeys);
        return logs;
    }

    private Optional<List<AddressRange>> trustedProxies() {
        return proxies.isEmpty()
                ? Optional.empty()
                : Optional.of(InputException.within(
                        "--trust-proxy", () -> AddressRange.LIST.parse(String.join(",", proxies))));
    }

    /** For a log by itself, which has no policy to name the trusted proxies. */
    Source source(List<Path> files) {
        Source source = applyTo(Source.ofLogs(files));
        return trustedProxies()
                .map(ranges -> new Source(source.settings().with(LogOptions.TRUSTED_PROXIES, ranges)))
                .orElse(source);
    }

    private Source applyTo(Source source) {
        Settings settings = source.settings();
        for (Map.Entry<Param<?>, OptionSpec> option : options.entrySet()) {
            String text = option.getValue().getValue();
            if (text != null) {
                Settings earlier = settings;
                settings = InputException.within(
                        option.getValue().longestName(), () -> earlier.withText(option.getKey(), text));
            }
        }
        return new Source(settings);
    }

    /** Sets the options on every log of the scenario, and the trusted proxies on every policy. */
    public Scenario applyTo(Scenario given) {
        Scenario scenario = trustedProxies()
                .map(ranges -> given.withPolicies(given.allPolicies().stream()
                        .map(policy -> Identify.with(policy, Identify.TRUSTED_PROXIES, ranges))
                        .toList()))
                .orElse(given);
        Optional<OptionSpec> first = options.values().stream()
                .filter(option -> option.getValue() != null)
                .findFirst();
        if (first.isEmpty()) {
            return scenario;
        }
        if (scenario.sources().stream().allMatch(source -> source.logs().isEmpty())) {
            throw InputException.of("log.files.optionWithoutLog", first.get().longestName());
        }
        return scenario.withSources(scenario.sources().stream()
                .map(source -> source.logs().isEmpty() ? source : applyTo(source))
                .toList());
    }
}
