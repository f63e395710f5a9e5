package dev.ratelab.format.config;

import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A server's locations in the order that nginx prefers them, each with the blocks that it inherits from. */
final class NginxLocations {
    private enum Rank {
        EXACT,
        BEFORE_EXPRESSIONS,
        EXPRESSION,
        PREFIX
    }

    /** A location, with its own block first and the http block last. */
    record Location(Settings match, List<List<Directive>> blocks, ConfigLine line) {}

    private record Ranked(Rank rank, int order, Location location) {}

    private final List<Ranked> all = new ArrayList<>();
    private final List<Settings> guards = new ArrayList<>();
    private final Findings findings;

    private NginxLocations(Findings findings) {
        this.findings = findings;
    }

    /** The last stands for requests that no location takes. */
    static List<Location> of(Location server, Findings findings) {
        NginxLocations locations = new NginxLocations(findings);
        locations.collect(server, false);
        return Stream.concat(
                        locations.all.stream()
                                .sorted(Comparator.comparing(locations::rank).thenComparingInt(Ranked::order))
                                .map(Ranked::location),
                        Stream.of(server))
                .toList();
    }

    /** A longer prefix still beats a shorter one that has ^~. */
    private Rank rank(Ranked own) {
        boolean inside =
                own.rank == Rank.PREFIX && guards.stream().anyMatch(guard -> Overlap.covers(guard, own.location.match));
        return inside ? Rank.BEFORE_EXPRESSIONS : own.rank;
    }

    private void collect(Location outer, boolean guarded) {
        for (Directive directive : Directive.named(outer.blocks.get(0), "location")) {
            String written = String.join("", directive.arguments());
            String modifier = Stream.of("=", "^~", "~*", "~", "@")
                    .filter(written::startsWith)
                    .findFirst()
                    .orElse("");
            String path = written.substring(modifier.length());
            Rank rank = switch (modifier) {
                case "=" -> Rank.EXACT;
                case "^~" -> Rank.BEFORE_EXPRESSIONS;
                case "~", "~*" -> guarded ? Rank.EXACT : Rank.EXPRESSION;
                default -> Rank.PREFIX;
            };
            List<List<Directive>> blocks = Stream.concat(Stream.of(directive.block()), outer.blocks.stream())
                    .toList();
            for (Settings own : matches(directive, modifier, path)) {
                Optional<Settings> match =
                        Overlap.disjoint(outer.match, own) ? Optional.empty() : Overlap.both(outer.match, own);
                if (match.isEmpty()) {
                    findings.remark(
                            directive.line(),
                            "how this location fits the one around it was not understood, and it is left out");
                    continue;
                }
                Location location = new Location(match.get(), blocks, directive.line());
                if (rank == Rank.BEFORE_EXPRESSIONS) {
                    guards.add(location.match);
                }
                collect(location, guarded || rank == Rank.BEFORE_EXPRESSIONS);
                // Expressions go by their order, nested ones first; the rest by length.
                int order = modifier.startsWith("~")
                        ? all.size() - (blocks.size() << 20)
                        : -path.length() - (rank == Rank.EXACT ? 1 << 30 : 0);
                all.add(new Ranked(rank, order, location));
            }
        }
    }

    private List<Settings> matches(Directive directive, String modifier, String path) {
        if (modifier.startsWith("~")) {
            return Globs.matches(Match.PATH, path, modifier.equals("~*"), directive.line(), findings);
        }
        if (modifier.equals("@") || !path.startsWith("/") || path.contains("?") || path.contains("*")) {
            if (directive.flattened().anyMatch(each -> each.name().matches("limit_(req|conn)"))) {
                findings.remark(
                        directive.line(), "no request's own path leads to this location, so its limits are left out");
            }
            return List.of();
        }
        return List.of(
                path.equals("/") && !modifier.equals("=")
                        ? Settings.NONE
                        : Settings.NONE.with(Match.PATH, new Glob(path + (modifier.equals("=") ? "" : "*"))));
    }
}
