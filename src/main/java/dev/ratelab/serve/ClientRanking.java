package dev.ratelab.serve;

import dev.ratelab.model.Durations;
import it.unimi.dsi.fastutil.objects.Object2DoubleOpenHashMap;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Ranks the clients by their recent rejections, and then by their requests. The live lanes draw the leader, unless the user chooses a client. */
final class ClientRanking {
    private static final int MOST_KEPT = 2000;
    private static final int MOST_LISTED = 12;
    private static final double REJECTION_WEIGHT = 20;
    private static final long HALF_LIFE_NANOS = 5 * Durations.SECOND;
    private static final long REVIEW_NANOS = Durations.SECOND;

    private final Object2DoubleOpenHashMap<String> scores = new Object2DoubleOpenHashMap<>();
    private List<String> leaders = List.of();
    private Optional<String> chosen = Optional.empty();
    private String usual = "";
    private long reviewedNanos;

    void saw(String client) {
        usual = usual.isEmpty() ? client : usual;
        score(client, 1);
    }

    void rejected(String client) {
        score(client, REJECTION_WEIGHT);
    }

    private void score(String client, double points) {
        if (scores.size() < MOST_KEPT || scores.containsKey(client)) {
            scores.addTo(client, points);
        }
    }

    void review(long nowNanos) {
        if (nowNanos - reviewedNanos < REVIEW_NANOS) {
            return;
        }
        double fade = Math.pow(0.5, (double) (nowNanos - reviewedNanos) / HALF_LIFE_NANOS);
        reviewedNanos = nowNanos;
        List<String> ranked = scores.keySet().stream()
                .sorted(Comparator.<String>comparingDouble(scores::getDouble).reversed())
                .toList();
        leaders = ranked.stream().limit(MOST_LISTED).toList();
        // A clear lead is needed, because each switch erases the lines that were drawn.
        if (!ranked.isEmpty() && scores.getDouble(ranked.get(0)) > 2 * scores.getDouble(usual)) {
            usual = ranked.get(0);
        }
        ranked.stream().skip(MOST_KEPT / 2).forEach(scores::removeDouble);
        scores.object2DoubleEntrySet().forEach(entry -> entry.setValue(entry.getDoubleValue() * fade));
    }

    void choose(Optional<String> client) {
        chosen = client;
    }

    /** The client whose state is drawn; empty before any request. */
    String client() {
        return chosen.orElse(usual);
    }

    List<String> leaders() {
        return leaders;
    }
}
