package dev.ratelab.export;

import dev.ratelab.model.Progress;
import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import dev.ratelab.text.Message;
import dev.ratelab.traffic.Traffic;
import java.util.List;

/** A load-testing tool. Its export is a scenario's traffic, where that of a {@link Target} is a policy. */
public interface LoadTestTarget {
    /** Where {@code ratelab serve} listens unless it is told otherwise. */
    String DEFAULT_URL = "http://127.0.0.1:8080";

    /** A script, and what its user should know before running it. */
    record LoadTest(String text, List<Message> notes) {}

    /** The tool's name, in menus and after {@code export --to}. */
    String id();

    /** The extension of a script's file, without the dot. */
    String extension();

    /** Writes a test that sends the traffic to the URL, and predicts how the policy will answer it. */
    LoadTest write(Scenario scenario, Traffic traffic, Policy policy, String url, Progress progress);
}
