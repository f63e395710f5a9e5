package dev.ratelab.scenario;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ratelab.io.Bundled;
import dev.ratelab.io.Json;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The scenarios that ship in the jar. */
public final class Presets {
    private Presets() {}

    /** Each preset's id, which is its file name without the ending, under the heading it is listed by. */
    public static Map<String, List<String>> index() {
        return Bundled.index("presets");
    }

    public static List<String> ids() {
        return Bundled.ids("presets");
    }

    public static Scenario load(String id) {

        JsonNode root = Json.parse(Bundled.listed("presets", Message.of("scenario.file.preset"), id));
        return ScenarioFile.withLogs(ScenarioFile.parse(root, Path.of("")), log -> Source.BUNDLED + log.getFileName());
    }
}
