package dev.ratelab.export;

import dev.ratelab.scenario.ScenarioFile;

/** The lab's own policy file, which loses nothing. */
public final class PolicyFileTarget implements Target {
    @Override
    public About about() {
        return new About("json", "RateLab JSON", "policy.json", "", true);
    }

    @Override
    public String write(Draft draft) {
        draft.model(draft.policy);
        return ScenarioFile.writePolicy(draft.policy);
    }
}
