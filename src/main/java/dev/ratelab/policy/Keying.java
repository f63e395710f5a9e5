package dev.ratelab.policy;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** @deprecated Use {@link RuleKeys}. */
@Deprecated
public record Keying(RuleKeys keys) {
    public static List<Keying> of(Policy policy) {
        return RuleKeys.of(policy).stream().map(Keying::new).toList();
    }

    public @Nullable String key(LiveRequest request) {
        return keys.key(request);
    }

    public boolean meets(LiveRequest request) {
        return keys.appliesTo(request);
    }

    public String keyIfMet(LiveRequest request) {
        return keys.keyIfApplies(request);
    }
}
