package dev.ratelab.export;

import dev.ratelab.scenario.ScenarioFile;

/** RateLab's own policy file. It loses nothing, not even a rule's changes. */
public final class PolicyFileTarget implements Target {
    @Override
    public About about() {
        return new About("json", "RateLab JSON", "policy.json", "", Feature.RECORDED);
    }

    @Override
    public String write(ExportContext context) {
        context.model(context.policy());
        return ScenarioFile.writePolicy(context.policy());
    }
}
