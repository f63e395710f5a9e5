package dev.ratelab.product.springgateway;

import dev.ratelab.export.Adapted;
import dev.ratelab.export.Departure;
import dev.ratelab.export.Draft;
import dev.ratelab.export.JavaHelpers;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.importing.Overlap;
import dev.ratelab.limiter.Algorithm;
import dev.ratelab.limiter.bucket.TokenBucket;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Spec;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Spring Cloud Gateway route per rule. A request takes one route, and a route has one limit. */
public final class GatewayTarget implements Target {
    private static final String LIMIT = """
            filters:
            - name: RequestRateLimiter
              args:
                redis-rate-limiter.replenishRate: %d
                redis-rate-limiter.burstCapacity: %d
                redis-rate-limiter.requestedTokens: %d
                key-resolver: "#{@%s}"
            """;
    private static final String RESOLVER = """

            @Bean%s
            KeyResolver %s() {
                return exchange -> {
                    var request = exchange.getRequest();
                    var address = %s;
                    return Mono.just(%s);
                };
            }
            """;
    private static final String PATH_FILTER = """

            /** Routes are chosen by the path as it is written, so //login and /a/../login would miss theirs. */
            @Bean
            WebFilter onePathSpelling() {
                return (exchange, chain) -> chain.filter(exchange.mutate()
                        .request(request -> request.path(exchange.getRequest().getURI()
                                .resolve(exchange.getRequest().getURI().getRawPath().replaceAll("(?i)%2e", ".").replaceAll("/+", "/"))
                                .normalize().getRawPath().replaceFirst("^(/\\\\.\\\\.(?=/))+", "")))
                        .build());
            }
            """;

    @Override
    public About about() {
        return new About("spring-cloud-gateway", "Spring Cloud Gateway", "application.yml", "#", false);
    }

    @Override
    public boolean sharesState() {
        return true;
    }

    @Override
    public String write(Draft draft) {
        List<Rule> rules = draft.rules(draft.policy.settings().get(Policy.CHARGE));
        draft.note(
                "For version 5.0. Set backend.uri, and add the beans at the end. If Redis fails, everything passes.");
        if (!draft.identity.trustedProxies().isEmpty()
                && (!draft.allowedRanges().isEmpty()
                        || rules.stream().anyMatch(rule -> rule.match().has(Match.IP)))) {
            throw new InputException("it matches addresses behind a proxy, and a route matches only the peer's");
        }
        draft.noteHeaders("the gateway's own X-RateLimit-Remaining, -Burst-Capacity and -Replenish-Rate");
        StringBuilder routes = new StringBuilder();
        StringBuilder beans = new StringBuilder();
        if (!draft.allowedRanges().isEmpty()) {
            routes.append(route("allowed-addresses", List.of(addresses(draft.allowedRanges()))));
        }
        if (!draft.allowedNames().isEmpty()) {
            String names = draft.allowedNames().stream().map(Literals::regex).collect(Collectors.joining("|"));
            routes.append(route("allowed-clients", List.of(header(draft.clientHeader(), names))));
        }
        StringBuilder lastRoutes = new StringBuilder();
        for (int i = 0; i < rules.size(); i++) {
            Rule rule = Adapted.withWholeAddresses(rules.get(i), draft);
            checkAlone(rule, rules.subList(0, i), draft);
            String id = "rule-" + (i + 1);
            String resolver = "rule" + (i + 1) + "Key";
            Optional<Glob> usualTier = rule.match().find(Match.TIER).filter(draft::takesMissingTier);
            List<String> predicates =
                    predicates(usualTier.isEmpty() ? rule.match() : rule.match().without(Match.TIER), rule, draft);
            // No predicate can ask for a missing header.
            // So every other tier takes a route first, and this one gets the rest.
            StringBuilder place = usualTier.isEmpty() ? routes : lastRoutes;
            usualTier.ifPresent(tier -> place.append(route(
                    id + "-other-tiers",
                    Stream.concat(
                                    predicates.stream(),
                                    Stream.of(header(
                                            draft.tierHeader(), "(?!(?:" + Literals.regex(tier, ".*") + ")\\z).+")))
                            .toList())));
            place.append("# " + Literals.comment(Draft.label(rule)) + "\n")
                    .append(route(id, predicates))
                    .append(limit(rule, resolver, draft).indent(2));
            beans.append(
                    RESOLVER.formatted(i == 0 ? " @Primary" : "", resolver, address(draft.identity), key(rule, draft)));
        }
        routes.append(lastRoutes);
        if (rules.stream().anyMatch(rule -> rule.match().has(Match.PATH) || rule.keyedBy(Rule.Key.PATH))) {
            beans.append(PATH_FILTER);
        }
        beans.append(JavaHelpers.calledBy(beans.toString(), draft.identity));
        if (!rules.get(0).matchesAll()) {
            routes.append(route("unlimited", List.of()));
        }
        // On platforms such as Kubernetes, Spring Boot believes forwarding headers from anyone by default.
        return "server:\n  forward-headers-strategy: none\nspring:\n  cloud:\n    gateway:\n      server:\n        webflux:\n"
                + (draft.headers() == Headers.Style.NONE ? "          redis-rate-limiter.include-headers: false\n" : "")
                + "          routes:\n"
                + routes.toString().indent(10) + "\n# For a @Configuration class:\n"
                + beans.toString()
                        .lines()
                        .map(line -> ("# " + line).stripTrailing() + "\n")
                        .collect(Collectors.joining());
    }

    /** The host string, because a peer that Spring has taken from a header has no resolved address. */
    private static String address(CallerIdentity identity) {
        String peer = "request.getRemoteAddress().getHostString()";
        return identity.trustedProxies().isEmpty()
                ? peer
                : "Optional.ofNullable(literal(" + peer
                        + "))\n                .map(peer -> sender(peer, request.getHeaders().getOrEmpty(\""
                        + ForwardedFor.HEADER + "\")).getHostAddress())\n                .orElse(" + peer + ")";
    }

    private static void checkAlone(Rule rule, List<Rule> earlier, Draft draft) {
        if (!rule.exceptions().isEmpty()) {
            throw draft.cannot(rule, "has exceptions, and a route's predicates cannot be negated");
        }
        for (Rule other : earlier) {
            if (!Overlap.disjoint(rule.match(), other.match())) {
                throw draft.cannot(
                        rule, "and " + Draft.label(other) + " can meet the same request, and a route has one limit");
            }
        }
    }

    private static String route(String id, List<String> predicates) {
        return "- id: " + id + "\n  uri: ${backend.uri}\n  predicates:\n"
                + (predicates.isEmpty() ? List.of("Path=/**") : predicates)
                        .stream().map(each -> "  - " + each + "\n").collect(Collectors.joining());
    }

    private static List<String> predicates(Settings match, Rule rule, Draft draft) {
        List<String> predicates = new ArrayList<>();
        match.find(Match.PATH).filter(glob -> !glob.text().equals("*")).ifPresent(glob -> {
            // Braces, commas and dollars mean something to Spring, and have no escape in a path pattern.
            if (!glob.text().matches("/[\\w./~@:+=-]*((?<=/)\\*)?") || match.get(Match.LOOSE_PATH)) {
                throw draft.cannot(
                        rule,
                        "matches " + Words.quote(glob.text())
                                + ", and a route takes a plain path or a folder, in one letter case");
            }
            draft.departs("a route for /a or /a/** also takes /a/ or /a", Departure.When.RARELY);
            predicates.add(Literals.string("Path=" + glob.text().replace("*", "**")));
        });
        match.find(Match.METHOD).filter(glob -> !glob.text().equals("*")).ifPresent(glob -> {
            if (!glob.exact()) {
                throw draft.cannot(rule, "matches methods by a pattern, and a route takes their names");
            }
            predicates.add("Method=" + glob.text());
        });
        match.find(Match.TIER)
                .ifPresent(glob -> predicates.add(header(draft.tierHeader(), Literals.regex(glob, ".*"))));
        match.find(Match.CLIENT)
                .ifPresent(glob -> predicates.add(header(draft.clientHeader(), Literals.regex(glob, ".*"))));
        match.find(Match.IP).ifPresent(ranges -> predicates.add(addresses(ranges)));
        return predicates;
    }

    /** Escaped braces keep Spring from expanding the text. */
    private static String header(HeaderName header, String regex) {
        String name = header.name();
        if (regex.contains(",")) {
            throw new InputException(
                    "it looks for a comma in " + name + ", and the gateway splits a header at its commas");
        }
        return "{ name: Header, args: { header: " + name + ", regexp: " + Literals.string(regex) + " } }";
    }

    private static String addresses(List<AddressRange> ranges) {
        return Literals.string(
                ranges.stream().map(AddressRange::cidr).collect(Collectors.joining(",", "RemoteAddr=", "")));
    }

    private static String key(Rule rule, Draft draft) {
        return rule.settings().get(Rule.KEY).stream()
                .distinct()
                .map(key -> switch (key) {
                    case CLIENT ->
                        "Optional.ofNullable(request.getHeaders().getFirst(\""
                                + draft.clientHeader().name()
                                + "\")).filter(id -> !id.isEmpty()).map(id -> named(id)).orElse(address)";
                    case IP -> "address";
                    case PATH -> "request.getURI().getPath()";
                    case METHOD -> "request.getMethod().name()";
                    case GLOBAL -> "\"everyone\"";
                })
                .collect(Collectors.joining(" + \"\\n\" + "));
    }

    /** All three settings are whole numbers, so a rate such as 10/m is written as 1 a second at a cost of 6. */
    private static String limit(Rule rule, String resolver, Draft draft) {
        NearestBucket bucket = NearestBucket.of(rule);
        Rate rate = bucket.wholeRate(Durations.SECOND);
        long common = BigInteger.valueOf(rate.periodNanos() / Durations.SECOND)
                .gcd(rate.count().toBigInteger())
                .longValue();
        long refill = draft.atMost(Integer.MAX_VALUE, rate.count().longValueExact() / common, rule);
        long cost = rate.periodNanos() / Durations.SECOND / common;
        long capacity =
                draft.atMost(Integer.MAX_VALUE, Math.max(refill, ExactMath.mulDiv(bucket.capacity(), cost, 1)), rule);
        if (refill > bucket.capacity() * cost) {
            draft.departs("Spring Cloud Gateway needs a capacity of at least one second's refill");
        }
        long phaseNanos = Math.floorMod(-draft.startEpochNanos, Durations.SECOND);
        Spec<Algorithm> smooth = new NearestBucket(capacity, Rate.of(refill, Durations.SECOND), false).spec();
        Spec<Algorithm> limiter = smooth.with(smooth.settings()
                .with(TokenBucket.REFILL_MODE, TokenBucket.RefillMode.INTERVAL)
                .with(TokenBucket.FIRST_REFILL, phaseNanos));
        if (!limiter.equals(rule.limiter())) {
            draft.substitutes(rule, "adds each second's tokens all at once, on the second");
        }
        draft.ignoresCost(rule);
        draft.model(new Rule(rule.settings().with(Rule.COST, cost)).with(limiter));
        return LIMIT.formatted(refill, capacity, cost, resolver);
    }
}
