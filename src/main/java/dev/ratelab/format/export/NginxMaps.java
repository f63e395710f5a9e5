package dev.ratelab.format.export;

import dev.ratelab.format.config.Identity;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code map} and {@code geo} blocks that give each rule its key, or an empty one where it does not apply. */
final class NginxMaps {
    private static final String EMPTY = "\"\"";

    private final String prefix;
    private final StringBuilder text = new StringBuilder();

    /** The variable of each block written so far, so that rules share what they have in common. */
    private final Map<String, String> variables = new HashMap<>();

    NginxMaps(String prefix) {
        this.prefix = "$rl_" + prefix + "_";
    }

    String text() {
        return text.toString();
    }

    String key(Rule rule, Draft draft) {
        if (rule.keyedBy(Rule.Key.PATH) && rule.match().get(Match.LOOSE_PATH)) {
            draft.note("nginx counts /Login and /login apart, which the model leaves out.");
        }
        String matched = when(rule.match(), parts(rule), EMPTY);
        String key = matched;
        for (int i = rule.exceptions().size() - 1; i >= 0; i--) {
            Settings entry = rule.exceptions().get(i);
            key = when(entry, entry.get(Match.KEEP) ? matched : EMPTY, key);
        }
        if (!draft.allowedNames().isEmpty()) {
            key = map(
                    client(),
                    draft.allowedNames().stream()
                            .map(name -> pattern("~", Literals.regex(name)))
                            .toList(),
                    EMPTY,
                    key);
        }
        return draft.allowedRanges().isEmpty() ? key : within(draft.allowedRanges(), EMPTY, key);
    }

    private String parts(Rule rule) {
        List<String> parts = rule.settings().get(Rule.KEY).stream()
                .distinct()
                .flatMap(key -> switch (key) {
                    case CLIENT -> Stream.of(client());
                    case IP -> Stream.of("$binary_remote_addr");
                    case PATH -> Stream.of("$uri");
                    case METHOD -> Stream.of("$request_method");
                    case GLOBAL -> Stream.empty();
                })
                .toList();
        return parts.isEmpty() ? "everyone" : parts.size() == 1 ? parts.get(0) : '"' + String.join(" ", parts) + '"';
    }

    private String client() {
        String header = Identity.nginx(Identity.CLIENT_HEADER);
        return map(header, List.of(EMPTY), "$remote_addr", header);
    }

    private String when(Settings match, String then, String otherwise) {
        String value = then;
        if (match.has(Match.IP)) {
            value = within(match.get(Match.IP), value, otherwise);
        }
        if (match.has(Match.CLIENT)) {
            value = glob(client(), match.get(Match.CLIENT), value, otherwise);
        }
        if (match.has(Match.TIER)) {
            value = glob(Identity.nginx(Identity.TIER_HEADER), match.get(Match.TIER), value, otherwise);
        }
        if (match.has(Match.METHOD)) {
            value = glob("$request_method", match.get(Match.METHOD), value, otherwise);
        }
        if (match.has(Match.PATH)) {
            String operator = match.get(Match.LOOSE_PATH) ? "~*" : "~";
            // The path is decoded, so it can hold a line break, which a plain dot would stop at.
            value = map("$uri", List.of(pattern(operator, Literals.pathRegex(match, "[\\s\\S]*"))), value, otherwise);
        }
        return value;
    }

    private String glob(String source, Glob glob, String then, String otherwise) {
        return map(source, List.of(pattern("~", Literals.regex(glob, ".*"))), then, otherwise);
    }

    /** Always a regular expression, because a map compares plain strings without regard to case. */
    private static String pattern(String operator, String regex) {
        return '"' + operator + "^"
                + regex.replace("\\\\", "\\\\\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                + "$\"";
    }

    private String within(List<AddressRange> ranges, String then, String otherwise) {
        String inside = block("geo", ranges.stream().map(AddressRange::toString).toList(), "1", "0");
        return map(inside, List.of("1"), then, otherwise);
    }

    private String map(String source, List<String> patterns, String then, String otherwise) {
        return block("map " + source, patterns, then, otherwise);
    }

    private String block(String head, List<String> patterns, String then, String otherwise) {
        String body = patterns.stream()
                .distinct()
                .map(pattern -> "    " + pattern + " " + then + ";\n")
                .collect(Collectors.joining("", " {\n    default " + otherwise + ";\n", "}\n\n"));
        String variable = variables.get(head + body);
        if (variable == null) {
            variable = prefix + (variables.size() + 1);
            variables.put(head + body, variable);
            text.append(head + " " + variable + body);
        }
        return variable;
    }
}
