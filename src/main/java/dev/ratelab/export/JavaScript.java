package dev.ratelab.export;

import dev.ratelab.model.AddressRange;
import dev.ratelab.model.CallerIdentity;
import dev.ratelab.model.Durations;
import dev.ratelab.model.ForwardedFor;
import dev.ratelab.model.Settings;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Expressions on an Express request. */
public final class JavaScript extends Language {
    /** Node's timers overflow past this, and both packages then forget a key at once. */
    private static final long LONGEST_NANOS = Integer.MAX_VALUE * Durations.MILLISECOND;

    private static final String FORWARDED_ADDRESS = """
            // The last hop that no trusted proxy has. A caller can forge the hops before its own.
            function address(req) {
              const hops = (req.get('X-Forwarded-For') ?? '').split(',');
              let sender = req.socket.remoteAddress;
              while (hops.length > 0 && within(sender, %s)) {
                const hop = hops.pop().trim().replace(/%s/, '$1$3');
                if (!net.isIP(hop)) break;
                sender = hop;
              }
              return sender;
            }
            """;
    private static final String CLIENT = """
            // A value that looks like an address must not take that address's count.
            const client = (req) => req.get('%s')?.replace(/%s/, 'key:$&') || address(req);
            """;
    private static final List<Map.Entry<String, String>> HELPERS =
            List.of(Map.entry("paths(req)", """
                    // The path as it was sent, before any rewriting: with its dot segments resolved, and as the router sees them.
                    function paths(req) {
                      const sent = req.originalUrl.replaceAll('\\\\', '/').replace(/^\\w+:\\/\\/[^/]*/, '').split(/[?#]/)[0];
                      const routed = sent.replace(/(%[\\da-f]{2})+/gi, decodeNeedless).split('/').filter((segment) => segment !== '');
                      const resolved = [];
                      for (const segment of routed) {
                        if (segment === '..') resolved.pop();
                        else if (segment !== '.') resolved.push(segment);
                      }
                      return [resolved, routed].map((segments) => `/${segments.join('/')}`.toLowerCase());
                    }

                    function decodeNeedless(escapes) {
                      try {
                        return decodeURIComponent(escapes).replace(/[%/?#\\0- \\x7f]/g, encodeURIComponent);
                      } catch {
                        return escapes;
                      }
                    }
                    """), Map.entry("within(", """
                    function within(address, ...ranges) {
                      const list = new net.BlockList();
                      for (const [first, bits] of ranges.map((range) => range.split('/'))) {
                        list.addSubnet(first, Number(bits), `ipv${net.isIP(first)}`);
                      }
                      return net.isIP(address) > 0 && list.check(address, `ipv${net.isIP(address)}`);
                    }
                    """), Map.entry("network(", """
                    function network(address, ipv6Bits) {
                      if (!net.isIP(address)) return String(address);
                      const written = net.isIPv4(address) ? `::ffff:${address}` : address.split('%')[0];
                      const halves = new URL(`http://[${written}]`).hostname.slice(1, -1).split('::');
                      const [head, tail = []] = halves.map((half) => (half ? half.split(':') : []));
                      const groups = [...head, ...Array(8 - head.length - tail.length).fill('0'), ...tail];
                      const value = BigInt('0x' + groups.map((group) => group.padStart(4, '0')).join(''));
                      return value >> 32n === 0xffffn ? `4:${value}` : `6:${value >> BigInt(128 - ipv6Bits)}`;
                    }
                    """));

    private final String networkFunction;

    public JavaScript(String networkFunction) {
        super(new Parts("client(req)", "tier(req)", "req.method", "path", "path"));
        this.networkFunction = networkFunction;
    }

    /** The rules, after the notes that both Node packages need. */
    public static List<Rule> rules(Draft draft, Draft.Feature... features) {
        List<Rule> rules = draft.rules(Policy.Charge.IN_ORDER, features).stream()
                .map(rule -> Adapted.withLoosePaths(rule, draft))
                .toList();
        draft.note("Mount it on the app itself. It does not read Express's 'trust proxy'.");
        return rules;
    }

    public static void checkTimer(long nanos, Rule rule, Draft draft) {
        if (nanos > LONGEST_NANOS) {
            throw draft.cannot(
                    rule, "needs a timer of " + Durations.brief(nanos) + ", and Node's overflow after 24.8 days");
        }
    }

    private static Stream<Map.Entry<String, String>> identityHelpers(CallerIdentity identity) {
        return Stream.of(
                        identity.clientHeader()
                                .map(header ->
                                        Map.entry("client(req)", CLIENT.formatted(header.name(), LIKE_AN_ADDRESS))),
                        identity.tierHeader()
                                .map(header -> Map.entry(
                                        "tier(req)",
                                        "const tier = (req) => req.get('" + header.name() + "') || "
                                                + Literals.string(identity.defaultTier()) + ";\n")),
                        Optional.of(Map.entry(
                                "address(req)",
                                identity.trustedProxies().isEmpty()
                                        ? "const address = (req) => req.socket.remoteAddress;\n"
                                        : FORWARDED_ADDRESS.formatted(
                                                strings(identity.trustedProxies()),
                                                ForwardedFor.DECORATED_HOP.pattern()))))
                .flatMap(Optional::stream);
    }

    /** A whole file: its import, the helpers that the code calls, and the code. */
    public String file(String mainImport, String netImport, String code, Draft draft) {
        String body = allowed(draft)
                        .map(test -> "const allowed = (req) => " + test + ";\n\n")
                        .orElse("")
                + code;
        String helpers = helpers(
                body,
                Stream.concat(identityHelpers(draft.identity), HELPERS.stream()).toList());
        return (helpers.contains("net.") ? netImport + "\n" : "") + mainImport + "\n" + helpers + "\n" + body;
    }

    /** A rule meets a request if it meets either reading of its path. */
    @Override
    Optional<String> applies(Rule rule) {
        boolean readsPath =
                rule.match().has(Match.PATH) || rule.exceptions().stream().anyMatch(entry -> entry.has(Match.PATH));
        return super.applies(rule).map(test -> readsPath ? "paths(req).some((path) => " + test + ")" : test);
    }

    @Override
    String keyPath(Settings match) {
        return "paths(req)[0]";
    }

    @Override
    public String equal(String value, String literal) {
        return value + " === " + literal;
    }

    @Override
    public String startsWith(String value, String literal) {
        return value + ".startsWith(" + literal + ")";
    }

    @Override
    public String matches(String value, String regex) {
        return "new RegExp(" + Literals.string("^" + regex + "$") + ", 's').test(" + value + ")";
    }

    @Override
    public String within(List<AddressRange> ranges) {
        return "within(address(req), " + strings(ranges) + ")";
    }

    @Override
    public String network(long ipv6Prefix) {
        return networkFunction + "(address(req), " + ipv6Prefix + ")";
    }
}
