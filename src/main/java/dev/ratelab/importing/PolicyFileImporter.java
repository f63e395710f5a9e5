package dev.ratelab.importing;

import dev.ratelab.scenario.ScenarioFile;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** Takes the policies of one of RateLab's own files. */
public final class PolicyFileImporter implements Importer {
    @Override
    public About about() {
        return new About(
                Message.of("importing.notes.policyFile"),
                Syntax.JSON,
                About.NO_FILE_NAMES,
                List.of(Scenario.POLICIES.name()));
    }

    @Override
    public void read(ConfigText config) {
        ScenarioFile.parse(config.text().getBytes(StandardCharsets.UTF_8), Path.of(""))
                .allPolicies()
                .forEach(config.result()::add);
        config.json()
                .find(Scenario.TRAFFIC.name())
                .ifPresent(traffic -> traffic.line().note("importing.notes.onlyPolicies"));
    }
}
