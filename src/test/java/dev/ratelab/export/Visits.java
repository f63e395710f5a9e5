package dev.ratelab.export;

import dev.ratelab.policy.Policy;
import dev.ratelab.sim.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** @deprecated Use {@link SampleRequests} and its {@code Row}. */
@Deprecated
public record Visits(List<Visit> all) {
    /** One request. */
    public record Visit(
            long millis, String client, String ip, String method, String path, String tier, int cost, int status) {}

    public Scenario scenario(Policy policy, Path folder) throws IOException {
        return new SampleRequests(all.stream()
                        .map(each -> new SampleRequests.Row(
                                each.millis,
                                each.client,
                                each.ip,
                                each.method,
                                each.path,
                                each.tier,
                                each.cost,
                                each.status))
                        .toList())
                .scenario(policy, folder);
    }
}
