package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Goals;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;
import java.util.List;

/** Counts requests by the kind of caller that sent them. Losses are shares of these counts. */
final class RequestCounts {
    static final int KINDS = 3;
    static final int LEGITIMATE = 0;
    static final int PROTECTED = 1;
    static final int ABUSIVE = 2;

    private final long[] all = new long[KINDS];
    private final long[] matched = new long[KINDS];

    /** The kind of each caller: legitimate, protected or abusive. */
    static byte[] kinds(Traffic traffic, Goals goals) {
        List<String> tiers = goals.protectedTiers();
        byte[] kinds = new byte[traffic.callers()];
        for (int caller = 0; caller < kinds.length; caller++) {
            int ifNotAbusive = tiers.contains(traffic.tier(caller)) ? PROTECTED : LEGITIMATE;
            kinds[caller] = (byte) (traffic.abusive(caller) ? ABUSIVE : ifNotAbusive);
        }
        return kinds;
    }

    void add(int kind, boolean matchesRule) {
        all[kind]++;
        matched[kind] += matchesRule ? 1 : 0;
    }

    long all() {
        return Arrays.stream(all).sum();
    }

    long all(int kind) {
        return all[kind];
    }

    /** The requests that the tuned rule matches. */
    long matched() {
        return Arrays.stream(matched).sum();
    }

    long matchedLegitimate() {
        return matched() - matched[ABUSIVE];
    }
}
