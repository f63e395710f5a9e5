package dev.ratelab.importing;

import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the requests that two matches select. When in doubt, they overlap and neither covers the other. */
public final class MatchOverlap {
    private static final List<Param<Glob>> PATTERNS = List.of(Match.PATH, Match.METHOD, Match.TIER, Match.CLIENT);

    private MatchOverlap() {}

    /** Whether no request fits both. */
    public static boolean disjoint(Settings one, Settings other) {
        boolean loose = one.get(Match.LOOSE_PATH) || other.get(Match.LOOSE_PATH);
        for (Param<Glob> field : PATTERNS) {
            if (one.has(field)
                    && other.has(field)
                    && disjoint(pattern(one, field, loose), pattern(other, field, loose))) {
                return true;
            }
        }
        return one.has(Match.IP)
                && other.has(Match.IP)
                && one.get(Match.IP).stream()
                        .noneMatch(a -> other.get(Match.IP).stream().anyMatch(b -> a.contains(b) || b.contains(a)));
    }

    private static Glob pattern(Settings match, Param<Glob> field, boolean loose) {
        return loose && field.equals(Match.PATH)
                ? Match.pathPattern(match.with(Match.LOOSE_PATH, true)).orElseThrow()
                : match.get(field);
    }

    private static boolean disjoint(Glob one, Glob other) {
        if (one.exact() || other.exact()) {
            return !one.matches(other.text()) && !other.matches(one.text());
        }
        return !(head(one).startsWith(head(other)) || head(other).startsWith(head(one)))
                || !(tail(one).endsWith(tail(other)) || tail(other).endsWith(tail(one)));
    }

    /** Whether the match accepts exactly one value of the field. */
    public static boolean acceptsOneValue(Settings match, Param<Glob> field) {
        return match.find(field).filter(Glob::exact).isPresent();
    }

    private static String head(Glob glob) {
        return glob.text().substring(0, glob.text().indexOf('*'));
    }

    private static String tail(Glob glob) {
        return glob.text().substring(glob.text().lastIndexOf('*') + 1);
    }

    /** Whether every request that fits the narrow one fits the wide one. */
    public static boolean covers(Settings wide, Settings narrow) {
        return PATTERNS.stream().allMatch(field -> covers(wide, narrow, field)) && coversAddresses(wide, narrow);
    }

    private static boolean covers(Settings wide, Settings narrow, Param<Glob> field) {
        boolean loose = wide.get(Match.LOOSE_PATH);
        if (!wide.has(field)) {
            return true;
        }
        return narrow.has(field)
                && (loose || !field.equals(Match.PATH) || !narrow.get(Match.LOOSE_PATH))
                && pattern(wide, field, loose)
                        .matches(pattern(narrow, field, loose).text())
                && !(loose && field.equals(Match.PATH) && losesItsFolder(wide, narrow));
    }

    /** The strict pattern /a/* matches /a/ itself. The loose one does not, because it reads that path as /a. */
    private static boolean losesItsFolder(Settings loose, Settings narrow) {
        Glob bare = new Glob(narrow.text(Match.PATH).replaceFirst("\\*$", ""));
        return !narrow.get(Match.LOOSE_PATH)
                && !pattern(loose, Match.PATH, true)
                        .matches(pattern(narrow.with(Match.PATH, bare), Match.PATH, true)
                                .text());
    }

    private static boolean coversAddresses(Settings wide, Settings narrow) {
        return !wide.has(Match.IP)
                || (narrow.has(Match.IP)
                        && narrow.get(Match.IP).stream()
                                .allMatch(
                                        inner -> wide.get(Match.IP).stream().anyMatch(outer -> outer.contains(inner))));
    }

    /**
     * Matches that together select the requests that fit both of two.
     *
     * @param exact false where one path ignores letter case and the other does not, which no match can say
     */
    public record Intersection(List<Settings> matches, boolean exact) {}

    /** Empty if there are too many to list. Where the result cannot be exact, it treats letter case as the second match does. */
    public static Optional<Intersection> intersect(Settings one, Settings other) {
        List<Settings> matches = disjoint(one, other) ? List.of() : List.of(withCommonAddresses(one, other));
        boolean exact = true;
        for (Param<Glob> field : PATTERNS) {
            if (matches.isEmpty() || covers(other, one, field)) {
                continue;
            }
            Optional<Intersection> values = covers(one, other, field)
                    ? Optional.of(new Intersection(List.of(other), true))
                    : crossing(one, other, field);
            if (values.isEmpty()) {
                return values;
            }
            exact &= values.get().exact();
            matches = matches.stream()
                    .flatMap(match -> values.get().matches().stream().map(value -> copy(field, value, match)))
                    .toList();
        }
        return Optional.of(new Intersection(matches, exact));
    }

    private static Settings copy(Param<Glob> field, Settings from, Settings into) {
        Settings next = into.with(field, from.get(field));
        if (!field.equals(Match.PATH)) {
            return next;
        }
        return from.get(Match.LOOSE_PATH) ? next.with(Match.LOOSE_PATH, true) : next.without(Match.LOOSE_PATH);
    }

    /** The intersection for one field, where neither pattern covers the other. */
    private static Optional<Intersection> crossing(Settings one, Settings other, Param<Glob> field) {
        boolean loose = field.equals(Match.PATH) && one.get(Match.LOOSE_PATH);
        if (!field.equals(Match.PATH) || loose == other.get(Match.LOOSE_PATH)) {
            return GlobIntersection.of(pattern(one, field, loose), pattern(other, field, loose), false)
                    .map(globs -> new Intersection(
                            globs.stream().map(glob -> other.with(field, glob)).toList(), true));
        }
        Settings strict = loose ? other : one;
        Glob lenient = pattern(loose ? one : other, field, true);
        // Where the strict path spells out every letter, it settles their case.
        Predicate<Glob> settled = glob ->
                letters(glob) == letters(strict.get(field)) && lenient.text().endsWith("*");
        return GlobIntersection.of(strict.get(field), lenient, true)
                .map(globs -> new Intersection(
                        globs.stream()
                                .flatMap(glob -> settled.test(glob)
                                                || loose
                                                || glob.text().endsWith("/")
                                        ? Stream.of(strict.with(field, glob))
                                        : RegexToGlobs.inAnyCase(strict.with(field, glob), false))
                                .toList(),
                        globs.stream().allMatch(settled)));
    }

    private static long letters(Glob glob) {
        return glob.text().chars().filter(Character::isLetter).count();
    }

    private static Settings withCommonAddresses(Settings one, Settings other) {
        if (!other.has(Match.IP)) {
            return one;
        }
        List<AddressRange> ranges = !one.has(Match.IP)
                ? other.get(Match.IP)
                : one.get(Match.IP).stream()
                        .flatMap(a -> other.get(Match.IP).stream()
                                .flatMap(b ->
                                        a.contains(b) ? Stream.of(b) : b.contains(a) ? Stream.of(a) : Stream.empty()))
                        .toList();
        return one.with(Match.IP, ranges);
    }
}
