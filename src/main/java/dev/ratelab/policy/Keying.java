package dev.ratelab.policy;

import dev.ratelab.model.Address;
import dev.ratelab.model.Digest;
import dev.ratelab.runtime.KeyIndex;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a {@link KeyIndex} works out ahead, done for one {@link LiveRequest} at a time: whether a rule meets it, and under which key. */
public final class Keying {
    /** Longer keys are hashed, so that a key's size is not the sender's to choose. */
    private static final int LONGEST_KEY = 100;

    private final Rule rule;
    private final Allowlist allowlist;
    private final RequestFilter filter;
    private final List<RequestFilter> exceptions;
    private final boolean meetsAll;
    private final boolean byClient;
    private final boolean byAddress;
    private final boolean byCall;
    private final int ipv6Prefix;

    private Keying(Rule rule, Allowlist allowlist) {
        this.rule = rule;
        this.allowlist = allowlist;
        filter = new RequestFilter(rule.match());
        exceptions = rule.exceptions().stream().map(RequestFilter::new).toList();
        meetsAll = rule.matchesAll() && allowlist.isEmpty();
        byClient = rule.keyedBy(Rule.Key.CLIENT);
        byAddress = rule.keyedBy(Rule.Key.IP);
        byCall = rule.keyedBy(Rule.Key.PATH) || rule.keyedBy(Rule.Key.METHOD);
        ipv6Prefix = rule.settings().get(Rule.IPV6_PREFIX).intValue();
    }

    /** One for each of the policy's active rules. */
    public static List<Keying> of(Policy policy) {
        Allowlist allowlist = new Allowlist(policy);
        return policy.activeRules().stream()
                .map(rule -> new Keying(rule, allowlist))
                .toList();
    }

    /** Whether two rules give a visitor whom both meet the same key. */
    public boolean keysAs(Keying other) {
        return Set.copyOf(rule.settings().get(Rule.KEY))
                .equals(Set.copyOf(other.rule.settings().get(Rule.KEY)));
    }

    /** The address, method, path and client that the rule keys by, with spaces between; null if it does not meet the visitor. */
    public @Nullable String key(LiveRequest visitor) {
        return meets(visitor) ? keyIfMet(visitor) : null;
    }

    public boolean meets(LiveRequest visitor) {
        return meetsAll || (!allowlist.has(visitor, 0) && filter.fits(visitor) && !exempt(visitor));
    }

    public String keyIfMet(LiveRequest visitor) {
        String key = byClient ? visitor.client() : "";
        if (byCall) {
            // A normalised path has no space, so two visitors cannot share a key.
            key = join(KeyIndex.callKey(rule, visitor.call()).strip(), key);
        }
        if (byAddress) {
            Address address = visitor.address();
            key = join(
                    address.isV4()
                            ? visitor.addressText()
                            : address.prefix(ipv6Prefix).toString(),
                    key);
        }
        return key.length() > LONGEST_KEY ? Digest.SHA_256.hex(key) : key;
    }

    private static String join(String first, String rest) {
        return rest.isEmpty() ? first : first + " " + rest;
    }

    private boolean exempt(LiveRequest visitor) {
        for (int i = 0; i < exceptions.size(); i++) {
            if (exceptions.get(i).fits(visitor)) {
                return !rule.exceptions().get(i).get(Match.KEEP);
            }
        }
        return false;
    }
}
