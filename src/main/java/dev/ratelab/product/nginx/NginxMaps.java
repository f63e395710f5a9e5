package dev.ratelab.product.nginx;

import dev.ratelab.export.Departure;
import dev.ratelab.export.Draft;
import dev.ratelab.export.Language;
import dev.ratelab.export.Literals;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code map} and {@code geo} blocks that give each rule its key, or an empty one where it does not apply. */
final class NginxMaps {
    private static final String EMPTY = "\"\"";
    private static final String SENT_PATH = "$request_uri";

    /** nginx gives up on a variable that depends on 100 others in a row. */
    private static final int DEEPEST = 90;

    /** One line of a block, with a comment if its pattern is hard to read. */
    private record Line(String pattern, String value, String comment) {
        Line(String pattern, String value) {
            this(pattern, value, "");
        }
    }

    private final String prefix;
    private final Draft draft;
    private final StringBuilder text = new StringBuilder();

    /** The variable of each block written so far, so that rules share what they have in common. */
    private final Map<String, String> variables = new HashMap<>();

    private final Map<String, Integer> depths = new HashMap<>();

    NginxMaps(String prefix, Draft draft) {
        this.prefix = "$rl_" + prefix + "_";
        this.draft = draft;
    }

    String text() {
        return text.toString();
    }

    String key(Rule rule) {
        if (rule.keyedBy(Rule.Key.PATH) && rule.match().get(Match.LOOSE_PATH)) {
            draft.departs("nginx counts /Login and /login apart", Departure.When.RARELY);
        }
        String matched = when(rule.match(), parts(rule), EMPTY);
        String key = matched;
        List<Settings> exceptions = rule.exceptions();
        for (int end = exceptions.size(), start; end > 0; end = start) {
            // Neighbours that look only at the path share one map.
            start = end;
            while (start > 0 && looksOnlyAtPath(exceptions.get(start - 1))) {
                start--;
            }
            if (start < end) {
                key = paths(exceptions.subList(start, end), entry -> entry.get(Match.KEEP) ? matched : EMPTY, key);
            } else {
                Settings entry = exceptions.get(--start);
                key = when(entry, entry.get(Match.KEEP) ? matched : EMPTY, key);
            }
        }
        if (!draft.allowedNames().isEmpty()) {
            key = map(
                    client(),
                    draft.allowedNames().stream()
                            .map(name -> new Line(whole(Literals.regex(name)), EMPTY))
                            .toList(),
                    key);
        }
        key = draft.allowedRanges().isEmpty() ? key : within(draft.allowedRanges(), EMPTY, key);
        if (depths.getOrDefault(key, 0) > DEEPEST) {
            throw draft.cannot(rule, "has more conditions than nginx can follow from one variable to the next");
        }
        return key;
    }

    private static boolean looksOnlyAtPath(Settings match) {
        return match.has(Match.PATH)
                && Stream.of(Match.METHOD, Match.TIER, Match.CLIENT, Match.IP).noneMatch(match::has);
    }

    private String parts(Rule rule) {
        List<String> parts = rule.settings().get(Rule.KEY).stream()
                .distinct()
                .flatMap(key -> switch (key) {
                    case CLIENT -> Stream.of(client());
                    case IP -> Stream.of("$binary_remote_addr");
                    case PATH -> Stream.of(path());
                    case METHOD -> Stream.of("$request_method");
                    case GLOBAL -> Stream.empty();
                })
                .toList();
        return parts.isEmpty() ? "everyone" : parts.size() == 1 ? parts.get(0) : '"' + String.join(" ", parts) + '"';
    }

    private String client() {
        String header = draft.clientHeader().nginxVariable();
        return map(
                header,
                List.of(
                        new Line(EMPTY, "$remote_addr"),
                        new Line(quoted("~", Language.LIKE_AN_ADDRESS), "key:" + header)),
                header);
    }

    /** The path as nginx has normalised it, or behind a rewrite as it was sent. */
    private String path() {
        draft.departs(
                "behind a rewrite, an oddly spelt path counts under the path that it is rewritten to",
                Departure.When.RARELY);
        return map(
                '"' + SENT_PATH + " $uri\"",
                List.of(new Line(
                        quoted("~*", RawPaths.REWRITTEN), "$2", "The path as it was sent, if it has been rewritten.")),
                "$uri");
    }

    private String when(Settings match, String then, String otherwise) {
        String value = then;
        if (match.has(Match.IP)) {
            value = within(match.get(Match.IP), value, otherwise);
        }
        if (match.has(Match.CLIENT)) {
            value = map(client(), List.of(glob(match.get(Match.CLIENT), value)), otherwise);
        }
        if (match.has(Match.TIER)) {
            Line tier = glob(match.get(Match.TIER), value);
            Line missing = new Line(EMPTY, draft.takesMissingTier(match.get(Match.TIER)) ? value : otherwise);
            value = map(draft.tierHeader().nginxVariable(), List.of(missing, tier), otherwise);
        }
        if (match.has(Match.METHOD)) {
            value = map("$request_method", List.of(glob(match.get(Match.METHOD), value)), otherwise);
        }
        String rest = value;
        return match.has(Match.PATH) ? paths(List.of(match), unused -> rest, otherwise) : value;
    }

    /** The first match whose path fits gives its value. */
    private String paths(List<Settings> matches, Function<Settings, String> value, String otherwise) {
        draft.departs(
                "nginx reads %2F as a slash, and holds a path with dot segments to every rule that it could lead to",
                Departure.When.RARELY);
        String strictest = matches.stream()
                .map(value)
                .filter(each -> !each.equals(EMPTY))
                .findFirst()
                .orElse(otherwise);
        List<Line> lines = new ArrayList<>(List.of(
                new Line(quoted("~", RawPaths.HAS_DOTS), strictest, "A path with . or .. could lead anywhere.")));
        for (Settings match : matches) {
            boolean loose = match.get(Match.LOOSE_PATH);
            Glob pattern = Match.pathPattern(match).orElseThrow();
            lines.add(new Line(
                    quoted(loose ? "~*" : "~", RawPaths.regex(pattern, loose)),
                    value.apply(match),
                    pattern + " in any spelling"));
        }
        return map(SENT_PATH, lines, otherwise);
    }

    private static Line glob(Glob glob, String value) {
        return new Line(whole(Literals.regex(glob, ".*")), value);
    }

    /** Always a regular expression, because a map compares plain strings without regard to case. */
    private static String whole(String regex) {
        return quoted("~", "^" + regex + "$");
    }

    private static String quoted(String operator, String regex) {
        return '"'
                + operator
                + regex.replace("\\\\", "\\\\\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + '"';
    }

    private String within(List<AddressRange> ranges, String then, String otherwise) {
        String inside = block(
                "geo",
                ranges.stream().map(range -> new Line(range.toString(), "1")).toList(),
                "0");
        return map(inside, List.of(new Line("1", then)), otherwise);
    }

    private String map(String source, List<Line> lines, String otherwise) {
        return block("map " + source, lines, otherwise);
    }

    private String block(String head, List<Line> lines, String otherwise) {
        String body = lines.stream()
                .distinct()
                .map(line -> (line.comment.isEmpty() ? "" : "    # " + Literals.comment(line.comment) + "\n") + "    "
                        + line.pattern + " " + line.value + ";\n")
                .collect(Collectors.joining("", " {\n    default " + otherwise + ";\n", "}\n\n"));
        String variable = variables.get(head + body);
        if (variable == null) {
            variable = prefix + (variables.size() + 1);
            variables.put(head + body, variable);
            text.append(head + " " + variable + body);
            depths.put(
                    variable,
                    1
                            + Stream.concat(Stream.of(otherwise), lines.stream().map(Line::value))
                                    .mapToInt(value -> depths.getOrDefault(value, 0))
                                    .max()
                                    .orElseThrow());
        }
        return variable;
    }
}
