package dev.ratelab.cli;

import dev.ratelab.format.ScenarioFile;
import dev.ratelab.model.Words;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Prints one policy as a config.",
        footer = {"%nExample:", "  ratelab export boundary-burst --to json --policy \"Token bucket\" > policy.json"})
final class ExportCommand implements Runnable {
    @Mixin
    private ScenarioInput input;

    @Mixin
    private Terminal terminal;

    @Option(
            names = "--to",
            required = true,
            paramLabel = "TARGET",
            description = "json: a policy file, which loads again unchanged.")
    private String target = "";

    @Option(names = "--policy", paramLabel = "NAME", description = "The policy. Default: the first.")
    private @Nullable String policy;

    @Override
    public void run() {
        if (!target.equalsIgnoreCase("json")) {
            throw Words.unknown("target", target, List.of("json"));
        }
        terminal.print(ScenarioFile.writePolicy(input.scenario().policy(Optional.ofNullable(policy))));
    }
}
