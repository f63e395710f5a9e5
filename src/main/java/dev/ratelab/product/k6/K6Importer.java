package dev.ratelab.product.k6;

import dev.ratelab.importing.ConfigText;
import dev.ratelab.importing.ImportBuilder;
import dev.ratelab.importing.Importer;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.model.Durations;
import dev.ratelab.model.InputLimits;
import dev.ratelab.model.Kind;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import dev.ratelab.traffic.pattern.Ramp;
import dev.ratelab.traffic.pattern.TrafficPattern;
import dev.ratelab.traffic.pattern.Users;
import java.util.List;
import java.util.stream.Collectors;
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
    public void read(ConfigText config, ImportBuilder builder) {
        JsonValue root = config.json();
        if (isListOfStages(root)) {
            builder.add(new Source(
                    users(root, stages(root.children(), 1, ""), builder).with(Source.NAME, "k6")));
            return;
        }
        JsonValue options = options(config);
        List<JsonValue> scenarios = options.all("scenarios");
        for (JsonValue scenario : scenarios) {
            if (add(scenario.name(), scenario, scenario.require("executor").text(), "startVUs", builder)) {
                scenario.noteUnreadFields(
                        builder,
                        "preAllocatedVUs",
                        "maxVUs",
                        "gracefulStop",
                        "gracefulRampDown",
                        "exec",
                        "env",
                        "tags");
            }
        }
        if (scenarios.isEmpty()) {
            add("k6", options, options.find("stages").isPresent() ? "ramping-vus" : "constant-vus", "vus", builder);
        }
        Stream.of("rps", "iterations", "minIterationDuration")
                .flatMap(field -> options.find(field).stream())
                .forEach(node -> builder.leaveOut(node.line(), Words.quote(node.name())));
    }

    /** Adds a source for one of k6's scenarios. Returns false if its executor is not known. */
    private static boolean add(
            String name, JsonValue scenario, String executor, String startField, ImportBuilder builder) {
        Settings source;
        switch (executor) {
            case "ramping-vus" ->
                source = users(
                        scenario,
                        stages(scenario.require("stages").children(), count(scenario, startField, 1), ""),
                        builder);
            case "constant-vus" -> source = users(scenario, steady(scenario, count(scenario, "vus", 1) + ""), builder);
            case "ramping-arrival-rate" ->
                source = ramp(
                        scenario,
                        stages(scenario.require("stages").children(), count(scenario, "startRate", 0), per(scenario)));
            case "constant-arrival-rate" ->
                source =
                        ramp(scenario, steady(scenario, scenario.require("rate").as(COUNT::parse) + per(scenario)));
            default -> {
                builder.note(scenario.line(), "product.k6.import.unknownExecutor", Words.quote(executor));
                return false;
            }
        }
        long fromNanos = scenario.find("startTime").map(K6Importer::nanos).orElse(0L);
        builder.add(
                new Source((fromNanos == 0 ? source : source.with(Source.FROM, fromNanos)).with(Source.NAME, name)));
        return true;
    }

    private static Settings users(JsonValue node, String stages, ImportBuilder builder) {
        builder.note(node.line(), "product.k6.import.assumedScript");
        Spec<TrafficPattern> starter = Spec.starter(new Users());
        return node.line()
                .within(
                        "stages",
                        () -> Settings.NONE.with(
                                Source.PATTERN, starter.with(starter.settings().withText(Users.STAGES, stages))));
    }

    private static Settings ramp(JsonValue node, String stages) {
        return node.line()
                .within(
                        "stages",
                        () -> Settings.NONE.with(
                                Source.PATTERN, new Spec<>(new Ramp(), Settings.NONE.withText(Ramp.STAGES, stages))));
    }

    private static String stages(List<JsonValue> stages, long start, String unit) {
        return Stream.concat(
                        start == 0 ? Stream.empty() : Stream.of("0s to " + start + unit),
                        stages.stream()
                                .map(stage -> Durations.format(nanos(stage.require("duration"))) + " to "
                                        + stage.require("target").as(COUNT::parse) + unit))
                .collect(Collectors.joining(", "));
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
