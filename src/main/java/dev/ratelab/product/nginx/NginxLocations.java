package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.importing.RegexToGlobs;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.field.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A server's locations as a list in which the first that fits a request is the one that nginx chooses.
 *
 * <p>At each level nginx takes an exact location, or else goes into the longest prefix. Unless that ends in an exact
 * location or an expression, or the prefix has ^~, it then tries the level's expressions in their order.
 */
final class NginxLocations {
    private static final int MOST = 10_000;

    private enum Form {
        EXACT,
        PREFIX,
        PREFIX_ALONE,
        EXPRESSION
    }

    /** A location, with its own block first and the http block last. */
    record Location(Settings match, List<List<Directive>> blocks, ConfigLine line) {}

    /** A location as it is written, before the ones around it narrow its match. */
    private record Written(Form form, int length, Location location) {
        /** Whether it can take a request that an expression beside it also fits. */
        boolean outranksExpressions() {
            return form == Form.PREFIX_ALONE
                    || !Directive.named(location.blocks.get(0), "location").isEmpty();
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

    /** Adds the nested locations, and then the location itself. The expressions of the levels around it come before its prefixes. */
    private void add(Location outer, List<Written> around) {
        List<Written> inside = inside(outer);
        List<Written> expressions =
                Stream.concat(only(inside, Form.EXPRESSION), around.stream()).toList();
        List<Written> prefixes = only(inside, Form.PREFIX, Form.PREFIX_ALONE)
                .sorted(Comparator.comparingInt(Written::length).reversed())
                .toList();
        List<Written> outranking =
                prefixes.stream().filter(Written::outranksExpressions).toList();
        Map<Boolean, List<Written>> early = prefixes.stream()
                .collect(Collectors.partitioningBy(prefix -> outranking.stream()
                        .anyMatch(each -> MatchOverlap.covers(each.location.match, prefix.location.match))));

        only(inside, Form.EXACT).forEach(exact -> add(exact, outer, List.of()));
        early.getOrDefault(true, List.of())
                .forEach(prefix -> add(prefix, outer, prefix.form == Form.PREFIX_ALONE ? around : expressions));
        expressions.forEach(expression -> add(expression, outer, List.of()));
        early.getOrDefault(false, List.of()).forEach(prefix -> add(prefix, outer, List.of()));
        ordered.add(outer);
        if (ordered.size() > MOST) {
            throw outer.line.problem("product.nginx.import.tooManyLocations", Numbers.grouped(MOST));
        }
    }

    private void add(Written written, Location outer, List<Written> around) {
        Location own = written.location;
        MatchCase.narrowed(outer.match, own.match, own.line)
                .forEach(match -> add(new Location(match, own.blocks, own.line), around));
    }

    private static Stream<Written> only(List<Written> all, Form... forms) {
        return all.stream().filter(written -> List.of(forms).contains(written.form));
    }

    private List<Written> inside(Location outer) {
        List<Written> inside = new ArrayList<>();
        for (Directive directive : Directive.named(outer.blocks.get(0), "location")) {
            String text = String.join("", directive.arguments());
            String modifier = Stream.of("=", "^~", "~*", "~", "@")
                    .filter(text::startsWith)
                    .findFirst()
                    .orElse("");
            String path = text.substring(modifier.length());
            Form form = switch (modifier) {
                case "=" -> Form.EXACT;
                case "^~" -> Form.PREFIX_ALONE;
                case "~", "~*" -> Form.EXPRESSION;
                default -> Form.PREFIX;
            };
            List<List<Directive>> blocks = Stream.concat(Stream.of(directive.block()), outer.blocks.stream())
                    .toList();
            matches(directive, modifier, path)
                    .forEach(match -> inside.add(
                            new Written(form, path.length(), new Location(match, blocks, directive.line()))));
        }
        return inside;
    }

    private List<Settings> matches(Directive directive, String modifier, String path) {
        if (modifier.startsWith("~")) {
            return RegexToGlobs.matches(Match.PATH, path, modifier.equals("~*"), directive.line());
        }
        if (modifier.equals("@") || !path.startsWith("/") || path.contains("?") || path.contains("*")) {
            if (directive.flattened().anyMatch(each -> each.name().matches("limit_(req|conn)"))) {
                directive.line().note("product.nginx.import.unreachableLocation");
            }
            return List.of();
        }
        return List.of(
                path.equals("/") && !modifier.equals("=")
                        ? Settings.NONE
                        : Settings.NONE.with(Match.PATH, new Glob(path + (modifier.equals("=") ? "" : "*"))));
    }
}
