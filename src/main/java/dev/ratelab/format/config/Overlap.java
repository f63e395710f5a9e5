package dev.ratelab.format.config;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How two matches relate. Where that cannot be told, they are taken to overlap without either covering the other. */
public final class Overlap {
    private static final List<Param<Glob>> PATTERNS = List.of(Match.PATH, Match.METHOD, Match.TIER, Match.CLIENT);

    private Overlap() {}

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

    /** Whether the match takes just one value of the field. */
    public static boolean isOne(Settings match, Param<Glob> field) {
        return match.find(field).filter(Glob::exact).isPresent();
    }

    private static String head(Glob glob) {
        return glob.text().substring(0, glob.text().indexOf('*'));
    }

    private static String tail(Glob glob) {
        return glob.text().substring(glob.text().lastIndexOf('*') + 1);
    }

    /** Whether every request that fits the narrow one fits the wide one. */
    static boolean covers(Settings wide, Settings narrow) {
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

    /** A strict pattern for all below /a/ takes /a/ itself. A loose one reads that as /a, and does not. */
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

    /** The match of requests that fit both, for two that are not disjoint; empty if one match cannot say it. */
    static Optional<Settings> both(Settings one, Settings other) {
        Settings both = one;
        for (Param<Glob> field : PATTERNS) {
            if (covers(other, one, field)) {
                continue;
            }
            Optional<Glob> glob = covers(one, other, field)
                    ? other.find(field)
                    : spliced(one.get(field), other.get(field)).findFirst();
            if (glob.isEmpty()) {
                return Optional.empty();
            }
            both = both.with(field, glob.get());
            if (field.equals(Match.PATH)) {
                both = other.get(Match.LOOSE_PATH) ? both.with(Match.LOOSE_PATH, true) : both.without(Match.LOOSE_PATH);
            }
        }
        if (!other.has(Match.IP)) {
            return Optional.of(both);
        }
        List<AddressRange> ranges = !one.has(Match.IP)
                ? other.get(Match.IP)
                : one.get(Match.IP).stream()
                        .flatMap(a -> other.get(Match.IP).stream()
                                .flatMap(b ->
                                        a.contains(b) ? Stream.of(b) : b.contains(a) ? Stream.of(a) : Stream.empty()))
                        .toList();
        return Optional.of(both.with(Match.IP, ranges));
    }

    /** {@link #both} for two paths, with further matches where a folder's last characters can also begin the rest. */
    static List<Settings> paths(Settings one, Settings other) {
        boolean nested = covers(one, other) || covers(other, one);
        return both(one, other).stream()
                .flatMap(both -> nested
                        ? Stream.of(both)
                        : spliced(one.get(Match.PATH), other.get(Match.PATH)).map(glob -> both.with(Match.PATH, glob)))
                .toList();
    }

    /** A folder and a pattern that begins in it make one pattern, and then those in which the two share characters. */
    private static Stream<Glob> spliced(Glob one, Glob other) {
        boolean oneIsFolder = beginsIn(one, other);
        if (!oneIsFolder && !beginsIn(other, one)) {
            return Stream.empty();
        }
        String folder = head(oneIsFolder ? one : other);
        String rest = (oneIsFolder ? other : one).text().replaceFirst("^[^*]*\\*", "");
        return Stream.concat(
                        Stream.of(folder + "*" + rest),
                        IntStream.rangeClosed(1, rest.length())
                                .filter(shared -> folder.endsWith(rest.substring(0, shared)))
                                .mapToObj(shared -> folder + rest.substring(shared)))
                .map(Glob::new);
    }

    private static boolean beginsIn(Glob folder, Glob pattern) {
        return folder.text().indexOf('*') == folder.text().length() - 1
                && !pattern.exact()
                && head(folder).startsWith(head(pattern));
    }
}
