package dev.ratelab.importing;

import dev.ratelab.policy.Glob;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds patterns that together match exactly the texts that two given patterns both match. */
final class GlobIntersection {
    private static final int MOST = 64;
    private static final int LONGEST = 600;

    private final String one;
    private final String other;
    private final boolean anyCase;
    private final Map<List<Integer>, List<String>> known = new HashMap<>();
    private boolean tooMany;

    private GlobIntersection(String one, String other, boolean anyCase) {
        this.one = one;
        this.other = other;
        this.anyCase = anyCase;
    }

    /** Empty if there are too many to list. Where the two differ only in a letter's case, the first one's is used. */
    static Optional<List<Glob>> of(Glob one, Glob other, boolean anyCase) {
        if (one.text().length() + other.text().length() > LONGEST) {
            return Optional.empty();
        }
        GlobIntersection both = new GlobIntersection(one.text(), other.text(), anyCase);
        List<Glob> globs = both.from(0, 0).stream().map(Glob::new).toList();
        return both.tooMany ? Optional.empty() : Optional.of(globs);
    }

    /** The intersection of what is left of the two patterns from these positions. */
    private List<String> from(int at, int otherAt) {
        List<String> rests = known.get(List.of(at, otherAt));
        if (rests == null) {
            rests = tooMany ? List.of() : widest(ways(at, otherAt).toList());
            tooMany |= rests.size() > MOST;
            known.put(List.of(at, otherAt), rests);
        }
        return rests;
    }

    private Stream<String> ways(int at, int otherAt) {
        String head = one.substring(at, Math.min(at + 1, one.length()));
        String otherHead = other.substring(otherAt, Math.min(otherAt + 1, other.length()));
        if (head.equals("*") || otherHead.equals("*")) {
            // A star either ends here, or takes what the other pattern has next.
            return Stream.concat(
                    besideStar(head, otherHead, at + 1, otherAt), besideStar(otherHead, head, at, otherAt + 1));
        }
        if (anyCase ? !head.equalsIgnoreCase(otherHead) : !head.equals(otherHead)) {
            return Stream.empty();
        }
        return head.isEmpty() ? Stream.of("") : after(head, at + 1, otherAt + 1);
    }

    private Stream<String> besideStar(String head, String otherHead, int at, int otherAt) {
        String taken = head.equals("*") && !otherHead.equals("*") ? "" : head;
        return head.isEmpty() ? Stream.empty() : after(taken, at, otherAt);
    }

    private Stream<String> after(String head, int at, int otherAt) {
        return from(at, otherAt).stream().map(rest -> head.equals("*") && rest.startsWith("*") ? rest : head + rest);
    }

    /** Leaves out each pattern that another covers. */
    private static List<String> widest(List<String> patterns) {
        List<String> kept = new ArrayList<>();
        for (String pattern : patterns) {
            if (kept.stream().noneMatch(wide -> new Glob(wide).matches(pattern))) {
                kept.removeIf(new Glob(pattern)::matches);
                kept.add(pattern);
            }
        }
        return kept;
    }
}
