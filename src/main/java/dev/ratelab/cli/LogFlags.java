package dev.ratelab.cli;

import dev.ratelab.log.Logs;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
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
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a log is read and replayed. Each sets the source's field of the same name. */
final class LogFlags {
    @Option(names = "--key", paramLabel = "KEY")
    private @Nullable String key;

    @Option(names = "--paths", paramLabel = "LIST")
    private @Nullable String paths;

    @Option(names = "--statuses", paramLabel = "LIST")
    private @Nullable String statuses;

    @Option(names = "--since", paramLabel = "TIME")
    private @Nullable String since;

    @Option(names = "--before", paramLabel = "TIME")
    private @Nullable String before;

    @Option(names = "--scale", paramLabel = "N")
    private @Nullable String scale;

    @Option(names = "--whole-seconds", paramLabel = "HOW")
    private @Nullable String wholeSeconds;

    @Option(names = "--log-format", paramLabel = "FORMAT")
    private @Nullable String logFormat;

    @Option(names = "--columns", paramLabel = "LIST")
    private @Nullable String columns;

    @Option(names = "--zone", paramLabel = "ZONE")
    private @Nullable String zone;

    @Option(names = "--date-order", paramLabel = "ORDER")
    private @Nullable String dateOrder;

    @Option(names = "--decimal-mark", paramLabel = "MARK")
    private @Nullable String decimalMark;

    @Option(names = "--encoding", paramLabel = "NAME")
    private @Nullable String encoding;

    @Option(names = "--trust-proxy", paramLabel = "RANGE")
    private List<String> proxies = new ArrayList<>();

    @Option(names = "--show-keys")
    private boolean showsKeys;

    Logs reader() {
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

    private Map<Param<?>, String> given() {
        Map<Param<?>, String> given = new LinkedHashMap<>();
        given.put(LogOptions.KEY, key);
        given.put(LogOptions.PATHS, paths);
        given.put(LogOptions.STATUSES, statuses);
        given.put(LogOptions.SINCE, since);
        given.put(LogOptions.BEFORE, before);
        given.put(LogOptions.SCALE, scale);
        given.put(LogOptions.WHOLE_SECONDS, wholeSeconds);
        given.put(LogOptions.LOG_FORMAT, logFormat);
        given.put(LogOptions.COLUMNS, columns);
        given.put(LogOptions.ENCODING, encoding);
        given.put(LogOptions.ZONE, zone);
        given.put(LogOptions.DATE_ORDER, dateOrder);
        given.put(LogOptions.DECIMAL_MARK, decimalMark);
        given.values().removeIf(Objects::isNull);
        return given;
    }

    private Source applyTo(Source source) {
        Settings settings = source.settings();
        for (Map.Entry<Param<?>, String> option : given().entrySet()) {
            Settings earlier = settings;
            settings = InputException.within(
                    flag(option.getKey()), () -> earlier.withText(option.getKey(), option.getValue()));
        }
        return new Source(settings);
    }

    /** Sets the options on every log of the scenario, and the trusted proxies on every policy. */
    Scenario applyTo(Scenario given) {
        Scenario scenario = trustedProxies()
                .map(ranges -> given.withPolicies(given.allPolicies().stream()
                        .map(policy -> Identify.with(policy, Identify.TRUSTED_PROXIES, ranges))
                        .toList()))
                .orElse(given);
        Optional<Param<?>> first = given().keySet().stream().findFirst();
        if (first.isEmpty()) {
            return scenario;
        }
        if (scenario.sources().stream().allMatch(source -> source.logs().isEmpty())) {
            throw new InputException(
                    flag(first.get()) + " is for a log, and the scenario has none; give one with --log");
        }
        return scenario.withSources(scenario.sources().stream()
                .map(source -> source.logs().isEmpty() ? source : applyTo(source))
                .toList());
    }

    private static String flag(Param<?> param) {
        return "--" + param.label().toLowerCase(Locale.ROOT).replace(' ', '-');
    }
}
