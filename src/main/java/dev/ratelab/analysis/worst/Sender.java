package dev.ratelab.analysis.worst;

import dev.ratelab.model.Call;
import dev.ratelab.model.Param;
import dev.ratelab.model.Settings;
import dev.ratelab.model.Words;
import dev.ratelab.policy.Allowed;
import dev.ratelab.policy.Glob;
import dev.ratelab.policy.Match;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The one client whose worst case is sought, and the request that it repeats.
 *
 * @param seed the scenario's, which decides where a random balancer sends each request
 */
public record Sender(String client, String tier, Call call, long seed) {
    private static final String NAME = "worst-case";
    private static final int FAILED_STATUS = 500;

    /** A sender for each kind of request that the policy's rules tell apart. */
    static List<Sender> against(Policy policy, long seed) {
        List<String> allowed = policy.settings().find(Policy.ALLOW).orElse(List.of()).stream()
                .map(Allowed::text)
                .toList();
        String name = Words.unique(NAME, allowed);
        Set<Sender> senders = new LinkedHashSet<>();
        List<Rule> enforced =
                policy.activeRules().stream().filter(rule -> !rule.dryRun()).toList();
        for (Rule rule : enforced) {
            senders.add(matching(rule.match(), name, Call.DEFAULT.status(), seed));
            if (enforced.stream().anyMatch(each -> each.refund() == Rule.Refund.FAILED)) {
                senders.add(matching(rule.match(), name, FAILED_STATUS, seed));
            }
        }
        return senders.isEmpty() ? List.of(new Sender(name, "", Call.DEFAULT, seed)) : List.copyOf(senders);
    }

    private static Sender matching(Settings match, String name, int status, long seed) {
        String path = example(match, Match.PATH, "/", "x");
        return new Sender(
                example(match, Match.CLIENT, name, name),
                example(match, Match.TIER, "", "x"),
                new Call(example(match, Match.METHOD, "GET", "X"), path.startsWith("/") ? path : "/" + path, status),
                seed);
    }

    private static String example(Settings match, Param<Glob> param, String usual, String filler) {
        return match.find(param)
                .filter(glob -> !glob.matches(usual))
                .map(glob -> glob.text().replace("*", filler))
                .orElse(usual);
    }

    /** Whether this rule gives back all that it charges to a request that takes no time. */
    boolean refundedBy(Rule rule) {
        return rule.lendsPermits()
                || rule.refund() == (call.status() < 400 ? Rule.Refund.SUCCESSFUL : Rule.Refund.FAILED);
    }

    /** "POST /login in tier free". */
    String describe() {
        return call.method() + " " + call.path()
                + (tier.isEmpty() ? "" : " in tier " + tier)
                + (client.startsWith(NAME) ? "" : " from " + client);
    }
}
