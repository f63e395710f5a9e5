package dev.ratelab.export;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a rule's match and key as expressions of one programming language. */
public abstract class Language {
    /** The expressions that give a request's parts, each a string. */
    public record Parts(String client, String tier, String method, String path, String loosePath) {}

    /** A header's value of this shape gets a prefix, so that it cannot take the count of the address that it spells. */
    public static final String LIKE_AN_ADDRESS = "^[0-9a-fA-F]*[.:][0-9a-fA-F.:]*$";

    private static final String MARK = "\0";

    private final Parts parts;

    public Language(Parts parts) {
        this.parts = parts;
    }

    public abstract String equal(String value, String literal);

    public abstract String startsWith(String value, String literal);

    /** Whether the whole value matches; the expression has no anchors, and is not yet a string literal. */
    public abstract String matches(String value, String regex);

    public abstract String within(List<AddressRange> ranges);

    /** The address as a string, with IPv6 cut to this many bits. */
    public abstract String network(long ipv6Prefix);

    /** Whether the request is on the allowlist, if there is one. */
    public final Optional<String> allowed(Draft draft) {
        List<String> tests = new ArrayList<>();
        draft.allowedNames().forEach(name -> tests.add(equal(parts.client, Literals.string(name))));
        if (!draft.allowedRanges().isEmpty()) {
            tests.add(within(draft.allowedRanges()));
        }
        return tests.isEmpty() ? Optional.empty() : Optional.of(String.join(" || ", tests));
    }

    /** Whether the rule meets the request; empty if it meets all. */
    Optional<String> applies(Rule rule) {
        String exempt = "";
        for (int i = rule.exceptions().size() - 1; i >= 0; i--) {
            Settings entry = rule.exceptions().get(i);
            String fits = fits(entry).orElse("true");
            if (!entry.get(Match.KEEP)) {
                exempt = exempt.isEmpty() ? fits : fits + " || " + exempt;
            } else if (!exempt.isEmpty()) {
                exempt = "!(" + fits + ") && (" + exempt + ")";
            }
        }
        return join(Stream.concat(
                fits(rule.match()).stream(), exempt.isEmpty() ? Stream.of() : Stream.of("!(" + exempt + ")")));
    }

    /** Whether the rule meets the request and the allowlist does not excuse it, given a call that checks the list. */
    public final Optional<String> counts(Rule rule, Draft draft, String allowedCall) {
        return join(Stream.concat(allowed(draft).map(test -> "!" + allowedCall).stream(), applies(rule).stream()));
    }

    private Optional<String> fits(Settings match) {
        return join(Stream.of(
                        match.find(Match.METHOD).map(glob -> test(parts.method, glob)),
                        Match.pathPattern(match).map(glob -> test(path(match), glob)),
                        match.find(Match.TIER).map(glob -> test(parts.tier, glob)),
                        match.find(Match.CLIENT).map(glob -> test(parts.client, glob)),
                        match.find(Match.IP).map(this::within))
                .flatMap(Optional::stream));
    }

    private static Optional<String> join(Stream<String> tests) {
        return tests.reduce((first, second) -> first + " && " + second);
    }

    private String path(Settings match) {
        return match.get(Match.LOOSE_PATH) ? parts.loosePath : parts.path;
    }

    String keyPath(Settings match) {
        return path(match);
    }

    private String test(String value, Glob glob) {
        int star = glob.text().indexOf('*');
        if (star < 0) {
            return equal(value, Literals.string(glob.text()));
        }
        return star == glob.text().length() - 1
                ? startsWith(value, Literals.string(glob.text().substring(0, star)))
                : matches(value, Literals.regex(glob, ".*"));
    }

    /** The rule's key as a string. Parts are joined by a line break, which no header, method or path can hold. */
    public final String key(Rule rule) {
        return rule.global()
                ? "\"everyone\""
                : rule.settings().get(Rule.KEY).stream()
                        .distinct()
                        .flatMap(key -> switch (key) {
                            case CLIENT -> Stream.of(parts.client);
                            case IP -> Stream.of(network(rule.settings().get(Rule.IPV6_PREFIX)));
                            case PATH -> Stream.of(keyPath(rule.match()));
                            case METHOD -> Stream.of(parts.method);
                            case GLOBAL -> Stream.empty();
                        })
                        .collect(Collectors.joining(" + \"\\n\" + "));
    }

    public static String strings(List<AddressRange> ranges) {
        return ranges.stream().map(range -> Literals.string(range.cidr())).collect(Collectors.joining(", "));
    }

    /** The helpers that the code calls, each given under the text that shows a call of it. */
    public static String helpers(String code, List<Map.Entry<String, String>> helpers) {
        StringBuilder used = new StringBuilder();
        for (Map.Entry<String, String> helper : helpers) {
            if (code.contains(helper.getKey()) || used.indexOf(helper.getKey()) >= 0) {
                used.append('\n').append(helper.getValue());
            }
        }
        return used.toString();
    }

    /** A statement per header, from a format that takes its name and value. They read the variables named here. */
    public static String setHeaders(Headers.Style style, String statement) {
        UnaryOperator<String> variable = name -> MARK + name + MARK;
        Headers.Quota quota = new Headers.Quota(
                style,
                variable.apply("tightest.name"),
                variable.apply("tightest.limit"),
                variable.apply("tightest.window"));
        return quota
                .headers(variable.apply("remaining"), variable.apply(quota.resetsAtUnixTime() ? "resetAt" : "reset"))
                .stream()
                .map(header -> {
                    List<String> pieces = List.of(header.value().split(MARK, -1));
                    String value = IntStream.range(0, pieces.size())
                            .filter(i -> i == 0 || !pieces.get(i).isEmpty())
                            .mapToObj(i -> i % 2 == 0 ? Literals.string(pieces.get(i)) : pieces.get(i))
                            .collect(Collectors.joining(" + "));
                    return statement.formatted(Literals.string(header.name()), value) + "\n";
                })
                .collect(Collectors.joining());
    }

    /** The name that draft 8 headers give a rule, as a string literal. */
    public static String headerName(Rule rule) {
        return Literals.string(Headers.quoted(plainName(rule)));
    }

    public static String plainName(Rule rule) {
        return Draft.title(rule).replaceFirst("^rule 1$", "default");
    }
}
