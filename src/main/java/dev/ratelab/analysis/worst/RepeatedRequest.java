package dev.ratelab.analysis.worst;

import dev.ratelab.model.Address;
import dev.ratelab.model.Operation;
import dev.ratelab.policy.Keying;
import dev.ratelab.policy.LiveRequest;
import dev.ratelab.policy.Policy;
import dev.ratelab.policy.Rule;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The one client whose worst case is sought, and the request that it repeats.
 *
 * @param seed the scenario's, which decides where a random balancer sends each request
 */
public record RepeatedRequest(String client, Address address, String tier, Operation operation, long seed) {
    static final String NAME = "worst-case";

    /** In the range that generated clients have. */
    static final Address USUAL_ADDRESS = Address.v4(0xf000_0000L);

    /** The enforced rules of a policy that meet this request. */
    List<Rule> meets(Policy policy) {
        return meets(policy.activeRules(), Keying.of(policy));
    }

    List<Rule> meets(List<Rule> rules, List<Keying> keyings) {
        LiveRequest visitor = new LiveRequest(client, address, address.toString(), tier, operation, 1);
        return IntStream.range(0, rules.size())
                .filter(i -> !rules.get(i).dryRun() && keyings.get(i).key(visitor) != null)
                .mapToObj(rules::get)
                .toList();
    }

    RepeatedRequest answered(int status) {
        return new RepeatedRequest(
                client, address, tier, new Operation(operation.method(), operation.path(), status), seed);
    }

    /** Whether this rule gives back all that it charges to a request that takes no time. */
    boolean refundedBy(Rule rule) {
        return rule.lendsPermits()
                || rule.refund() == (operation.status() < 400 ? Rule.Refund.SUCCESSFUL : Rule.Refund.FAILED);
    }

    /** "POST /login in tier free". */
    String describe() {
        return operation.method() + " " + operation.path() + (tier.isEmpty() ? "" : " in tier " + tier)
                + (client.startsWith(NAME) ? "" : " from " + client)
                + (address.equals(USUAL_ADDRESS) ? "" : " at " + address);
    }
}
