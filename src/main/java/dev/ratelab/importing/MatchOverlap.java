package dev.ratelab.importing;

import static dev.ratelab.policy.Match.IP;
import static dev.ratelab.policy.Match.LOOSE_PATH;
import static dev.ratelab.policy.Match.PATH;

import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Compares the requests that two matches select. When in doubt, they overlap and neither covers the other. */
public final class MatchOverlap {
    private static final List<Param<Glob>> PATTERNS = List.of(PATH, Match.METHOD, Match.TIER, Match.CLIENT);

    /**
     * Matches that together select the requests that fit both of two.
     *
     * @param exact false where one path ignores letter case and the other does not, which no match can say
     */
    public record Intersection(List<Settings> matches, boolean exact) {}

    private MatchOverlap() {}

    /** Whether the match accepts exactly one value of the field. */
    public static boolean acceptsOneValue(Settings match, Param<Glob> field) {
        return match.find(field).filter(Glob::exact).isPresent();
    }

    /** Whether no request fits both. */
    public static boolean disjoint(Settings one, Settings other) {
        boolean loose = one.get(LOOSE_PATH) || other.get(LOOSE_PATH);
        Predicate<Param<Glob>> differs = field -> disjoint(pattern(one, field, loose), pattern(other, field, loose));
        return PATTERNS.stream().filter(one::has).filter(other::has).anyMatch(differs)
                || (one.has(IP)
                        && other.has(IP)
                        && commonRanges(one, other).findAny().isEmpty());
    }

    private static Glob pattern(Settings match, Param<Glob> field, boolean loose) {
        return loose && field.equals(PATH) ? loosePath(match) : match.get(field);
    }

    private static Glob loosePath(Settings match) {
        return Match.pathPattern(match.with(LOOSE_PATH, true)).orElseThrow();
    }

    private static boolean disjoint(Glob one, Glob other) {
        if (one.exact() || other.exact()) {
            return !one.matches(other.text()) && !other.matches(one.text());
        }
        return !(head(one).startsWith(head(other)) || head(other).startsWith(head(one)))
                || !(tail(one).endsWith(tail(other)) || tail(other).endsWith(tail(one)));
    }

    private static String head(Glob glob) {
        return glob.text().substring(0, glob.text().indexOf('*'));
    }

    private static String tail(Glob glob) {
        return glob.text().substring(glob.text().lastIndexOf('*') + 1);
    }

    private static Stream<AddressRange> commonRanges(Settings one, Settings other) {
        return one.get(IP).stream()
                .flatMap(a -> other.get(IP).stream()
                        .filter(b -> a.contains(b) || b.contains(a))
                        .map(b -> a.contains(b) ? b : a));
    }

    /** Whether every request that fits the narrow one fits the wide one. */
    public static boolean covers(Settings wide, Settings narrow) {
        Predicate<AddressRange> inWide = range -> wide.get(IP).stream().anyMatch(outer -> outer.contains(range));
        return PATTERNS.stream().allMatch(field -> covers(wide, narrow, field))
                && (!wide.has(IP) || (narrow.has(IP) && narrow.get(IP).stream().allMatch(inWide)));
    }

    private static boolean covers(Settings wide, Settings narrow, Param<Glob> field) {
        if (!wide.has(field) || !narrow.has(field)) {
            return !wide.has(field);
        }
        boolean loose = wide.get(LOOSE_PATH);
        boolean fits = pattern(wide, field, loose)
                .matches(pattern(narrow, field, loose).text());
        if (!field.equals(PATH) || loose == narrow.get(LOOSE_PATH)) {
            return fits;
        }
        // The strict pattern /a/* matches /a/ itself. The loose one does not, because it reads that path as /a.
        Settings folder = narrow.with(PATH, new Glob(narrow.text(PATH).replaceFirst("\\*$", "")));
        return loose && fits && loosePath(wide).matches(loosePath(folder).text());
    }

    /** Empty if there are too many to list. A result that is not exact treats letter case as the second match does. */
    public static Optional<Intersection> intersect(Settings one, Settings other) {
        if (disjoint(one, other)) {
            return Optional.of(new Intersection(List.of(), true));
        }
        Settings first = one.has(IP) ? one : one.withValueFrom(other, IP);
        boolean twoLists = one.has(IP) && other.has(IP);
        List<Settings> matches =
                List.of(twoLists ? one.with(IP, commonRanges(one, other).toList()) : first);
        boolean exact = true;
        for (Param<Glob> field : PATTERNS) {
            if (matches.isEmpty() || covers(other, one, field)) {
                continue;
            }
            Optional<Intersection> values = intersect(one, other, field);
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
        Settings withCase = from.get(LOOSE_PATH) ? next.with(LOOSE_PATH, true) : next.without(LOOSE_PATH);
        return field.equals(PATH) ? withCase : next;
    }

    /** The intersection for one field, where the second pattern does not cover the first. */
    private static Optional<Intersection> intersect(Settings one, Settings other, Param<Glob> field) {
        if (covers(one, other, field)) {
            return Optional.of(new Intersection(List.of(other), true));
        }
        boolean loose = field.equals(PATH) && one.get(LOOSE_PATH);
        if (!field.equals(PATH) || loose == other.get(LOOSE_PATH)) {
            return GlobIntersection.of(pattern(one, field, loose), pattern(other, field, loose), false)
                    .map(globs -> globs.stream().map(glob -> other.with(field, glob)))
                    .map(matches -> new Intersection(matches.toList(), true));
        }
        Settings strict = loose ? other : one;
        Glob lenient = loosePath(loose ? one : other);
        // Where the strict path spells out every letter, it settles their case.
        Predicate<Glob> settled = glob ->
                letters(glob) == letters(strict.get(PATH)) && lenient.text().endsWith("*");
        Function<Glob, Stream<Settings>> matches =
                glob -> settled.test(glob) || loose || glob.text().endsWith("/")
                        ? Stream.of(strict.with(PATH, glob))
                        : RegexToGlobs.inAnyCase(strict.with(PATH, glob), false);
        return GlobIntersection.of(strict.get(PATH), lenient, true)
                .map(globs -> new Intersection(
                        globs.stream().flatMap(matches).toList(), globs.stream().allMatch(settled)));
    }

    private static long letters(Glob glob) {
        return glob.text().chars().filter(Character::isLetter).count();
    }
}
