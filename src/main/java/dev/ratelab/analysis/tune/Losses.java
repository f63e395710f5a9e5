package dev.ratelab.analysis.tune;

import dev.ratelab.analysis.Summary;
import dev.ratelab.traffic.Traffic;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Counts the requests that were never served, by the kind of caller that sent them. */
final class Losses {
    static final int KINDS = 3;
    private static final int LEGITIMATE = 0;
    private static final int PROTECTED = 1;
    private static final int ABUSIVE = 2;

    private final long[] lost = new long[KINDS];
    private final BitSet clients = new BitSet();

    /** Each caller's kind, below {@link #KINDS}. */
    static byte[] kinds(Traffic traffic, Goals goals) {
        List<String> tiers = goals.protectedTiers();
        byte[] kinds = new byte[traffic.callers()];
        for (int caller = 0; caller < kinds.length; caller++) {
            kinds[caller] = (byte)
                    (traffic.abusive(caller) ? ABUSIVE : tiers.contains(traffic.tier(caller)) ? PROTECTED : LEGITIMATE);
        }
        return kinds;
    }

    void add(int client, int kind, long requests) {
        lost[kind] += requests;
        clients.set(client);
    }

    /** A {@link Trial}'s values, given how many requests each kind sent. The timed ones are left unmeasured. */
    double[] values(long[] sent) {
        double[] values = new double[Measure.values().length];
        Arrays.fill(values, Double.NaN);
        values[Measure.REJECTED.ordinal()] =
                Summary.share(Arrays.stream(lost).sum(), Arrays.stream(sent).sum());
        values[Measure.LEGITIMATE_REJECTED.ordinal()] =
                Summary.share(lost[LEGITIMATE] + lost[PROTECTED], sent[LEGITIMATE] + sent[PROTECTED]);
        values[Measure.CLIENTS_AFFECTED.ordinal()] = clients.cardinality();
        values[Measure.ABUSE_ADMITTED.ordinal()] = Summary.share(sent[ABUSIVE] - lost[ABUSIVE], sent[ABUSIVE]);
        values[Measure.PROTECTED_REJECTED.ordinal()] = (double) lost[PROTECTED];
        return values;
    }
}
