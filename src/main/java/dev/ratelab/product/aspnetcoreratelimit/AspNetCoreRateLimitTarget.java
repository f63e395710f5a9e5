package dev.ratelab.product.aspnetcoreratelimit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ratelab.export.Adapted;
import dev.ratelab.export.Departure;
import dev.ratelab.export.Draft;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestWindow;
import dev.ratelab.export.Target;
import dev.ratelab.importing.Overlap;
import dev.ratelab.io.Json;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.HeaderName;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import dev.ratelab.product.Imports;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The sections of appsettings.json. Which rule wins is intricate, so the model is what importing them gives. */
public final class AspNetCoreRateLimitTarget implements Target {
    /** The library believes X-Real-IP and X-ClientId unless told other names. No request can carry a name with a space. */
    private static final String NO_HEADER = "no header";

    @Override
    public About about() {
        return new About("aspnetcoreratelimit", "AspNetCoreRateLimit", "appsettings.json", "", false);
    }

    @Override
    public String write(Draft draft) {
        List<Rule> rules = draft.rules(Policy.Charge.IN_ORDER, Draft.Feature.DRY_RUN);
        draft.noteHeaders("its own X-Rate-Limit-Limit, -Remaining and -Reset, and Retry-After");
        if (!draft.identity.trustedProxies().isEmpty()) {
            throw new InputException(
                    "it trusts some proxies, and the library believes an address header from everyone or from nobody");
        }
        draft.note(
                "Configure both IpRateLimitOptions and ClientRateLimitOptions from their sections, even if one has no rules. The library reads the names of its headers from both.");
        if (rules.stream().anyMatch(rule -> rule.keyedBy(Rule.Key.CLIENT))) {
            draft.departs(
                    "AspNetCoreRateLimit gives all requests without "
                            + draft.clientHeader().name() + " one count",
                    Departure.When.WITHOUT_CLIENT_HEADER);
        }
        for (Rule rule : rules) {
            check(rule, draft);
        }
        ObjectNode root = Json.object();
        section(
                root,
                "Ip",
                rules.stream().filter(rule -> rule.keyedBy(Rule.Key.IP)).toList(),
                draft);
        section(
                root,
                "Client",
                rules.stream().filter(rule -> rule.keyedBy(Rule.Key.CLIENT)).toList(),
                draft);
        String text = Json.write(root);
        draft.model(Imports.parse(text, Optional.empty()).policies().get(0));
        return text;
    }

    private static void check(Rule rule, Draft draft) {
        if (rule.keyedBy(Rule.Key.IP) == rule.keyedBy(Rule.Key.CLIENT)) {
            throw draft.cannot(rule, "is not keyed by either client or ip alone, and those are the only counters");
        }
        Settings match = rule.match();
        boolean byClient = rule.keyedBy(Rule.Key.CLIENT);
        if (match.has(Match.TIER)
                || match.has(byClient ? Match.IP : Match.CLIENT)
                || (match.has(Match.CLIENT) && !Overlap.isOne(match, Match.CLIENT))) {
            throw draft.cannot(
                    rule,
                    "matches a group of clients, and a rule can only be given to the client or address that it counts");
        }
        if (!rule.exceptions().isEmpty()) {
            throw draft.cannot(rule, "has exceptions of its own, and the whitelists hold for all rules");
        }
    }

    private static void section(ObjectNode root, String kind, List<Rule> rules, Draft draft) {

        boolean endpoints = rules.stream()
                .anyMatch(rule ->
                        !endpoint(rule).equals("*") || rule.keyedBy(Rule.Key.PATH) || rule.keyedBy(Rule.Key.METHOD));
        ObjectNode section = root.putObject(kind + "RateLimiting")
                .put("EnableEndpointRateLimiting", endpoints)
                .put("StackBlockedRequests", false)
                .put("RealIpHeader", NO_HEADER)
                .put(
                        "ClientIdHeader",
                        draft.identity.clientHeader().map(HeaderName::name).orElse(NO_HEADER))
                .put("HttpStatusCode", 429);
        if (draft.headers() == Headers.Style.NONE) {
            section.put("DisableRateLimitHeaders", true);
        }
        draft.allowedRanges().stream()
                .flatMap(AspNetCoreRateLimitTarget::spellings)
                .forEach(range -> section.withArrayProperty("IpWhitelist").add(range));
        draft.allowedNames()
                .forEach(name -> section.withArrayProperty("ClientWhitelist").add(name));
        ArrayNode general = section.putArray("GeneralRules");
        Map<String, ArrayNode> personal = new HashMap<>();
        Set<String> periods = new HashSet<>();
        for (Rule rule : rules) {
            NearestWindow window = inWholeSeconds(NearestWindow.standIn(rule, false, draft), draft);
            report(rule, endpoints, draft);
            ObjectNode written = Json.object()
                    .put("Endpoint", endpoint(rule))
                    .put("Period", period(window.nanos(), periods))
                    .put("Limit", window.limit());
            if (rule.dryRun()) {
                written.put("MonitorMode", true);
            }
            List<String> owners = owners(rule.match());
            if (owners.isEmpty()) {
                general.add(written);
            } else {
                draft.note("Configure " + kind + "RateLimitPolicies from its section, and call SeedAsync on the I"
                        + kind + "PolicyStore at start-up. Without that its rules are ignored.");
            }
            owners.forEach(owner -> personal.computeIfAbsent(
                            owner,
                            unused -> root.withObjectProperty(kind + "RateLimitPolicies")
                                    .withArrayProperty(kind + "Rules")
                                    .addObject()
                                    .put(kind.equals("Ip") ? "Ip" : "ClientId", owner)
                                    .putArray("Rules"))
                    .add(written));
        }
    }

    private static void report(Rule rule, boolean endpoints, Draft draft) {
        draft.ignoresCost(rule);
        Adapted.withLoosePaths(Adapted.withWholeAddresses(rule, draft), draft);
        boolean onePath = Overlap.isOne(rule.match(), Match.PATH) || rule.keyedBy(Rule.Key.PATH);
        boolean oneMethod = Overlap.isOne(rule.match(), Match.METHOD) || rule.keyedBy(Rule.Key.METHOD);
        if (endpoints && !(onePath && oneMethod)) {
            draft.departs("AspNetCoreRateLimit counts each method and path apart once any rule names an endpoint");
        }
        if (draft.policy.rules().size() > 1) {
            draft.departs(
                    "AspNetCoreRateLimit runs address rules first, and each kind from the shortest period to the longest",
                    Departure.When.RARELY);
        }
    }

    private static List<String> owners(Settings match) {
        return Stream.concat(
                        match.find(Match.CLIENT).map(Glob::text).stream(),
                        match.find(Match.IP).orElse(List.of()).stream().flatMap(AspNetCoreRateLimitTarget::spellings))
                .toList();
    }

    /** A listener for both IPv4 and IPv6 reports an IPv4 peer in its mapped form, which the library takes for another address. */
    private static Stream<String> spellings(AddressRange range) {
        return range.first().isV4()
                ? Stream.of(
                        range.toString(), "::ffff:" + range.first() + (range.bits() == 128 ? "" : "/" + range.bits()))
                : Stream.of(range.toString());
    }

    /** The library reads a period in the server's culture, where a decimal point may mean thousands. */
    private static NearestWindow inWholeSeconds(NearestWindow window, Draft draft) {
        long nanos = NearestWindow.roundUp(window.nanos(), Durations.SECOND, draft);
        return new NearestWindow(Math.max(1, ExactMath.mulDiv(window.limit(), nanos, window.nanos())), nanos);
    }

    private static String endpoint(Rule rule) {
        Settings loose = rule.match().with(Match.LOOSE_PATH, true);
        String method = loose.find(Match.METHOD).map(Glob::text).orElse("*").toLowerCase(Locale.ROOT);
        String path = Match.pathPattern(loose).map(Glob::text).orElse("*");
        return method.equals("*") && path.equals("*") ? "*" : method + ":" + path;
    }

    /** Of the rules whose periods are spelt alike only one applies, so each gets a spelling of its own: 1m, 60s, 060s. */
    private static String period(long nanos, Set<String> taken) {
        String seconds = Literals.seconds(nanos);
        String text = Durations.format(nanos);
        while (!taken.add(text)) {
            text = seconds + "s";
            seconds = "0" + seconds;
        }
        return text;
    }
}
