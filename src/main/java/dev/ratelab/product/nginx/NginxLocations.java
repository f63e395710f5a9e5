package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.importing.RegexToGlobs;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A server's locations as a list in which the first that fits a request is the one that nginx chooses.
 *
 * <p>At each level nginx takes an exact location, or else goes into the longest prefix. Unless that ends in an exact
 * location or an expression, or the prefix has ^~, it then tries the level's expressions in their order.
 */
final class NginxLocations {
    private static final int MOST = 10_000;

    /** A location, with its own block first and the http block last. */
    record Location(Settings match, List<List<Directive>> blocks, ConfigLine line) {}

    /** A location as it is written, before the ones around it narrow its match. A plain prefix has no modifier. */
    private record Written(String modifier, int length, Location location) {
        /** Whether it can take a request that an expression beside it also fits. */
        boolean outranksExpressions() {
            return modifier.equals("^~")
                    || !Directive.named(location.blocks.get(0), "location").isEmpty();
        }

        boolean covers(Written other) {
            return MatchOverlap.covers(location.match, other.location.match);
        }
    }

    private final List<Location> ordered = new ArrayList<>();

    private NginxLocations() {}

    /** The last in the list is the server itself, for requests that fit no location. */
    static List<Location> of(Location server) {
        NginxLocations locations = new NginxLocations();
        locations.add(server, List.of());
        return locations.ordered;
    }

    /** Adds the nested locations, and then this one. The expressions of outer levels come before its prefixes. */
    private void add(Location outer, List<Written> around) {
        List<Written> inside = inside(outer);
        List<Written> expressions =
                Stream.concat(only(inside, "~", "~*"), around.stream()).toList();
        Comparator<Written> longestFirst =
                Comparator.comparingInt(Written::length).reversed();
        List<Written> prefixes = only(inside, "", "^~").sorted(longestFirst).toList();
        List<Written> outranking =
                prefixes.stream().filter(Written::outranksExpressions).toList();
        Predicate<Written> early = prefix -> outranking.stream().anyMatch(each -> each.covers(prefix));
        only(inside, "=").forEach(exact -> add(exact, outer, List.of()));
        prefixes.stream()
                .filter(early)
                .forEach(each -> add(each, outer, each.modifier.equals("^~") ? around : expressions));
        expressions.forEach(expression -> add(expression, outer, List.of()));
        prefixes.stream().filter(early.negate()).forEach(prefix -> add(prefix, outer, List.of()));
        ordered.add(outer);
        outer.line.check(ordered.size() <= MOST, "product.nginx.import.tooManyLocations", MOST);
    }

    private void add(Written written, Location outer, List<Written> around) {
        Location own = written.location;
        MatchCase.narrowed(outer.match, own.match, own.line)
                .forEach(match -> add(new Location(match, own.blocks, own.line), around));
    }

    private static Stream<Written> only(List<Written> all, String... modifiers) {
        return all.stream().filter(written -> List.of(modifiers).contains(written.modifier));
    }

    private List<Written> inside(Location outer) {
        List<Written> inside = new ArrayList<>();
        for (Directive directive : Directive.named(outer.blocks.get(0), "location")) {
            String text = String.join("", directive.arguments());
            String path = text.replaceFirst("^(=|\\^~|~\\*?|@)", "");
            String modifier = text.substring(0, text.length() - path.length());
            List<List<Directive>> blocks = new ArrayList<>(outer.blocks);
            blocks.add(0, directive.block());
            for (Settings match : matches(directive, modifier, path)) {
                inside.add(new Written(modifier, path.length(), new Location(match, blocks, directive.line())));
            }
        }
        return inside;
    }

    private List<Settings> matches(Directive directive, String modifier, String path) {
        if (modifier.startsWith("~")) {
            return RegexToGlobs.matches(Match.PATH, path, modifier.equals("~*"), directive.line());
        }
        if (modifier.equals("@") || !path.startsWith("/") || path.contains("?") || path.contains("*")) {
            if (directive.flattened().anyMatch(each -> each.name().matches("limit_(req|conn)"))) {
                directive.note("product.nginx.import.unreachableLocation");
            }
            return List.of();
        }
        Glob pattern = new Glob(modifier.equals("=") ? path : path + "*");
        return List.of(pattern.text().equals("/*") ? Settings.NONE : Settings.NONE.with(Match.PATH, pattern));
    }
}
