package dev.ratelab.export;

import dev.ratelab.limiter.Algorithm;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Spec;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.resilience4j.Resilience4j;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The class that each Java library's limits are exported in. */
public final class JavaClass extends Language {
    private static final String TEMPLATE = """
            @imports@
            /** Keep one instance, and call {@link #decide} from your filter or interceptor. */
            final class RateLimits {
                /** Make one with {@link #of}. Use the constructor only if your own authentication gives the client and the tier. */
                record Request(String client, InetAddress address, String method, String path, String tier, int cost) {
                    Request {
                        client = client.isEmpty() ? address.getHostAddress() : client;
                        path = normal(path);
                        tier = tier.isEmpty() ? @defaultTier@ : tier;
                    }

                    /**
                     * In a servlet filter: {@code Request.of(InetAddress.getByName(http.getRemoteAddr()),
                     * name -> Collections.list(http.getHeaders(name)), http.getMethod(), http.getRequestURI(), 1)}.
                     */
                    static Request of(InetAddress peer, Function<String, List<String>> headers, String method, String target, int cost) {
                        InetAddress address = @address@;
                        return new Request(@client@, address, method, target, @tier@, cost);
                    }
                }

                /** On 200, wait for the delay and then serve. On 429, refuse. Send the headers either way. */
                record Decision(int status, Duration delay, Map<String, String> headers) {}

            @fields@
                Decision decide(Request request) {
            @body@    }
            @members@}
            """;
    private static final String CACHE = """
            private final Cache<String, %s> %s = Caffeine.newBuilder()
                    .maximumSize(%d)
                    .expireAfterAccess(%s)
                    .build();
            """;
    private static final int MOST_KEYS = 500_000;

    private final Draft draft;
    private final StringBuilder fields = new StringBuilder();
    private final StringBuilder body = new StringBuilder();
    private final Set<String> imports = new TreeSet<>(List.of(
            "com.github.benmanes.caffeine.cache.Cache",
            "com.github.benmanes.caffeine.cache.Caffeine",
            "java.net.InetAddress",
            "java.time.Duration",
            "java.util.List",
            "java.util.Map",
            "java.util.function.Function"));
    private int rules;

    public JavaClass(Draft draft, String... imports) {
        super(new Parts(
                "request.client()", "request.tier()", "request.method()", "request.path()", "loose(request.path())"));
        this.draft = draft;
        this.imports.addAll(List.of(imports));
        draft.note("Needs Caffeine (com.github.ben-manes.caffeine:caffeine). A rule keeps up to "
                + Numbers.grouped(MOST_KEYS) + " keys, and forgets those that are idle.");
        draft.departs(
                "the class ignores a path's parameters after a semicolon, as servlet containers do",
                Departure.When.RARELY);
        allowed(draft)
                .ifPresent(test ->
                        add("if (" + test + ") {\n    return new Decision(200, Duration.ZERO, Map.of());\n}\n"));
    }

    public void add(String statements) {
        body.append(statements);
    }

    /** Adds a rule, which has the library's own limiter: its cache, and statements that find the request's one in {@code limiter}. */
    public void add(Rule rule, Spec<Algorithm> limiter, String type, String create, String statements) {
        String cache = "rule" + ++rules;
        fields.append(CACHE.formatted(type, cache, MOST_KEYS, duration(idleNanos(rule.with(limiter)))));
        String block = "%s limiter = %s.get(bounded(%s), key -> %s);\n%s"
                .formatted(type, cache, key(rule), create, statements);
        add("// " + Literals.comment(Draft.label(rule)) + "\n"
                + applies(rule).map(test -> "if (" + test + ") ").orElse("") + "{\n" + block.indent(4) + "}\n");
    }

    /** How long a key must be idle before it is forgotten. By then it has all its quota back, so forgetting gives it nothing. */
    private long idleNanos(Rule rule) {
        NearestBucket bucket = NearestBucket.of(rule);
        long waitNanos = rule.limiter().type() instanceof Resilience4j
                ? rule.limiter().settings().get(Resilience4j.TIMEOUT)
                : 0;
        long recoveryNanos = Headers.seconds(
                        bucket.nanosFor(bucket.capacity()) + bucket.rate().periodNanos() + waitNanos)
                * Durations.SECOND;
        if (NearestBucket.describes(rule)) {
            return Math.max(Durations.MINUTE, recoveryNanos);
        }
        // A new limiter of any other kind starts with other tokens, or on another cycle, than a rested one has.
        draft.departs("a key that has been idle for a day or more starts afresh", Departure.When.RARELY);
        return Math.max(Durations.DAY, recoveryNanos);
    }

    public static String cost(Rule rule) {
        return Draft.weighs(rule) ? "request.cost()" : "1";
    }

    public static String duration(long nanos) {
        if (nanos % Durations.SECOND == 0) {
            return nanos == 0 ? "Duration.ZERO" : "Duration.ofSeconds(" + nanos / Durations.SECOND + ")";
        }
        return nanos % Durations.MILLISECOND == 0
                ? "Duration.ofMillis(" + number(nanos / Durations.MILLISECOND) + ")"
                : "Duration.ofNanos(" + number(nanos) + ")";
    }

    public static String number(long value) {
        return value + (value > Integer.MAX_VALUE ? "L" : "");
    }

    public String text(String members) {
        CallerIdentity identity = draft.identity;
        Function<String, String> header = name -> "headers.apply(\"" + name + "\")";
        String address = identity.trustedProxies().isEmpty()
                ? "peer"
                : "sender(peer, " + header.apply(ForwardedFor.HEADER) + ")";
        String client = identity.clientHeader()
                .map(name -> "named(first(" + header.apply(name.name()) + "))")
                .orElse("\"\"");
        String tier = identity.tierHeader()
                .map(name -> "first(" + header.apply(name.name()) + ")")
                .orElse("\"\"");
        return Literals.fill(
                TEMPLATE,
                Map.of(
                        "address",
                        address,
                        "client",
                        client,
                        "tier",
                        tier,
                        "defaultTier",
                        Literals.string(identity.defaultTier()),
                        "imports",
                        imports.stream().map(name -> "import " + name + ";\n").collect(Collectors.joining()),
                        "fields",
                        fields.toString().indent(4),
                        "body",
                        body.toString().indent(8),
                        "members",
                        (members + JavaHelpers.calledBy(TEMPLATE + address + client + tier + body, identity))
                                .indent(4)
                                .replaceAll("(?m)^ +$", "")));
    }

    @Override
    public String equal(String value, String literal) {
        return value + ".equals(" + literal + ")";
    }

    @Override
    public String startsWith(String value, String literal) {
        return value + ".startsWith(" + literal + ")";
    }

    @Override
    public String matches(String value, String regex) {
        return value + ".matches(" + Literals.string("(?s)" + regex) + ")";
    }

    @Override
    public String within(List<AddressRange> ranges) {
        return "within(request.address(), " + strings(ranges) + ")";
    }

    @Override
    public String network(long ipv6Prefix) {
        return "network(request.address(), " + ipv6Prefix + ")";
    }
}
