package dev.ratelab.format;

import dev.ratelab.model.Words;
import dev.ratelab.sim.Scenario;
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
        return index().values().stream().flatMap(List::stream).toList();
    }

    public static Scenario load(String id) {
        if (!ids().contains(id)) {
            throw Words.unknown("preset", id, ids());
        }
        return ScenarioFile.withLogs(
                ScenarioFile.parse(Bundled.read("presets/" + id + ".json"), Path.of("")),
                log -> Source.BUNDLED + log.getFileName());
    }
}
