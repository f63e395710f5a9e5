package dev.ratelab.analysis.tune.trial;

import dev.ratelab.analysis.tune.study.Measure;
import java.util.Arrays;
import java.util.BitSet;

/** Counts the requests that are lost because of the tuned rule. */
final class LossCounts {
    private final long[] lost = new long[RequestCounts.KINDS];
    private final BitSet clients = new BitSet();
    private int clientCount;
    private long abuseStoppedByOthers;

    void add(int client, int kind, long requests) {
        lost[kind] += requests;
        if (!clients.get(client)) {
            clients.set(client);
            clientCount++;
        }
    }

    /** Takes back one lost request, which may be the last that its client had. */
    void remove(int client, int kind, boolean last) {
        lost[kind]--;
        if (last) {
            clients.clear(client);
            clientCount--;
        }
    }

    /** A request that is lost for another reason. It is not the rule's loss, but it is not admitted abuse either. */
    void addOther(int kind) {
        abuseStoppedByOthers += kind == RequestCounts.ABUSIVE ? 1 : 0;
    }

    /** A {@link Trial}'s values. The timed ones are left unmeasured, and so is any that no request could count in. */
    double[] values(RequestCounts sent) {
        double[] values = new double[Measure.COUNT];
        Arrays.fill(values, Double.NaN);
        long legitimate = lost[RequestCounts.LEGITIMATE] + lost[RequestCounts.PROTECTED];
        long abuse = sent.all(RequestCounts.ABUSIVE);
        // Zero out of zero is NaN.
        values[Measure.REJECTED.ordinal()] = (double) (legitimate + lost[RequestCounts.ABUSIVE]) / sent.matched();
        values[Measure.LEGITIMATE_REJECTED.ordinal()] = (double) legitimate / sent.matchedLegitimate();
        values[Measure.ABUSE_ADMITTED.ordinal()] =
                (double) (abuse - lost[RequestCounts.ABUSIVE] - abuseStoppedByOthers) / abuse;
        if (sent.matched() > 0) {
            values[Measure.CLIENTS_AFFECTED.ordinal()] = clientCount;
        }
        if (sent.all(RequestCounts.PROTECTED) > 0) {
            values[Measure.PROTECTED_REJECTED.ordinal()] = (double) lost[RequestCounts.PROTECTED];
        }
        return values;
    }
}
