package dev.ratelab.export;

import static dev.ratelab.export.ExportContext.label;

import dev.ratelab.model.InputException;
import dev.ratelab.model.field.Settings;
import dev.ratelab.model.net.AddressRange;
import dev.ratelab.policy.AllowlistEntry;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.function.UnaryOperator;

/** Changes rules to suit what a product lacks, and reports each change as a difference. */
public final class Adjustments {
    private static final long WHOLE_IPV6_BITS = 128;

    private Adjustments() {}

    /** No product has a fixed cost for a rule, so the rule's numbers are divided by that cost. */
    static Rule withoutFixedCost(Rule rule, ExportContext context) {
        long cost = rule.settings().find(Rule.COST).orElse(1L);
        if (cost == 1 || !rule.limiter().type().weighsCost()) {
            return rule;
        }
        if (rule.lendsPermits() || rule.refund() != Rule.Refund.NONE) {
            throw InputException.of("export.refusal.fixedCost", label(rule));
        }
        context.differs("export.difference.fixedCost", label(rule));
        NearestBucket bucket = new NearestBucket(
                Math.max(1, rule.gauge().full() / cost), rule.stated().orElseThrow(), false);
        return new Rule(rule.settings().with(Rule.COST, 1L)).with(bucket.spec());
    }

    /** The rule with each IPv6 address as a key of its own, for a product that cannot group addresses. */
    public static Rule withWholeAddresses(Rule rule, ExportContext context) {
        long bits = rule.settings().get(Rule.IPV6_PREFIX);
        if (!rule.keyedBy(Rule.Key.IP) || bits == WHOLE_IPV6_BITS) {
            return rule;
        }
        context.differs(Difference.When.WITH_IPV6, "export.difference.wholeAddresses", context.product(), bits);
        return new Rule(rule.settings().with(Rule.IPV6_PREFIX, WHOLE_IPV6_BITS));
    }

    /** The rule for a router that takes /LOGIN/ for /login. With a strict match, a caller could avoid the limit. */
    public static Rule withLoosePaths(Rule rule, ExportContext context) {
        Settings loose =
                withEachException(rule, match -> match.has(Match.PATH) ? match.with(Match.LOOSE_PATH, true) : match);
        if (rule.match().has(Match.PATH) || rule.keyedBy(Rule.Key.PATH)) {
            loose = loose.with(Rule.MATCH, rule.match().with(Match.LOOSE_PATH, true));
        }
        if (!loose.equals(rule.settings())) {
            context.differs(Difference.When.RARELY, "export.difference.loosePaths");
        }
        return new Rule(loose);
    }

    /** The policy as it decides without a client header: no name is recognised, and a client is a whole address. */
    static Policy withAddressesAsClients(Policy policy) {
        List<AllowlistEntry> ranges = ExportIdentity.allowlist(policy)
                .filter(entry -> entry.range().isPresent())
                .toList();
        Settings settings = ranges.isEmpty()
                ? policy.settings().without(Policy.ALLOW)
                : policy.settings().with(Policy.ALLOW, ranges);
        return new Policy(settings)
                .withRules(policy.rules().stream()
                        .map(Adjustments::withAddressAsClient)
                        .toList());
    }

    private static Rule withAddressAsClient(Rule rule) {
        Settings next = withEachException(rule, Adjustments::matchingAddress);
        if (rule.keyedBy(Rule.Key.CLIENT)) {
            List<Rule.Key> keys = next.get(Rule.KEY).stream()
                    .map(key -> key == Rule.Key.CLIENT ? Rule.Key.IP : key)
                    .distinct()
                    .toList();
            next = next.with(Rule.KEY, keys).with(Rule.IPV6_PREFIX, WHOLE_IPV6_BITS);
        }
        return new Rule(next.has(Rule.MATCH) ? next.with(Rule.MATCH, matchingAddress(rule.match())) : next);
    }

    private static Settings matchingAddress(Settings match) {
        return match.find(Match.CLIENT)
                .map(client -> match.without(Match.CLIENT).with(Match.IP, List.of(AddressRange.parse(client.text()))))
                .orElse(match);
    }

    private static Settings withEachException(Rule rule, UnaryOperator<Settings> edit) {
        return rule.exceptions().isEmpty()
                ? rule.settings()
                : rule.settings()
                        .with(Rule.EXCEPT, rule.exceptions().stream().map(edit).toList());
    }
}
