package dev.ratelab.product.nginx;

import dev.ratelab.importing.ConfigLine;
import dev.ratelab.importing.RegexToGlobs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Param;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.Address;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.model.net.ForwardedFor;
import dev.ratelab.model.net.HeaderName;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Identify;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Works out a zone's key through the config's {@code map} and {@code geo} blocks. */
final class NginxVariables {
    private static final int DEEPEST = 400;
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{?(\\w+)}?");
    private static final String TIER = "\\$http_\\w*(tier|plan)\\w*";
    private static final String ADDRESS =
            "\\$((binary_|realip_)?remote_addr|proxy_protocol_addr|http_(x_forwarded_for|x_real_ip|cf_connecting_ip))";

    private static final String CLIENT =
            "\\$(remote_user|(http|arg|cookie|jwt)_\\w*(client|key|token|authorization|user_?id|session|sub)\\w*)";
    private static final Map<String, Rule.Key> KEY_PARTS = Map.ofEntries(
            Map.entry(ADDRESS, Rule.Key.IP),
            Map.entry("\\$(request_|document_)?uri", Rule.Key.PATH),
            Map.entry("\\$request_method", Rule.Key.METHOD),
            Map.entry("\\$(server_(name|addr|port)|(http_)?host(name)?)", Rule.Key.GLOBAL),
            Map.entry(CLIENT, Rule.Key.CLIENT));
    private static final Map<Rule.Key, Param<Glob>> MATCH_FIELDS =
            Map.of(Rule.Key.PATH, Match.PATH, Rule.Key.METHOD, Match.METHOD, Rule.Key.CLIENT, Match.CLIENT);

    private final Map<String, Directive> blocks = new HashMap<>();
    private final Map<String, List<MatchCase>> known = new HashMap<>();
    private int depth;

    /** The headers that keys and matches have read so far, as a policy's {@code identify}. */
    private Settings identify = Settings.NONE;

    /** Variables that a map replaces by the address where they are empty. */
    private final Set<String> withFallback = new HashSet<>();

    NginxVariables(List<Directive> http) {
        for (Directive directive : http) {
            if (directive.name().equals("map") || directive.name().equals("geo")) {
                blocks.put(directive.argument(Math.max(0, directive.arguments().size() - 1)), directive);
            }
        }
    }

    /** The variable that holds a request header. */
    static String of(HeaderName header) {
        return "$http_" + header.lowerCase().replace('-', '_');
    }

    private static Optional<HeaderName> header(String variable) {
        return HeaderName.ofColumn(variable.substring(1));
    }

    Settings identify() {
        return identify;
    }

    private void identifyClient(String variable, ConfigLine line) {
        Optional<HeaderName> header = variable.startsWith("$http_") ? header(variable) : Optional.empty();
        Optional<HeaderName> earlier = identify.find(Identify.CLIENT).flatMap(Identify.Client::header);
        if (header.isEmpty()) {
            line.note("product.nginx.import.clientNotHeader", variable);
            return;
        }
        // Of two headers, prefer one whose name suggests an API key to one such as User-Agent.
        if (earlier.isEmpty()
                || (part(variable).isPresent() && part(of(earlier.get())).isEmpty())) {
            identify = identify.with(Identify.CLIENT, new Identify.Client(header));
        }
        if (earlier.isPresent() && !earlier.equals(header)) {
            String chosen = identify.text(Identify.CLIENT);
            line.note("product.nginx.import.twoClientHeaders", variable, of(earlier.get()), chosen);
        }
    }

    /** The values that the text can have once the config's variables are replaced. Built-in variables stay. */
    List<MatchCase> evaluate(String text, ConfigLine line) {
        for (Matcher variable = VARIABLE.matcher(text); variable.find(); ) {
            Directive block = blocks.get("$" + variable.group(1));
            if (block != null) {
                String before = text.substring(0, variable.start());
                List<MatchCase> after = deeper(line, () -> evaluate(text.substring(variable.end()), line));
                Function<String, List<MatchCase>> joined =
                        value -> MatchCase.expand(after, rest -> MatchCase.always(before + value + rest), line);
                return MatchCase.expand(valueOf("$" + variable.group(1), block), joined, line);
            }
        }
        return MatchCase.always(text);
    }

    private List<MatchCase> deeper(ConfigLine line, Supplier<List<MatchCase>> step) {
        line.check(++depth <= DEEPEST, "product.nginx.import.circularVariable", DEEPEST);
        List<MatchCase> result = step.get();
        depth--;
        return result;
    }

    private List<MatchCase> valueOf(String name, Directive block) {
        List<MatchCase> value = known.get(name);
        if (value == null) {
            ConfigLine line = block.line();
            value = deeper(
                    line,
                    () -> block.name().equals("geo")
                            ? geo(block)
                            : MatchCase.expand(evaluate(block.argument(0), line), source -> map(source, block), line));
            known.put(name, value);
        }
        return value;
    }

    private static String byDefault(Directive block) {
        List<Directive> given = Directive.named(block.block(), "default");
        return given.isEmpty() ? "" : given.get(0).argument(0);
    }

    private static List<Directive> entries(Directive block) {
        List<Directive> entries = new ArrayList<>(block.block());
        entries.removeIf(
                entry -> entry.name().equals("default") || entry.arguments().isEmpty());
        return entries;
    }

    private List<MatchCase> geo(Directive block) {
        // The longest prefix wins. Neighbours in that order that have one value become one match.
        List<Map.Entry<AddressRange, String>> ranges = new ArrayList<>();
        for (Directive entry : entries(block)) {
            try {
                ranges.add(Map.entry(AddressRange.parse(entry.name()), entry.argument(0)));
            } catch (InputException e) {
                entry.note("product.nginx.import.unknownGeoEntry", Words.quote(entry.name()));
            }
        }
        ranges.sort(Comparator.comparingInt(range -> range.getKey().bits()));
        List<MatchCase> list = MatchCase.always(byDefault(block));
        for (int from = 0, to = 0; from < ranges.size(); from = to) {
            String value = ranges.get(from).getValue();
            List<AddressRange> run = new ArrayList<>();
            while (to < ranges.size() && ranges.get(to).getValue().equals(value)) {
                run.add(ranges.get(to++).getKey());
            }
            list = MatchCase.choose(Settings.NONE.with(Match.IP, run), MatchCase.always(value), list, block.line());
        }
        return list;
    }

    private List<MatchCase> map(String source, Directive block) {
        List<Directive> entries = entries(block);
        String byDefault = byDefault(block);
        if (!source.contains("$")) {
            entries.removeIf(entry -> !entry.name().equalsIgnoreCase(source));
            return evaluate(entries.isEmpty() ? byDefault : entries.get(0).argument(0), block.line());
        }
        if (byDefault.equals(source) && fallsBackToAddress(entries, source)) {
            withFallback.add(source);
            return MatchCase.always(source);
        }
        if (entries.size() == 1 && entries.get(0).name().equals("~*" + RawPaths.REWRITTEN)) {
            return MatchCase.always("$uri");
        }
        // nginx tries plain strings before expressions. The list is built from its end, so the order is reversed.
        entries.sort(Comparator.comparing(entry -> entry.name().startsWith("~")));
        Collections.reverse(entries);
        List<MatchCase> list = evaluate(byDefault, block.line());
        for (Directive entry : entries) {
            for (Settings match : matches(source, entry)) {
                list = MatchCase.choose(match, evaluate(entry.argument(0), entry.line()), list, entry.line());
            }
        }
        return list;
    }

    /** Whether the entries give the address for an empty source, and at most add a prefix to any other. */
    private static boolean fallsBackToAddress(List<Directive> entries, String source) {
        Predicate<Directive> fits = entry -> entry.name().isEmpty()
                ? entry.argument(0).matches(ADDRESS)
                : entry.argument(0).endsWith(source);
        return !Directive.named(entries, "").isEmpty() && entries.stream().allMatch(fits);
    }

    private List<Settings> matches(String source, Directive entry) {
        String pattern = entry.name();
        boolean hasFallback = withFallback.contains(source);
        Optional<Rule.Key> part = hasFallback && part(source).isEmpty() ? Optional.of(Rule.Key.CLIENT) : part(source);
        if (source.matches(TIER)) {
            header(source).ifPresent(header -> identify = identify.with(Identify.TIER, header));
        } else if (hasFallback || part.equals(Optional.of(Rule.Key.CLIENT))) {
            identifyClient(source, entry.line());
        }
        // Normalised paths have no dot segments, and a request without a tier is handled by the policy's identify.
        if (pattern.equals("~" + RawPaths.HAS_DOTS) || (source.matches(TIER) && pattern.isEmpty())) {
            return List.of();
        }
        Optional<Param<Glob>> field = source.matches(TIER) ? Optional.of(Match.TIER) : part.map(MATCH_FIELDS::get);
        if (source.matches(ADDRESS) && Address.parse(pattern).isPresent()) {
            return List.of(Settings.NONE.with(Match.IP, List.of(AddressRange.parse(pattern))));
        }
        if (field.isEmpty() || pattern.isEmpty()) {
            entry.note("product.nginx.import.unknownCondition", source, Words.quote(pattern));
            return List.of();
        }
        String regex = pattern.startsWith("~")
                ? RawPaths.forNormalPaths(pattern.replaceFirst("^~\\*?", ""))
                : "^" + pattern.replaceAll("\\p{Punct}", "\\\\$0") + "$";
        return RegexToGlobs.matches(field.get(), regex, pattern.startsWith("~*"), entry.line());
    }

    private static Optional<Rule.Key> part(String variable) {
        return KEY_PARTS.keySet().stream().filter(variable::matches).findAny().map(KEY_PARTS::get);
    }

    /** The key that a text of nginx's own variables stands for. */
    List<Rule.Key> key(String text, ConfigLine line) {
        Set<Rule.Key> parts = new LinkedHashSet<>();
        for (Matcher found = VARIABLE.matcher(text); found.find(); ) {
            String variable = "$" + found.group(1);
            Rule.Key part = part(variable).orElse(Rule.Key.CLIENT);
            parts.add(part);
            if (part == Rule.Key.CLIENT) {
                identifyClient(variable, line);
            }
            if (part == Rule.Key.CLIENT && !withFallback.contains(variable)) {
                line.note("product.nginx.import.emptyVariable", variable);
            } else if (variable.startsWith("$http_") && part == Rule.Key.IP) {
                identify = identify.with(Identify.TRUSTED_PROXIES, ForwardedFor.PRIVATE);
                line.note("product.nginx.import.untrustedHeader", variable);
            } else if (variable.equals("$request_uri")) {
                line.note("product.nginx.import.requestUri");
            }
        }
        parts.remove(Rule.Key.GLOBAL);
        return parts.isEmpty() ? List.of(Rule.Key.GLOBAL) : List.copyOf(parts);
    }
}
