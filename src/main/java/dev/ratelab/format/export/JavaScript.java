package dev.ratelab.format.export;

import dev.ratelab.format.config.Identity;
import dev.ratelab.model.AddressRange;
import dev.ratelab.model.Durations;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.Map;

/** Expressions on an Express request. */
final class JavaScript extends Language {
    /** Node's timers overflow past this, and both packages then forget a key at once. */
    private static final long LONGEST_NANOS = Integer.MAX_VALUE * Durations.MILLISECOND;

    private static final List<Map.Entry<String, String>> HELPERS = List.of(
            Map.entry("client(req)", "const client = (req) => req.get('" + Identity.CLIENT_HEADER + "') || req.ip;\n"),
            Map.entry("tier(req)", "const tier = (req) => req.get('" + Identity.TIER_HEADER + "') ?? '';\n"),
            Map.entry("loosePath(req)", """
                    function loosePath(req) {
                      let end = req.path.length;
                      while (end > 1 && req.path[end - 1] === '/') end--;
                      return req.path.slice(0, end).toLowerCase();
                    }
                    """),
            Map.entry("within(", """
                    function within(address, ...ranges) {
                      const list = new net.BlockList();
                      for (const [first, bits] of ranges.map((range) => range.split('/'))) {
                        list.addSubnet(first, Number(bits), `ipv${net.isIP(first)}`);
                      }
                      return net.isIP(address) > 0 && list.check(address, `ipv${net.isIP(address)}`);
                    }
                    """),
            Map.entry("network(", """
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

    JavaScript(String networkFunction) {
        super(new Parts("client(req)", "tier(req)", "req.method", "req.path", "loosePath(req)"));
        this.networkFunction = networkFunction;
    }

    /** The rules, after the notes that both Node packages need. */
    static List<Rule> rules(Draft draft, Draft.Feature... features) {
        List<Rule> rules = draft.rules(Policy.Charge.IN_ORDER, features).stream()
                .map(rule -> Adapted.withLoosePaths(rule, draft))
                .toList();
        draft.noteIdentity(rules);
        draft.note(
                "Mount it on the app itself. Behind a proxy, set Express's 'trust proxy', or all callers share one address.");
        return rules;
    }

    static void checkTimer(long nanos, Rule rule, Draft draft) {
        if (nanos > LONGEST_NANOS) {
            throw draft.cannot(
                    rule, "needs a timer of " + Durations.brief(nanos) + ", and Node's overflow after 24.8 days");
        }
    }

    /** A whole file: its import, the helpers that the code calls, and the code. */
    String file(String mainImport, String netImport, String code, Draft draft) {
        String body = allowed(draft)
                        .map(test -> "const allowed = (req) => " + test + ";\n\n")
                        .orElse("")
                + code;
        String helpers = helpers(body, HELPERS);
        return (helpers.contains("net.") ? netImport + "\n" : "") + mainImport + "\n" + helpers + "\n" + body;
    }

    @Override
    String equal(String value, String literal) {
        return value + " === " + literal;
    }

    @Override
    String startsWith(String value, String literal) {
        return value + ".startsWith(" + literal + ")";
    }

    @Override
    String matches(String value, String regex) {
        return "new RegExp(" + Literals.string("^" + regex + "$") + ", 's').test(" + value + ")";
    }

    @Override
    String within(List<AddressRange> ranges) {
        return "within(req.ip, " + strings(ranges) + ")";
    }

    @Override
    String network(long ipv6Prefix) {
        return networkFunction + "(req.ip, " + ipv6Prefix + ")";
    }
}
