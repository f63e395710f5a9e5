package dev.ratelab.product.aspnetcoreratelimit;

import dev.ratelab.importing.AppSettings;
import dev.ratelab.importing.JsonValue;
import dev.ratelab.importing.MatchOverlap;
import dev.ratelab.importing.RegexToGlobs;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Words;
import dev.ratelab.model.field.Kind;
import dev.ratelab.model.field.Kinds;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Turns the IpRateLimiting or the ClientRateLimiting section into rules that count as the library does. */
final class RateLimitSection {

    /** The settings that change no decision, or that are read elsewhere. */
    private static final String[] HARMLESS = {
        "RealIpHeader",
        "ClientIdHeader",
        "HttpStatusCode",
        "QuotaExceededMessage",
        "QuotaExceededResponse",
        "DisableRateLimitHeaders",
        "RateLimitCounterPrefix"
    };

    private final JsonValue root;
    private final String kind;
    private final JsonValue section;
    private final boolean perEndpoint;
    private final boolean regex;

    /** A rule as the config writes it. It is personal if it is only for certain addresses or for one client. */
    private record Entry(JsonValue node, Settings match, boolean personal, String period, long nanos, long limit) {}

    /** The kind is "Ip" or "Client", which begins the names of the section and its parts. */
    RateLimitSection(JsonValue root, String kind) {
        this.root = root;
        this.kind = kind;
        section = root.require(kind + "RateLimiting");
        perEndpoint = section.flag("EnableEndpointRateLimiting", false);
        regex = section.flag("EnableRegexRuleMatching", false);
    }

    boolean hasClientWhitelist() {
        return !section.all("ClientWhitelist").isEmpty();
    }

    List<AllowlistEntry> whitelist() {
        return Stream.concat(
                        section.all("IpWhitelist").stream()
                                .flatMap(entry -> entry.as(RateLimitSection::ranges).stream())
                                .map(range -> new AllowlistEntry(range.toString(), Optional.of(range))),
                        section.all("ClientWhitelist").stream()
                                .map(entry -> new AllowlistEntry(entry.text(), Optional.empty())))
                .toList();
    }

    /** Reads an address, a CIDR range, an address with a netmask, or two addresses with a hyphen. */
    private static List<AddressRange> ranges(String text) {
        String[] ends = text.split("-", 2);
        if (ends.length == 1 && !text.matches(".*/.*\\..*")) {
            return List.of(AddressRange.parse(text.replace(" ", "")));
        }
        IPAddress first = new IPAddressString(ends[0].strip()).getAddress();
        IPAddress last = ends.length == 1 || !ends[1].matches(".*[.:].*")
                ? null
                : new IPAddressString(ends[1].strip()).getAddress();
        boolean span = first != null && last != null && first.getIPVersion() == last.getIPVersion();
        if (first == null || !(ends.length == 1 ? first.isPrefixed() : span)) {
            throw InputException.of("product.aspnetcoreratelimit.import.notRange", Words.quote(text));
        }
        return Stream.of(ends.length == 1 ? new IPAddress[] {first.toPrefixBlock()} : first.spanWithPrefixBlocks(last))
                .map(block -> AddressRange.parse(block.toCanonicalString()))
                .toList();
    }

    /** Whitelist entries that the policy's allowlist does not already hold become exceptions of each rule. */
    List<Rule> rules(List<AllowlistEntry> alreadyAllowed) {
        List<Settings> exempt = new ArrayList<>();
        Set<AllowlistEntry> common = Set.copyOf(alreadyAllowed);
        whitelist().stream()
                .filter(entry -> !common.contains(entry))
                .forEach(entry -> exempt.add(entry.range()
                        .map(range -> Settings.NONE.with(Match.IP, List.of(range)))
                        .orElseGet(() -> Settings.NONE.with(Match.CLIENT, new Glob(entry.text())))));
        section.all("EndpointWhitelist").forEach(endpoint -> exempt.addAll(matches(endpoint)));
        List<Entry> entries = entries();
        // Among matching rules whose periods are spelled alike, a personal one wins, and then the lowest limit.
        entries.sort(Comparator.comparing((Entry entry) -> !entry.personal).thenComparingLong(Entry::limit));
        List<Map.Entry<Long, Rule>> rules = new ArrayList<>();
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            List<Settings> except = Stream.concat(
                            exempt.stream(),
                            entries.subList(0, i).stream()
                                    .filter(other -> other.period.equals(entry.period))
                                    .map(Entry::match))
                    .filter(other -> !MatchOverlap.disjoint(other, entry.match))
                    .distinct()
                    .toList();
            if (except.stream().anyMatch(other -> MatchOverlap.covers(other, entry.match))) {
                entry.node.line().note("product.aspnetcoreratelimit.import.ruleHidden");
            } else {
                rules.add(Map.entry(entry.nanos, rule(entry, except)));
            }
        }
        rules.sort(Map.Entry.comparingByKey());
        if (section.flag("StackBlockedRequests", false)) {
            Collections.reverse(rules);
        }
        section.find(kind + "PolicyPrefix");
        section.noteUnreadFields(HARMLESS);
        return rules.stream().map(Map.Entry::getValue).toList();
    }

    private List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        section.all("GeneralRules").forEach(rule -> add(rule, Settings.NONE, entries));
        root.find(kind + "RateLimitPolicies").ifPresent(policies -> {
            Set<Settings> owners = new HashSet<>();
            for (JsonValue owner : policies.all(kind + "Rules")) {
                Settings who = kind.equals("Ip")
                        ? Settings.NONE.with(Match.IP, owner.require("Ip").as(RateLimitSection::ranges))
                        : Settings.NONE.with(
                                Match.CLIENT, new Glob(owner.require("ClientId").text()));
                // An address may be listed twice, once as IPv4 and once as IPv6.
                if (kind.equals("Ip")
                        && !owners.add(who)
                        && owner.require("Ip").text().startsWith("::ffff:")) {
                    continue;
                }
                owner.all("Rules").forEach(rule -> add(rule, who, entries));
                owner.noteUnreadFields();
            }
            policies.noteUnreadFields();
        });
        return entries;
    }

    private void add(JsonValue rule, Settings who, List<Entry> entries) {
        JsonValue endpoint = rule.require("Endpoint");
        JsonValue period = rule.require("Period");
        long nanos = period.as(text -> {
            if (!text.matches("[\\d.]+[smhd]")) {
                throw InputException.of("product.aspnetcoreratelimit.import.notPeriod", Words.quote(text));
            }
            return Kinds.POSITIVE_DURATION.parse(text);
        });
        long limit = rule.require("Limit").as(text -> (long) Math.floor(new Kind.Decimal(-1e18, 1e18).parse(text)));
        rule.noteUnreadFields("MonitorMode", "QuotaExceededResponse");
        if (!perEndpoint && !endpoint.text().equals("*")) {
            endpoint.line().note("product.aspnetcoreratelimit.import.endpointRulesOff");
            return;
        }
        for (Settings match : perEndpoint ? matches(endpoint) : List.of(Settings.NONE)) {
            Settings both =
                    MatchOverlap.intersect(match, who).orElseThrow().matches().get(0);
            entries.add(new Entry(rule, both, !who.given().isEmpty(), period.text(), nanos, limit));
            Policy.RULES.checkSize(entries.size());
        }
    }

    /** A pattern has to match the whole of verb:path, or of *:path. */
    private List<Settings> matches(JsonValue endpoint) {
        String text = endpoint.text().toLowerCase(Locale.ROOT);
        Optional<RegexToGlobs.Result> read = regex && !text.equals("*")
                ? RegexToGlobs.of("^(?:" + text.replaceAll("^\\^|\\$$", "") + ")$")
                : Optional.of(new RegexToGlobs.Result(List.of(text.replace('?', '*')), text.contains("?")));
        if (read.isEmpty()) {
            endpoint.line().note("product.aspnetcoreratelimit.import.unknownExpression", Words.quote(endpoint.text()));
        } else if (read.get().widened()) {
            endpoint.line().note("product.aspnetcoreratelimit.import.widenedEndpoint", Words.quote(endpoint.text()));
        }
        List<Settings> matches = new ArrayList<>();
        for (String pattern : read.map(RegexToGlobs.Result::patterns).orElse(List.of())) {
            Matcher parts =
                    Pattern.compile("(?:([a-z*]+):|(?=\\*))(/|[/*](?:.*[^/])?)").matcher(pattern);
            if (parts.matches()) {
                matches.add(AppSettings.match(Objects.requireNonNullElse(parts.group(1), "*"), parts.group(2)));
            } else {
                endpoint.line().note("product.aspnetcoreratelimit.import.neverMatches", Words.quote(pattern));
            }
        }
        return matches;
    }

    private Rule rule(Entry entry, List<Settings> except) {
        Rule.Key owner = kind.equals("Ip") ? Rule.Key.IP : Rule.Key.CLIENT;
        Settings rule = Rule.of(AppSettings.limiter(entry.limit, entry.nanos, entry.node.line()))
                .settings()
                .with(Rule.NAME, entry.node.require("Endpoint").text() + " per " + entry.period)
                .with(Rule.KEY, perEndpoint ? List.of(owner, Rule.Key.METHOD, Rule.Key.PATH) : List.of(owner))
                .with(Rule.COST, 1L);
        Settings match = perEndpoint ? entry.match.with(Match.LOOSE_PATH, true) : entry.match;
        rule = match.given().isEmpty() ? rule : rule.with(Rule.MATCH, match);
        rule = except.isEmpty() ? rule : rule.with(Rule.EXCEPT, except);
        rule = owner == Rule.Key.IP ? rule.with(Rule.IPV6_PREFIX, 128L) : rule;
        return new Rule(entry.node.flag("MonitorMode", false) ? rule.with(Rule.DRY_RUN, true) : rule);
    }
}
