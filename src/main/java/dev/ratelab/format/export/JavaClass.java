package dev.ratelab.format.export;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** The class that each Java library's limits are exported in. */
final class JavaClass extends Language {
    private static final String TEMPLATE = """
            @imports@
            /** Keep one instance, and call {@link #decide} from your filter or interceptor. */
            final class RateLimits {
                /** The path has no query. The tier is empty if there is none. */
                record Request(String client, InetAddress address, String method, String path, String tier, int cost) {}

                /** On 200, wait for the delay and then serve. On 429, refuse. Send the headers either way. */
                record Decision(int status, Duration delay, Map<String, String> headers) {}

            @fields@
                @modifier@Decision decide(Request request) {
            @body@    }
            @members@}
            """;
    private static final List<Map.Entry<String, String>> HELPERS = List.of(
            Map.entry("loose(", """
                    private static String loose(String path) {
                        return path.toLowerCase(java.util.Locale.ROOT).replaceFirst("(?<=.)/++$", "");
                    }
                    """), Map.entry("within(", """
                    private static boolean within(InetAddress address, String... ranges) {
                        for (String range : ranges) {
                            String[] parts = range.split("/");
                            int bits = Integer.parseInt(parts[1]);
                            try {
                                if (prefix(InetAddress.getByName(parts[0]), bits).equals(prefix(address, bits))) {
                                    return true;
                                }
                            } catch (java.net.UnknownHostException e) {
                                throw new IllegalArgumentException(range, e);
                            }
                        }
                        return false;
                    }
                    """), Map.entry("network(", """
                    private static String network(InetAddress address, int ipv6Bits) {
                        return prefix(address, address.getAddress().length == 4 ? 32 : ipv6Bits);
                    }
                    """), Map.entry("prefix(", """
                    private static String prefix(InetAddress address, int bits) {
                        byte[] bytes = address.getAddress();
                        return bytes.length + ":" + new java.math.BigInteger(1, bytes).shiftRight(8 * bytes.length - bits);
                    }
                    """));

    private final Draft draft;
    private final StringBuilder fields = new StringBuilder();
    private final StringBuilder body = new StringBuilder();
    private final Set<String> imports = new TreeSet<>(List.of(
            "java.net.InetAddress", "java.time.Duration", "java.util.Map", "java.util.concurrent.ConcurrentHashMap"));
    private int rules;

    JavaClass(Draft draft, String... imports) {
        super(new Parts(
                "request.client()", "request.tier()", "request.method()", "request.path()", "loose(request.path())"));
        this.draft = draft;
        this.imports.addAll(List.of(imports));
        draft.note("A key's limiter is kept for good. Where keys come and go, swap the maps for a cache that expires.");
        allowed(draft)
                .ifPresent(test ->
                        add("if (" + test + ") {\n    return new Decision(200, Duration.ZERO, Map.of());\n}\n"));
    }

    void add(String statements) {
        body.append(statements);
    }

    /** Adds a rule: its map of limiters, and statements that find the request's one in {@code limiter}. */
    void add(Rule rule, String type, String create, String statements) {
        String map = "rule" + ++rules;
        fields.append("private final Map<String, %s> %s = new ConcurrentHashMap<>();\n".formatted(type, map));
        String block = "%s limiter = %s.computeIfAbsent(%s, key -> %s);\n%s"
                .formatted(type, map, key(rule), create, statements);
        add("// " + Literals.comment(Draft.label(rule)) + "\n"
                + applies(rule).map(test -> "if (" + test + ") ").orElse("") + "{\n" + block.indent(4) + "}\n");
    }

    static String cost(Rule rule) {
        return Draft.weighs(rule) ? "request.cost()" : "1";
    }

    static String duration(long nanos) {
        if (nanos % Durations.SECOND == 0) {
            return nanos == 0 ? "Duration.ZERO" : "Duration.ofSeconds(" + nanos / Durations.SECOND + ")";
        }
        return nanos % Durations.MILLISECOND == 0
                ? "Duration.ofMillis(" + number(nanos / Durations.MILLISECOND) + ")"
                : "Duration.ofNanos(" + number(nanos) + ")";
    }

    static String number(long value) {
        return value + (value > Integer.MAX_VALUE ? "L" : "");
    }

    String text(String modifier, String members) {
        if (draft.readsClient(draft.policy.rules())) {
            draft.note("Take the client from your authentication: a caller who can choose it can escape the limit.");
        }
        return Literals.fill(
                TEMPLATE,
                Map.of(
                        "imports",
                                imports.stream()
                                        .map(name -> "import " + name + ";\n")
                                        .collect(Collectors.joining()),
                        "fields", fields.toString().indent(4),
                        "modifier", modifier,
                        "body", body.toString().indent(8),
                        "members",
                                (members + helpers(body.toString(), HELPERS))
                                        .indent(4)
                                        .replaceAll("(?m)^ +$", "")));
    }

    @Override
    String equal(String value, String literal) {
        return value + ".equals(" + literal + ")";
    }

    @Override
    String startsWith(String value, String literal) {
        return value + ".startsWith(" + literal + ")";
    }

    @Override
    String matches(String value, String regex) {
        return value + ".matches(" + Literals.string("(?s)" + regex) + ")";
    }

    @Override
    String within(List<AddressRange> ranges) {
        return "within(request.address(), " + strings(ranges) + ")";
    }

    @Override
    String network(long ipv6Prefix) {
        return "network(request.address(), " + ipv6Prefix + ")";
    }
}
