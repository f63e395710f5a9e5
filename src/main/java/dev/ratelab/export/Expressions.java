package dev.ratelab.export;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a rule's match, key and headers as expressions, for a target whose config is a program. The operators are
 * those that Java, JavaScript and C# share. Everything else comes from a template with one section for each kind of
 * expression, such as java-expressions.mustache.
 */
public final class Expressions {
    /** Stands on both sides of a variable's name in the value of a header. */
    private static final String VARIABLE_MARK = "\0";

    private final ExportContext context;
    private final CodeTemplate syntax;

    public Expressions(ExportContext context, String template) {
        this.context = context;
        syntax = context.template(template);
    }

    /** The test of whether a request is on the allowlist. It is empty if there is no allowlist. */
    public Optional<String> allowed() {
        Stream<String> names = context.allowedNames().stream().map(name -> compare("equals", write("client"), name));
        Stream<String> ranges =
                Stream.of(context.allowedRanges()).filter(all -> !all.isEmpty()).map(this::within);
        return Stream.concat(names, ranges).reduce((first, second) -> first + " || " + second);
    }

    /**
     * What a template needs of every rule. {@code applies} tests whether the rule meets a request, and {@code counts}
     * also tests that the request is not on the allowlist. Each is absent if it is always true.
     */
    public TemplateValues of(Rule rule) {
        Optional<String> applies = applies(rule);
        Optional<String> notAllowed =
                ExportIdentity.allowlist(context.policy()).findAny().map(any -> "!" + write("isAllowed"));
        return new TemplateValues()
                .put("label", ExportContext.label(rule))
                .put("name", ExportContext.name(rule))
                .put("quotedName", Headers.quoted(ExportContext.nameInHeaders(rule)))
                .put("key", key(rule))
                .put("applies", applies)
                .put("counts", allOf(Stream.of(notAllowed, applies)))
                .put("countsCost", rule.countsCost());
    }

    private Optional<String> applies(Rule rule) {
        // The first exception that fits decides, so the test is built from the last one to the first.
        Optional<String> exempt = Optional.empty();
        boolean readsPath = rule.match().has(Match.PATH);
        for (int i = rule.exceptions().size() - 1; i >= 0; i--) {
            Settings exception = rule.exceptions().get(i);
            String fits = fits(exception).orElse("true");
            exempt = exception.get(Match.KEEP)
                    ? exempt.map(later -> "!(" + fits + ") && (" + later + ")")
                    : Optional.of(exempt.map(later -> fits + " || " + later).orElse(fits));
            readsPath |= exception.has(Match.PATH);
        }
        Optional<String> applies = allOf(Stream.of(fits(rule.match()), exempt.map(test -> "!(" + test + ")")));
        return readsPath ? applies.map(test -> write("testOfPath", new TemplateValues().put("test", test))) : applies;
    }

    private Optional<String> fits(Settings match) {
        return allOf(Stream.of(
                match.find(Match.METHOD).map(pattern -> test(write("method"), pattern)),
                Match.pathPattern(match).map(pattern -> test(path("path", match), pattern)),
                match.find(Match.TIER).map(pattern -> test(write("tier"), pattern)),
                match.find(Match.CLIENT).map(pattern -> test(write("client"), pattern)),
                match.find(Match.IP).map(this::within)));
    }

    private static Optional<String> allOf(Stream<Optional<String>> tests) {
        return tests.flatMap(Optional::stream).reduce((first, second) -> first + " && " + second);
    }

    private String test(String value, Glob pattern) {
        int star = pattern.text().indexOf('*');
        if (star < 0) {
            return compare("equals", value, pattern.text());
        }
        return star == pattern.text().length() - 1
                ? compare("startsWith", value, pattern.text().substring(0, star))
                : compare("matches", value, Escape.regex(pattern));
    }

    /** The rule's key as a string. Its parts are joined by a line break, which no header, method or path can hold. */
    public String key(Rule rule) {
        if (rule.global()) {
            return Escape.string("everyone");
        }
        long ipv6Bits = rule.settings().get(Rule.IPV6_PREFIX);
        return rule.settings().get(Rule.KEY).stream()
                .distinct()
                .flatMap(key -> switch (key) {
                    case CLIENT -> Stream.of(write("client"));
                    case IP -> Stream.of(write("network", new TemplateValues().put("bits", ipv6Bits)));
                    case PATH -> Stream.of(path("pathKey", rule.match()));
                    case METHOD -> Stream.of(write("method"));
                    case GLOBAL -> Stream.empty();
                })
                .collect(Collectors.joining(" + " + Escape.string("\n") + " + "));
    }

    /**
     * The policy's {@code headers}, each with a name and a value. The values read the variables {@code tightest} (the
     * rule with the least room), {@code remaining}, and either {@code reset} or {@code resetAt}.
     */
    public TemplateValues headers() {
        Headers.Quota quota = new Headers.Quota(
                context.headers(), variable("tightest.name"), variable("tightest.limit"), variable("tightest.window"));
        String reset = variable(quota.resetsAtUnixTime() ? "resetAt" : "reset");
        List<TemplateValues> headers = quota.headers(variable("remaining"), reset).stream()
                .map(header ->
                        new TemplateValues().put("name", header.name()).put("value", concatenation(header.value())))
                .toList();
        return new TemplateValues().put("headers", headers).put("resetsAtUnixTime", quota.resetsAtUnixTime());
    }

    private static String variable(String name) {
        return VARIABLE_MARK + name + VARIABLE_MARK;
    }

    /** The first piece is always a string, even an empty one, so that the result is a string and not a number. */
    private static String concatenation(String textWithVariables) {
        String[] pieces = textWithVariables.split(VARIABLE_MARK, -1);
        return IntStream.range(0, pieces.length)
                .filter(i -> i == 0 || !pieces[i].isEmpty())
                .mapToObj(i -> i % 2 == 0 ? Escape.string(pieces[i]) : pieces[i])
                .collect(Collectors.joining(" + "));
    }

    private String path(String section, Settings match) {
        return write(section, new TemplateValues().put("loose", match.get(Match.LOOSE_PATH)));
    }

    private String compare(String section, String value, String text) {
        return write(section, new TemplateValues().put("value", value).put("text", text));
    }

    private String within(List<AddressRange> ranges) {
        List<String> cidrs = ranges.stream().map(AddressRange::cidr).toList();
        return write("within", new TemplateValues().put("ranges", cidrs));
    }

    private String write(String section) {
        return write(section, new TemplateValues());
    }

    private String write(String section, TemplateValues values) {
        values.put(section, true)
                .put("clientHeader", context.identity().clientHeader().map(HeaderName::name));
        return syntax.render(values).strip();
    }
}
