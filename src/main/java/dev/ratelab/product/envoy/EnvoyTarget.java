package dev.ratelab.product.envoy;

import dev.ratelab.export.Draft;
import dev.ratelab.export.Literals;
import dev.ratelab.export.NearestBucket;
import dev.ratelab.export.Target;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ExactMath;
import dev.ratelab.model.InputException;
import dev.ratelab.model.Numbers;
import dev.ratelab.model.Rate;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Headers;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A {@code local_ratelimit} filter per rule. Keys are descriptors without a value, which Envoy has from 1.34. */
public final class EnvoyTarget implements Target {
    private static final long MOST_TOKENS = 0xffff_ffffL;
    private static final long SHORTEST_FILL_NANOS = 50 * Durations.MILLISECOND;
    private static final int KEYS_KEPT = 100_000;
    /** A longer expression may compile to more than the 100 instructions that Envoy allows by default. */
    private static final int LONGEST_SAFE_REGEX = 45;

    private static final String OTHER_CLIENT =
            "{ name: %s, string_match: { exact: %s }, invert_match: true, treat_missing_header_as_empty: true }";
    private static final String FILTER = """
            - name: envoy.filters.http.local_ratelimit
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
                stat_prefix: %s
                status: { code: TooManyRequests }
                filter_enabled: { default_value: { numerator: 100, denominator: HUNDRED } }
                filter_enforced: { default_value: { numerator: %d, denominator: HUNDRED } }
            """;

    private static final String TRUSTED_PROXIES = """
            original_ip_detection_extensions:
            - name: envoy.extensions.http.original_ip_detection.xff
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.http.original_ip_detection.xff.v3.XffConfig
                skip_xff_append: false
                xff_trusted_cidrs:
                  cidrs:
            """;

    /** One action that adds an entry to a request's descriptor, and the entry that the bucket is found under. */
    private record Entry(String action, String descriptor) {}

    @Override
    public About about() {
        return new About("envoy", "Envoy", "rate-limits.yaml", "#", false);
    }

    @Override
    public String write(Draft draft) {
        List<Rule> rules = draft.rules(Policy.Charge.IN_ORDER, Draft.Feature.DRY_RUN);
        if (!draft.allowedRanges().isEmpty()) {
            throw new InputException("its allowlist has addresses, and the filter can only exempt by header");
        }
        draft.note("These are fields of the HTTP connection manager. Put the filters before the router.");
        // Each filter adds its own headers.
        // For a request that a filter does not meet, they describe its endless default bucket.
        boolean oneTrueSet = rules.size() == 1
                && rules.get(0).matchesAll()
                && !rules.get(0).dryRun()
                && draft.allowedNames().isEmpty();
        draft.noteHeaders(
                oneTrueSet
                        ? "Envoy's own X-RateLimit-Limit, -Remaining and -Reset, the last in seconds from now"
                        : "none, because Envoy would send a set for every rule, even one that does not meet the request");
        StringBuilder text = new StringBuilder("normalize_path: true\nmerge_slashes: true\n"
                + addresses(draft.identity.trustedProxies()) + "http_filters:\n");
        for (Rule rule : rules) {
            NearestBucket bucket = NearestBucket.standIn(rule, draft);
            draft.modelWithoutCost(rule, bucket.spec());
            Rate rate = bucket.wholeRate(Durations.MILLISECOND);
            long times = ExactMath.mulDivUp(SHORTEST_FILL_NANOS, 1, rate.periodNanos());
            String fill = "token_bucket: { max_tokens: %d, tokens_per_fill: %d, fill_interval: "
                    + Literals.seconds(times * rate.periodNanos()) + "s }\n";
            String own = fill.formatted(
                    draft.atMost(MOST_TOKENS, bucket.capacity(), rule),
                    draft.atMost(MOST_TOKENS, times * rate.count().longValueExact(), rule));
            text.append("# " + Literals.comment(Draft.label(rule)) + "\n")
                    .append(FILTER.formatted(
                            Literals.string(Literals.slug(Draft.title(rule))), rule.dryRun() ? 0 : 100))
                    .append(
                            draft.headers() == Headers.Style.NONE || !oneTrueSet
                                    ? ""
                                    : "    enable_x_ratelimit_headers: DRAFT_VERSION_03\n")
                    .append(buckets(descriptors(rule, draft), own, fill.formatted(MOST_TOKENS, MOST_TOKENS), draft)
                            .indent(4));
        }
        return text.toString();
    }

    /** Without either setting, Envoy believes X-Forwarded-For from anyone. */
    private static String addresses(List<AddressRange> proxies) {
        return proxies.isEmpty()
                ? "use_remote_address: true\n"
                : proxies.stream()
                        .map(range -> "      - { address_prefix: \"%s\", prefix_len: %s }\n"
                                .formatted((Object[]) range.cidr().split("/", 2)))
                        .collect(Collectors.joining("", TRUSTED_PROXIES, ""));
    }

    private static String buckets(List<List<Entry>> descriptors, String own, String endless, Draft draft) {
        if (descriptors.get(0).isEmpty()) {
            return own;
        }
        draft.note("Needs Envoy 1.34 or later. Past " + Numbers.grouped(KEYS_KEPT)
                + " keys in a rule, the least recent is forgotten.");
        StringBuilder text = new StringBuilder(
                        "# The default bucket meets only the requests that the rule does not.\n" + endless)
                .append("always_consume_default_token_bucket: false\nmax_dynamic_descriptors: " + KEYS_KEPT
                        + "\nrate_limits:\n");
        for (List<Entry> entries : descriptors) {
            text.append("- actions:\n");
            entries.forEach(entry -> text.append("  - " + entry.action() + "\n"));
        }
        text.append("descriptors:\n");
        for (List<Entry> entries : descriptors) {
            text.append(entries.stream()
                    .map(Entry::descriptor)
                    .collect(Collectors.joining(", ", "- entries: [", "]\n  " + own)));
        }
        return text.toString();
    }

    private static List<List<Entry>> descriptors(Rule rule, Draft draft) {
        if (rule.keyedBy(Rule.Key.PATH)) {
            throw draft.cannot(rule, "counts per path, and Envoy's :path includes the query, which a caller can vary");
        }
        List<Entry> entries = new ArrayList<>();
        List<String> wanted = headers(rule.match(), rule, draft);
        if (!wanted.isEmpty()) {
            entries.add(test("match", true, wanted));
        }
        for (Settings exception : rule.exceptions()) {
            List<String> unwanted = headers(exception, rule, draft);
            if (exception.get(Match.KEEP) || unwanted.isEmpty()) {
                throw draft.cannot(
                        rule, "has an exception to its exceptions, and the filter can only require all of its tests");
            }
            entries.add(test("except" + entries.size(), false, unwanted));
        }
        if (!draft.allowedNames().isEmpty()) {
            // One expression for all the names would soon be larger than Envoy accepts.
            entries.add(test(
                    "unlisted",
                    true,
                    draft.allowedNames().stream()
                            .map(name -> OTHER_CLIENT.formatted(
                                    Literals.string(draft.clientHeader().lowerCase()), Literals.string(name)))
                            .toList()));
        }
        if (rule.keyedBy(Rule.Key.METHOD)) {
            entries.add(header(":method", "method"));
        }
        if (rule.keyedBy(Rule.Key.IP)) {
            entries.add(new Entry(
                    "masked_remote_address: { v6_prefix_mask_len: "
                            + rule.settings().get(Rule.IPV6_PREFIX) + " }",
                    "{ key: masked_remote_address }"));
        }
        if (!rule.keyedBy(Rule.Key.CLIENT)) {
            return List.of(entries);
        }
        // A missing header would otherwise mean no descriptor, and so no limit.
        List<Entry> anonymous = new ArrayList<>(entries);
        anonymous.add(test(
                "anonymous", false, List.of(matcher(draft, draft.clientHeader().name(), ".+"))));
        anonymous.add(new Entry("remote_address: {}", "{ key: remote_address }"));
        entries.add(header(draft.clientHeader().name(), "client"));
        return List.of(entries, anonymous);
    }

    private static Entry header(String name, String key) {
        return new Entry(
                "request_headers: { header_name: %s, descriptor_key: %s }"
                        .formatted(Literals.string(name.toLowerCase(Locale.ROOT)), key),
                "{ key: " + key + " }");
    }

    private static Entry test(String value, boolean expected, List<String> matchers) {
        return new Entry(
                "header_value_match:\n      descriptor_value: %s\n      expect_match: %s\n      headers:%s"
                        .formatted(
                                value,
                                expected,
                                matchers.stream()
                                        .map(each -> "\n      - " + each)
                                        .collect(Collectors.joining())),
                "{ key: header_match, value: " + value + " }");
    }

    private static List<String> headers(Settings match, Rule rule, Draft draft) {
        if (match.has(Match.IP)) {
            throw draft.cannot(rule, "matches by address, and the filter can only match by header");
        }
        return Stream.of(
                        match.find(Match.METHOD).map(glob -> matcher(draft, ":method", Literals.regex(glob, ".*"))),
                        match.find(Match.PATH)
                                .map(glob -> matcher(
                                        draft,
                                        ":path",
                                        (match.get(Match.LOOSE_PATH) ? "(?i)" : "") + Literals.pathRegex(match, "[^?]*")
                                                + "(\\?.*)?")),
                        match.find(Match.TIER)
                                .map(glob -> draft.takesMissingTier(glob)
                                        ? matcher(
                                                        draft,
                                                        draft.tierHeader().name(),
                                                        "(" + Literals.regex(glob, ".*") + ")?")
                                                .replaceFirst(" }$", ", treat_missing_header_as_empty: true }")
                                        : matcher(draft, draft.tierHeader().name(), Literals.regex(glob, ".*"))),
                        match.find(Match.CLIENT)
                                .map(glob -> matcher(draft, draft.clientHeader().name(), Literals.regex(glob, ".*"))))
                .flatMap(Optional::stream)
                .toList();
    }

    private static String matcher(Draft draft, String header, String regex) {
        if (regex.length() > LONGEST_SAFE_REGEX) {
            draft.note(
                    "If Envoy finds an expression too large, raise re2.max_program_size.error_level in its runtime.");
        }
        return "{ name: %s, string_match: { safe_regex: { regex: %s } } }"
                .formatted(Literals.string(header.toLowerCase(Locale.ROOT)), Literals.string(regex));
    }
}
