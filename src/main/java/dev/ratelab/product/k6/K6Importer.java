package dev.ratelab.product.k6;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.field.Spec;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.pattern.Ramp;
import dev.ratelab.traffic.pattern.TrafficPattern;
import dev.ratelab.traffic.pattern.Users;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads k6's options, as JSON, into traffic: {@code stages}, or the executors under {@code scenarios}. */
final class K6Importer implements Importer {
    private static final Kind<Long> COUNT = new Kind.Count(0, InputLimits.COUNT);

    @Override
    public About about() {
        return new About(
                Message.of("product.k6.import.title"),
                Syntax.JSON,
                About.NO_FILE_NAMES,
                List.of("stages", "scenarios", "vus"));
    }

    @Override
    public boolean recognises(ConfigText config) {
        if (!config.isJson()) {
            return false;
        }
        JsonValue options = options(config);
        return isListOfStages(config.json())
                || !options.all("scenarios").isEmpty()
                || options.find("stages").isPresent()
                || options.find("vus").isPresent();
    }

    private static JsonValue options(ConfigText config) {
        return config.json().find("options").orElse(config.json());
    }

    /** The items of a list at the top of a file have no name. */
    private static boolean isListOfStages(JsonValue root) {
        return !root.children().isEmpty() && root.children().get(0).name().isEmpty();
    }

    @Override
    public void read(ConfigText config) {
        JsonValue root = config.json();
        if (isListOfStages(root)) {
            config.result().add(new Source(users(root, stages(root, 1, "")).with(Source.NAME, "k6")));
            return;
        }
        JsonValue options = options(config);
        List<JsonValue> scenarios = options.all("scenarios");
        for (JsonValue scenario : scenarios) {
            source(scenario, scenario.require("executor").text(), "startVUs").ifPresent(source -> {
                config.result().add(new Source(source.with(Source.NAME, scenario.name())));
                scenario.noteUnreadFields(
                        "preAllocatedVUs", "maxVUs", "gracefulStop", "gracefulRampDown", "exec", "env", "tags");
            });
        }
        if (scenarios.isEmpty()) {
            source(options, options.find("stages").isPresent() ? "ramping-vus" : "constant-vus", "vus")
                    .ifPresent(source -> config.result().add(new Source(source.with(Source.NAME, "k6"))));
        }
        Stream.of("rps", "iterations", "minIterationDuration")
                .flatMap(field -> options.find(field).stream())
                .forEach(node -> node.line().leaveOut(Words.quote(node.name())));
    }

    /** The source for one of k6's scenarios. Empty if its executor is not known. */
    private static Optional<Settings> source(JsonValue scenario, String executor, String startField) {
        if (!executor.matches("(ramping|constant)-(vus|arrival-rate)")) {
            scenario.line().note("product.k6.import.unknownExecutor", Words.quote(executor));
            return Optional.empty();
        }
        Settings source = switch (executor) {
            case "ramping-vus" ->
                users(scenario, stages(scenario.require("stages"), count(scenario, startField, 1), ""));
            case "constant-vus" -> users(scenario, steady(scenario, count(scenario, "vus", 1) + ""));
            case "ramping-arrival-rate" ->
                ramp(scenario, stages(scenario.require("stages"), count(scenario, "startRate", 0), per(scenario)));
            default -> ramp(scenario, steady(scenario, scenario.require("rate").as(COUNT::parse) + per(scenario)));
        };
        long fromNanos = scenario.find("startTime").map(K6Importer::nanos).orElse(0L);
        return Optional.of(fromNanos == 0 ? source : source.with(Source.FROM, fromNanos));
    }

    private static Settings users(JsonValue node, String stages) {
        node.line().note("product.k6.import.assumedScript");
        return withStages(node, new Users(), Users.STAGES, stages);
    }

    private static Settings ramp(JsonValue node, String stages) {
        return withStages(node, new Ramp(), Ramp.STAGES, stages);
    }

    private static Settings withStages(JsonValue node, TrafficPattern type, Param<?> param, String stages) {
        return Settings.NONE.with(
                Source.PATTERN,
                node.line()
                        .within("stages", () -> new Spec<>(type, type.starter().withText(param, stages))));
    }

    private static String stages(JsonValue stages, long start, String unit) {
        List<String> texts = new ArrayList<>(start == 0 ? List.of() : List.of("0s to " + start + unit));
        for (JsonValue stage : stages.children()) {
            String duration = Durations.format(nanos(stage.require("duration")));
            texts.add(duration + " to " + stage.require("target").as(COUNT::parse) + unit);
        }
        return String.join(", ", texts);
    }

    private static String steady(JsonValue scenario, String target) {
        return "0s to " + target + ", " + Durations.format(nanos(scenario.require("duration"))) + " to " + target;
    }

    private static String per(JsonValue scenario) {
        return "/"
                + Durations.format(
                        scenario.find("timeUnit").map(K6Importer::nanos).orElse(Durations.SECOND));
    }

    private static long count(JsonValue node, String field, long byDefault) {
        return node.find(field).map(value -> value.as(COUNT::parse)).orElse(byDefault);
    }

    /** A bare number is milliseconds. */
    private static long nanos(JsonValue duration) {
        return duration.as(text -> Durations.parse(text.matches("[\\d.]+") ? text + "ms" : text));
    }
}
